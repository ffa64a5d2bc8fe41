#ifndef KILN_BASE_ERROR_H
#define KILN_BASE_ERROR_H

#include <kiln/error.h>
#include <stdbool.h>

/* Where something was written. Line 0 stands for the whole file. */
typedef struct {
    const char *file;
    int line;
} Place;

/* Each adds one line to the message and returns false, so that a caller can `return fail(...)`. */
bool fail(KilnError *error, KilnStatus status, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Bad input: "file:line: cause". */
bool refuse(KilnError *error, Place place, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
