#include "result/output.h"

#include "result/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool flush_to_disk(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool flushed = !fsync(descriptor);
    return !close(descriptor) && flushed;
}

bool replace_h5_file(const char *path, H5Writer *write, const void *context, KilnError *error) {
    Arena arena = {0};
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path; /* a link must stay a link */
    char *temporary = arena_print(&arena, "%s.tmp", target);
    H5File file = h5_create(temporary);
    write(&file, context);
    bool ok = h5_close(&file) && h5_check(&file, flush_to_disk(temporary) && !rename(temporary, target), "/");
    if (ok) {
        flush_to_disk(dirname(temporary)); /* makes the new name last; not every file system can */
    } else {
        unlink(temporary);
        fail(error, KILN_RUN_FAILED, "%s: cannot write the result: %s", path,
             file.cause ? strerror(file.cause) : arena_print(&arena, "HDF5 failed at %s", file.where));
    }
    arena_free(&arena);
    return ok;
}

static const char *lock_path(Arena *arena, const char *path) { return arena_print(arena, "%s.lock", path); }

static bool still_named(int descriptor, const char *name) {
    struct stat held, named;
    return !fstat(descriptor, &held) && !stat(name, &named) && held.st_ino == named.st_ino;
}

static int take_lock(const char *name, Place output, KilnError *error) {
    for (;;) {
        int lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock < 0) {
            refuse(error, output, "cannot be written: %s", strerror(errno));
            return -1;
        }
        /* Any other failure means a file system without locks, which must not stop the job. */
        if (flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
            close(lock);
            refuse(error, output, "another kiln is writing it; wait for that one, or choose another output");
            return -1;
        }
        if (still_named(lock, name)) return lock;
        close(lock); /* its last holder removed it in the meantime */
    }
}

int result_lock(const char *path, KilnError *error) {
    struct stat status;
    if (!*path || (!stat(path, &status) && !S_ISREG(status.st_mode))) {
        refuse(error, (Place){path, 0}, "cannot be written: the output must be an ordinary file");
        return -1;
    }
    Arena arena = {0};
    int lock = take_lock(lock_path(&arena, path), (Place){path, 0}, error);
    arena_free(&arena);
    return lock;
}

void result_unlock(const char *path, int lock) {
    if (lock < 0) return;
    Arena arena = {0};
    const char *name = lock_path(&arena, path);
    if (still_named(lock, name)) unlink(name);
    close(lock);
    arena_free(&arena);
}
