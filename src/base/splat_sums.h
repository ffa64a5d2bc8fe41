/* A splat is a contribution that may land in any bin of a tally, so no work item owns its sum. Splats are
 * rounded to whole quanta and summed as 64-bit integers. Such sums commute: they have the same bits in
 * whichever order threads and ranks add to them. */
#ifndef KILN_BASE_SPLAT_SUMS_H
#define KILN_BASE_SPLAT_SUMS_H

#include "base/arena.h"
#include "base/channels.h"

#include <kiln/error.h>
#include <stdint.h>

/* A row of sums, SPECTRUM_SAMPLES for each bin. Any number of threads may add to it at once. */
typedef struct SplatSums SplatSums;

/* All zero, or NULL if there is not enough memory. */
SplatSums *splat_sums_create(size_t count, Arena *arena);
size_t splat_sums_count(const SplatSums *sums);
/* For use while nobody adds. */
int64_t *splat_sums_values(SplatSums *sums);
/* Adds `count` values to the sums from number `first` on. */
void splat_sums_add(SplatSums *sums, size_t first, const int64_t *values, size_t count);
/* Moves `count` sums from number `first` on to `to`, or adds them to it, and leaves zeros. */
void splat_sums_move(SplatSums *sums, size_t first, size_t count, void *to, bool add);
void splat_sums_note_overflow(SplatSums *sums);
/* Fails if any sum has ever overflowed. */
bool splat_sums_check(const SplatSums *sums, KilnError *error);

enum { BUFFERED_SPLATS = 2048, SPLAT_HASH_SIZE = 4 * BUFFERED_SPLATS };

typedef struct {
    int64_t first; /* the number of the bin's first sum */
    int64_t quanta[SPECTRUM_SAMPLES];
} Splat;

/* One thread's latest splats. Those in the same bin are combined, so that threads seldom contend for the
 * bright bins, and the rest are added together, so that their cache misses overlap. Start from {0}. */
typedef struct {
    SplatSums *sums;
    int count;
    bool overflowed;
    uint16_t places[SPLAT_HASH_SIZE]; /* in the list, by a bin's hash; stale ones do no harm */
    Splat list[BUFFERED_SPLATS];
} SplatBuffer;

/* Adds the buffer's splats to its sums, and empties it. */
void splat_buffer_flush(SplatBuffer *buffer);

#ifndef __CUDACC__
static inline void splat_buffer_add(SplatBuffer *buffer, int64_t first, const int64_t *quanta) {
    uint16_t *place = &buffer->places[(uint64_t)first % SPLAT_HASH_SIZE];
    Splat *known = &buffer->list[*place];
    if (*place < buffer->count && known->first == first) {
        for (int c = 0; c < SPECTRUM_SAMPLES; c++)
            buffer->overflowed |= __builtin_add_overflow(known->quanta[c], quanta[c], &known->quanta[c]);
        return;
    }
    if (buffer->count == BUFFERED_SPLATS) splat_buffer_flush(buffer);
    *place = (uint16_t)buffer->count++;
    buffer->list[*place].first = first;
    for (int c = 0; c < SPECTRUM_SAMPLES; c++) buffer->list[*place].quanta[c] = quanta[c];
}
#endif

#endif
