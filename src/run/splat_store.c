#include "run/splat_store.h"

struct StoredSums {
    StoredSums *next;
    int64_t key;
    SplatSums *sums;
};

SplatSums *splat_store_get(SplatStore *store, int64_t key) {
    for (const StoredSums *stored = store->used; stored; stored = stored->next)
        if (stored->key == key) return stored->sums;
    StoredSums *stored = store->spare ? store->spare : arena_take(&store->arena, 1, sizeof *stored);
    if (!stored->sums) stored->sums = splat_sums_create(store->size, &store->arena);
    if (!stored->sums) {
        store->exhausted = true;
        return NULL;
    }
    store->spare = stored->next;
    *stored = (StoredSums){store->used, key, stored->sums};
    store->used = stored;
    store->used_count++;
    return stored->sums;
}

void splat_store_release(SplatStore *store, const SplatSums *sums) {
    StoredSums **link = &store->used;
    while ((*link)->sums != sums) link = &(*link)->next;
    StoredSums *stored = *link;
    *link = stored->next;
    stored->next = store->spare;
    store->spare = stored;
    store->used_count--;
}
