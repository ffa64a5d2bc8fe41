#include "base/splat_sums.h"

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { PREFETCH_DISTANCE = 16 };

struct SplatSums {
    size_t count;
    int64_t *values;
    atomic_bool overflowed;
    /* Shared by the threads that add scattered splats atomically. Whole ranges are added many times faster
     * without atomics, so that takes the lock for itself. */
    pthread_rwlock_t lock;
};

SplatSums *splat_sums_create(size_t count, Arena *arena) {
    int64_t *values = arena_try(arena, count + 1, sizeof *values);
    if (!values) return NULL;
    SplatSums *sums = arena_take(arena, 1, sizeof *sums);
    *sums = (SplatSums){count, values, false, PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
    return sums;
}

size_t splat_sums_count(const SplatSums *sums) { return sums->count; }
int64_t *splat_sums_values(SplatSums *sums) { return sums->values; }
void splat_sums_note_overflow(SplatSums *sums) { sums->overflowed = true; }

bool splat_sums_check(const SplatSums *sums, KilnError *error) {
    return !sums->overflowed ||
           fail(error, KILN_RUN_FAILED,
                "kiln: the paths from the lights brought far more light than the pilot run had found, and "
                "their sums overflowed. Please report this with the job; switching off the technique "
                "light_paths avoids it");
}

/* The top bit is set if the signed sum of a and b overflowed. */
static uint64_t overflow_of(uint64_t a, uint64_t b) { return (a ^ (a + b)) & (b ^ (a + b)); }

/* `to` is copied as bytes, since it may be an array of doubles at other times. */
static void add_range(SplatSums *sums, char *restrict to, const int64_t *restrict values, size_t count) {
    uint64_t overflow = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t sum;
        memcpy(&sum, to + i * sizeof sum, sizeof sum);
        overflow |= overflow_of(sum, (uint64_t)values[i]);
        sum += (uint64_t)values[i];
        memcpy(to + i * sizeof sum, &sum, sizeof sum);
    }
    if (overflow >> 63) splat_sums_note_overflow(sums);
}

void splat_sums_add(SplatSums *sums, size_t first, const int64_t *values, size_t count) {
    pthread_rwlock_wrlock(&sums->lock);
    add_range(sums, (char *)(sums->values + first), values, count);
    pthread_rwlock_unlock(&sums->lock);
}

void splat_sums_move(SplatSums *sums, size_t first, size_t count, void *to, bool add) {
    enum { RUN = 2048 }; /* stays in the nearest cache until it is cleared */
    for (size_t done = 0; done < count; done += RUN) {
        size_t run = count - done < RUN ? count - done : RUN;
        int64_t *from = sums->values + first + done;
        if (add)
            add_range(sums, (char *)to + done * sizeof *from, from, run);
        else
            memcpy((char *)to + done * sizeof *from, from, run * sizeof *from);
        memset(from, 0, run * sizeof *from);
    }
}

void splat_buffer_flush(SplatBuffer *buffer) {
    if (!buffer->count) return;
    SplatSums *sums = buffer->sums;
    int64_t *values = sums->values;
    uint64_t overflow = 0;
    pthread_rwlock_rdlock(&sums->lock);
    for (const Splat *next = buffer->list, *end = next + buffer->count; next < end; next++) {
        if (end - next > PREFETCH_DISTANCE) {
            __builtin_prefetch(values + next[PREFETCH_DISTANCE].first, 1);
            __builtin_prefetch(values + next[PREFETCH_DISTANCE].first + SPECTRUM_SAMPLES - 1, 1);
        }
        for (int c = 0; c < SPECTRUM_SAMPLES; c++) {
            int64_t before = __atomic_fetch_add(values + next->first + c, next->quanta[c], __ATOMIC_RELAXED);
            overflow |= overflow_of((uint64_t)before, (uint64_t)next->quanta[c]);
        }
    }
    pthread_rwlock_unlock(&sums->lock);
    if (overflow >> 63 || buffer->overflowed) splat_sums_note_overflow(sums);
    buffer->count = 0;
    buffer->overflowed = false;
}
