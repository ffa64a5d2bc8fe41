/* The splat sums that a rank holds, each under a key. The caller keeps threads from using it at once. */
#ifndef KILN_RUN_SPLAT_STORE_H
#define KILN_RUN_SPLAT_STORE_H

#include "base/splat_sums.h"

typedef struct StoredSums StoredSums;

/* Start with only `size` set. Freeing the arena frees all sums. */
typedef struct {
    size_t size; /* the sums in one set */
    Arena arena;
    StoredSums *used, *spare;
    int64_t used_count;
    bool exhausted;
} SplatStore;

/* The sums under a key; they are zero if the key is new. NULL if there is not enough memory. */
SplatSums *splat_store_get(SplatStore *store, int64_t key);
/* The sums must be zero again, unless nothing that is traced later will be used. */
void splat_store_release(SplatStore *store, const SplatSums *sums);

#endif
