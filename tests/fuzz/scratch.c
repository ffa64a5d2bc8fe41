#include "fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = P_tmpdir "/kiln-fuzz-XXXXXX", path[PATH_MAX];

static void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

const char *scratch_file(const char *name, const void *data, size_t size) {
    if (*path)
        unlink(path);
    else
        require(mkdtemp(folder) && atexit(remove_folder) == 0, "a scratch folder can be made", NULL);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "a scratch file can be written",
            NULL);
    return path;
}

bool may_leave_folder(const uint8_t *data, size_t size) {
    return memchr(data, '/', size) || memchr(data, '\\', size);
}

void require(bool condition, const char *what, const KilnError *error) {
    if (condition) return;
    fprintf(stderr, "not true: %s\n%s\n", what, error ? error->message : "");
    abort();
}
