#ifndef KILN_RUN_MEMORY_H
#define KILN_RUN_MEMORY_H

#include <kiln/error.h>
#include <stdio.h>
#include <stdlib.h>

/* Zeroed, for free(). A run cannot go on without these small things, and its last checkpoint stays whole. */
static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (memory) return memory;
    (void)fputs("kiln: out of memory\n", stderr);
    _Exit(KILN_RUN_FAILED);
}

#endif
