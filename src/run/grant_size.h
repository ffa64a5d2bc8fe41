/* How many work items the scheduler hands to a rank at once. */
#ifndef KILN_RUN_GRANT_SIZE_H
#define KILN_RUN_GRANT_SIZE_H

#include "base/work.h"

/* How a rank consumes items: so many threads, each taking so many at a time. */
typedef struct {
    int threads;
    int64_t items_per_call;
} Capacity;

/* How many sets of splat sums a rank may hold: two, or more of small ones, so that it can trace many passes
 * at once. */
int64_t splat_sums_allowed(const Tiling *tiling, Capacity rank);

/* A rank makes this many requests at the start, and another whenever it begins the last item of a batch. So
 * it always has work while a reply is on its way. Rank 0, whose requests are answered at once, makes one. */
enum { REQUESTS_AHEAD = 2 };

/* The items that are left to grant, and how long the earlier ones took. */
typedef struct {
    Tiling tiling;
    int64_t first_position, item_count, next_index;
    int64_t pass_items, item_samples, total_batch_size;
    int rank_count;
    /* Of the released grants only: quick items are delivered first, and would make the mean too low. */
    int64_t timed_items;
    double timed_seconds;
    double light_item_seconds; /* the latest of any rank */
} Backlog;

typedef struct {
    Capacity capacity;
    double light_item_seconds; /* in its latest grant of light items alone; 0 before that */
    int requests_to_skip;      /* of those that it makes until it begins a long grant's last item */
} RankState;

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }

/* Enough to start all the threads of a processor, or one call to a GPU. */
static inline int64_t batch_size_of(Capacity capacity) {
    return capacity.items_per_call > 1 ? capacity.items_per_call : capacity.threads;
}

static inline int64_t position_of(const Backlog *b, int64_t index) {
    return (b->first_position + index) % b->pass_items;
}

/* From an item on, in its pass. */
static inline int64_t light_items_left(const Backlog *b, int64_t index) {
    return greatest(b->tiling.light_items - position_of(b, index), 0);
}

/* The items of the next grant. */
int64_t grant_size(const Backlog *b, const RankState *rank);
/* How long a grant of light items should last. */
double light_grant_seconds(const Backlog *b);
/* 0 until some light items have been timed. */
double light_items_a_second(const Backlog *b, const RankState *rank);

#endif
