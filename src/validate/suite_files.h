/* The files of jobs/validation, built into the program. */
#ifndef KILN_VALIDATE_SUITE_FILES_H
#define KILN_VALIDATE_SUITE_FILES_H

#include <stddef.h>

typedef struct {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} SuiteFile;

/* In order of name. Ends with {0}. */
extern const SuiteFile suite_files[];

#endif
