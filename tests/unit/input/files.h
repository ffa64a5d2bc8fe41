/* Files that a test makes, in a folder of its own. */
#ifndef KILN_TESTS_INPUT_FILES_H
#define KILN_TESTS_INPUT_FILES_H

#include "base/arena.h"
#include "base/error.h"
#include "suite.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Arena arena;
static char *folder;

static void make_folder(void) {
    folder = mkdtemp(arena_print(&arena, "%s/kiln-XXXXXX", P_tmpdir));
    ck_assert_ptr_nonnull(folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    arena_free(&arena);
}

/* Each returns the file's path. */
static inline const char *save_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = arena_print(&arena, "%s/%s", folder, name);
    FILE *stream = fopen(path, "wb");
    ck_assert(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
    return path;
}

static inline const char *save(const char *name, const char *text) {
    return save_bytes(name, text, strlen(text));
}

#define assert_mentions(error, words)                                                                        \
    ck_assert_msg(strstr((error).message, words), "no '%s' in: %.1500s", words, (error).message)

#endif
