#include "run/parcel.h"

#include "run/memory.h"

#include <string.h>

void pool_open(ResultPool *pool) {
    *pool = (ResultPool){0};
    pthread_mutex_init(&pool->lock, NULL);
}

void pool_close(ResultPool *pool) {
    arena_free(&pool->arena);
    pthread_mutex_destroy(&pool->lock);
}

void pool_take(ResultPool *pool, WorkResult **results, int64_t count) {
    pthread_mutex_lock(&pool->lock);
    for (int64_t i = 0; i < count; i++) {
        results[i] = pool->spare ? pool->spare : arena_take(&pool->arena, 1, sizeof(WorkResult));
        pool->spare = *(void **)results[i];
        results[i]->finished = false;
    }
    pthread_mutex_unlock(&pool->lock);
}

static void pool_give(ResultPool *pool, WorkResult *result) {
    if (!result) return;
    pthread_mutex_lock(&pool->lock);
    *(void **)result = pool->spare;
    pool->spare = result;
    pthread_mutex_unlock(&pool->lock);
}

Parcel *parcel_create(Grant grant) {
    Parcel *parcel = allocate(1, sizeof *parcel);
    parcel->grant = grant;
    parcel->items = allocate((size_t)grant.count, sizeof *parcel->items);
    parcel->results = allocate((size_t)grant.count, sizeof(WorkResult *));
    return parcel;
}

void parcel_free(Parcel *parcel, ResultPool *pool) {
    for (int64_t i = 0; i < parcel->piece_count; i++) pool_give(pool, parcel->pieces[i].work);
    free(parcel->items);
    free(parcel->results);
    free(parcel->pieces);
    free(parcel);
}

/* In the order in which the fold would add them, so that the image has the same bits. */
static void add_slice(Piece *piece, const WorkResult *slice) {
    WorkResult *sum = piece->work;
    for (int64_t i = 0; i < piece->pixels; i++)
        for (int c = 0; c < 3; c++) sum->pixels[i][c] += slice->pixels[i][c];
    for (; sum->bounce_rows < slice->bounce_rows; sum->bounce_rows++)
        memset(sum->bounces[sum->bounce_rows], 0, sizeof *sum->bounces);
    for (int row = 0; row < slice->bounce_rows; row++)
        for (int c = 0; c < 3; c++) sum->bounces[row][c] += slice->bounces[row][c];
    if (sum->nonfinite == 0) {
        sum->nonfinite_x = slice->nonfinite_x;
        sum->nonfinite_y = slice->nonfinite_y;
    }
    sum->nonfinite += slice->nonfinite;
    sum->samples += slice->samples;
    sum->seconds += slice->seconds;
    piece->slices++;
}

void parcel_seal(Parcel *parcel, const Tiling *tiling, ResultPool *pool) {
    parcel->pieces = allocate((size_t)parcel->grant.count, sizeof *parcel->pieces);
    Piece *open = NULL; /* began with its tile's first slice */
    for (int64_t i = 0; i < parcel->grant.count; i++) {
        WorkResult *work = parcel->results[i];
        if (!work || !work->finished) parcel->cut_short = true;
        if (parcel->cut_short) {
            pool_give(pool, work);
            continue;
        }
        parcel->seconds += work->seconds;
        if (open && parcel->items[i].slice > 0) {
            add_slice(open, work);
            pool_give(pool, work);
            continue;
        }
        Tile tile = tile_of(tiling, parcel->items[i].tile);
        Piece *piece = &parcel->pieces[parcel->piece_count++];
        *piece = (Piece){work, 1, (int64_t)tile.width * tile.height};
        open = parcel->items[i].slice == 0 ? piece : NULL;
    }
}

/* Ranks run one build of one program, so structures travel as they lie in memory. A pointer that arrives says
 * only whether it was NULL. */
static size_t size_with_pixels(const Piece *piece) {
    return offsetof(WorkResult, pixels) + (size_t)piece->pixels * sizeof *piece->work->pixels;
}

static size_t size_of_bounces(const WorkResult *work) {
    return (size_t)work->bounce_rows * sizeof *work->bounces;
}

static size_t size_of_list(const Parcel *parcel) {
    return parcel->pieces ? (size_t)parcel->piece_count * sizeof(Piece)
                          : (size_t)parcel->grant.count * sizeof(WorkItem);
}

size_t parcel_packed_size(const Parcel *parcel) {
    size_t size = sizeof *parcel + size_of_list(parcel);
    for (int64_t i = 0; i < parcel->piece_count; i++)
        size += size_with_pixels(&parcel->pieces[i]) + size_of_bounces(parcel->pieces[i].work);
    return size;
}

void parcel_pack(const Parcel *parcel, char *bytes) {
    bytes = mempcpy(bytes, parcel, sizeof *parcel);
    if (!parcel->pieces) {
        memcpy(bytes, parcel->items, size_of_list(parcel));
        return;
    }
    bytes = mempcpy(bytes, parcel->pieces, size_of_list(parcel));
    for (int64_t i = 0; i < parcel->piece_count; i++) {
        const WorkResult *work = parcel->pieces[i].work;
        bytes = mempcpy(bytes, work, size_with_pixels(&parcel->pieces[i]));
        bytes = mempcpy(bytes, work->bounces, size_of_bounces(work));
    }
}

static void take_bytes(void *to, const char **bytes, size_t size) {
    memcpy(to, *bytes, size);
    *bytes += size;
}

Parcel *parcel_unpack(const char *bytes, ResultPool *pool) {
    Parcel sent;
    take_bytes(&sent, &bytes, sizeof sent);
    if (!sent.pieces) {
        Parcel *parcel = parcel_create(sent.grant);
        take_bytes(parcel->items, &bytes, size_of_list(&sent));
        return parcel;
    }
    Parcel *parcel = allocate(1, sizeof *parcel);
    *parcel = sent;
    parcel->items = NULL;
    parcel->results = NULL;
    parcel->pieces = allocate((size_t)sent.piece_count + 1, sizeof *parcel->pieces);
    take_bytes(parcel->pieces, &bytes, size_of_list(&sent));
    for (int64_t i = 0; i < parcel->piece_count; i++) {
        Piece *piece = &parcel->pieces[i];
        pool_take(pool, &piece->work, 1);
        take_bytes(piece->work, &bytes, size_with_pixels(piece));
        take_bytes(piece->work->bounces, &bytes, size_of_bounces(piece->work));
    }
    return parcel;
}

void queue_push(ParcelQueue *queue, Parcel *parcel) {
    parcel->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = parcel;
    queue->last = parcel;
}

Parcel *queue_pop(ParcelQueue *queue) {
    Parcel *parcel = queue->first;
    if (parcel) queue->first = parcel->next;
    return parcel;
}
