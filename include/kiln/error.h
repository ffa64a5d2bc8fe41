/* How every kiln call reports a failure: it returns false or NULL and fills in a KilnError. */
#ifndef KILN_ERROR_H
#define KILN_ERROR_H

/* The values are the program's exit statuses. */
typedef enum { KILN_OK = 0, KILN_RUN_FAILED = 1, KILN_BAD_INPUT = 2 } KilnStatus;

/* Start from {0}. The message has one line for each fault, and no final newline. */
typedef struct {
    KilnStatus status;
    char message[8192];
} KilnError;

#endif
