#include "run/batch.h"

#include "run/memory.h"

#include <string.h>

void pool_open(ResultPool *pool, int values) {
    *pool = (ResultPool){.values = values};
    pthread_mutex_init(&pool->lock, NULL);
}

void pool_close(ResultPool *pool) {
    arena_free(&pool->arena);
    pthread_mutex_destroy(&pool->lock);
}

bool pool_take(ResultPool *pool, WorkResult **results, int64_t count) {
    bool ok = true;
    pthread_mutex_lock(&pool->lock);
    for (int64_t i = 0; i < count; i++) {
        results[i] = pool->spare ? pool->spare : work_result_try(&pool->arena, pool->values);
        ok = results[i] != NULL;
        if (!ok) break;
        pool->spare = *(void **)results[i];
        results[i]->finished = false;
    }
    pool->exhausted |= !ok;
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

static void pool_give(ResultPool *pool, WorkResult *result) {
    if (!result) return;
    pthread_mutex_lock(&pool->lock);
    *(void **)result = pool->spare;
    pool->spare = result;
    pthread_mutex_unlock(&pool->lock);
}

Batch *batch_create(Grant grant) {
    Batch *batch = allocate(1, sizeof *batch);
    batch->grant = grant;
    batch->items = allocate((size_t)grant.count, sizeof *batch->items);
    batch->results = allocate((size_t)grant.count, sizeof(WorkResult *));
    return batch;
}

void batch_free(Batch *batch, ResultPool *pool) {
    for (int64_t i = 0; i < batch->piece_count; i++) pool_give(pool, batch->pieces[i].work);
    free(batch->items);
    free(batch->results);
    free(batch->light_results);
    free(batch->pieces);
    free(batch);
}

int64_t batch_light_items(const Batch *batch, int64_t first) {
    int64_t end = first;
    while (end < batch->grant.count && is_light_item(batch->items[end])) end++;
    return end - first;
}

int64_t batch_group(const Batch *batch, int64_t first) {
    return first ? batch->grant.first + first : batch->grant.group;
}

static void seal_light_items(Batch *batch, int64_t first, int64_t count, ResultPool *pool) {
    for (int64_t i = first; i < first + count; i++)
        batch->cut_short |= !batch->results[i] || !batch->results[i]->finished;
    WorkResult *sum = NULL;
    if (batch->cut_short || !pool_take(pool, &sum, 1)) {
        batch->cut_short = true;
        return;
    }
    *sum = (WorkResult){.finished = true, .values = sum->values, .splats = batch->results[first]->splats};
    for (int64_t i = first; i < first + count; i++) work_add_counts(sum, batch->results[i]);
    batch->seconds += sum->seconds;
    batch->pieces[batch->piece_count++] = (Piece){sum, count, true, batch_group(batch, first)};
}

void batch_seal(Batch *batch, ResultPool *pool) {
    batch->pieces = allocate((size_t)batch->grant.count, sizeof *batch->pieces);
    Piece *open = NULL; /* began with its tile's first slice */
    for (int64_t i = 0; i < batch->grant.count; i++) {
        int64_t light_items = batch_light_items(batch, i);
        if (light_items) {
            seal_light_items(batch, i, light_items, pool);
            i += light_items - 1;
            continue;
        }
        WorkResult *work = batch->results[i];
        if (!work || !work->finished) batch->cut_short = true;
        if (batch->cut_short) {
            pool_give(pool, work);
            continue;
        }
        batch->seconds += work->seconds;
        if (open && batch->items[i].slice > 0) {
            work_add(open->work, work); /* in the reduction's own order, so the bits are the same */
            open->items++;
            pool_give(pool, work);
            continue;
        }
        Piece *piece = &batch->pieces[batch->piece_count++];
        *piece = (Piece){.work = work, .items = 1};
        open = batch->items[i].slice == 0 ? piece : NULL;
    }
}

/* Ranks run one build of one program, so structures travel as they lie in memory. A pointer that arrives says
 * only whether it was NULL. */
static const size_t HEADER_BYTES = offsetof(WorkResult, values);

static size_t size_of_values(const WorkResult *work) { return (size_t)work->count * sizeof *work->values; }

static size_t size_of_list(const Batch *batch) {
    return batch->pieces ? (size_t)batch->piece_count * sizeof(Piece)
                         : (size_t)batch->grant.count * sizeof(WorkItem);
}

size_t batch_packed_size(const Batch *batch) {
    size_t size = sizeof *batch + size_of_list(batch);
    for (int64_t i = 0; i < batch->piece_count; i++)
        size += HEADER_BYTES + size_of_values(batch->pieces[i].work);
    return size;
}

void batch_pack(const Batch *batch, char *bytes) {
    bytes = mempcpy(bytes, batch, sizeof *batch);
    if (!batch->pieces) {
        memcpy(bytes, batch->items, size_of_list(batch));
        return;
    }
    bytes = mempcpy(bytes, batch->pieces, size_of_list(batch));
    for (int64_t i = 0; i < batch->piece_count; i++) {
        const WorkResult *work = batch->pieces[i].work;
        bytes = mempcpy(bytes, work, HEADER_BYTES);
        bytes = mempcpy(bytes, work->values, size_of_values(work));
    }
}

static void take_bytes(void *to, const char **bytes, size_t size) {
    memcpy(to, *bytes, size);
    *bytes += size;
}

Batch *batch_unpack(const char *bytes, ResultPool *pool) {
    Batch sent;
    take_bytes(&sent, &bytes, sizeof sent);
    if (!sent.pieces) {
        Batch *batch = batch_create(sent.grant);
        take_bytes(batch->items, &bytes, size_of_list(&sent));
        return batch;
    }
    Batch *batch = allocate(1, sizeof *batch);
    *batch = sent;
    batch->items = NULL;
    batch->results = NULL;
    batch->light_results = NULL;
    batch->pieces = allocate((size_t)sent.piece_count + 1, sizeof *batch->pieces);
    take_bytes(batch->pieces, &bytes, size_of_list(&sent));
    for (int64_t i = 0; i < batch->piece_count; i++) {
        Piece *piece = &batch->pieces[i];
        if (!pool_take(pool, &piece->work, 1)) {
            batch->piece_count = i;
            batch->cut_short = true;
            break;
        }
        take_bytes(piece->work, &bytes, HEADER_BYTES);
        take_bytes(piece->work->values, &bytes, size_of_values(piece->work));
    }
    return batch;
}

void batch_list_push(BatchList *list, Batch *batch) {
    batch->next = NULL;
    *(list->first ? &list->last->next : &list->first) = batch;
    list->last = batch;
}

Batch *batch_list_pop(BatchList *list) {
    Batch *batch = list->first;
    if (batch) list->first = batch->next;
    return batch;
}
