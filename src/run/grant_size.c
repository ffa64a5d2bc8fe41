#include "run/grant_size.h"

#include <math.h>

/* A grant lasts about this long: well over a message's round trip, and little to lose at a stop. */
static const double GRANT_SECONDS = 0.02;

/* Results a second, from all ranks, at which the writer is about half busy. */
static const double BUSY_WRITER_RATE = 40000;

enum {
    /* Items for a thread in one grant: the next tiles may be far slower than the mean, or than those seen so
       far. */
    MOST_FULL_ITEMS = 16,
    MOST_FULL_ITEMS_IN_FIRST_PASS = 2,
    MOST_SMALL_ITEMS = 256,
    MOST_GRANT = 4096,
    MOST_STRETCH = 64
};

/* A grant of light items lasts long enough that its sums make no more traffic than this, in bytes a second:
 * from one rank, which also has to clear them, and from all ranks to the writer. A stop loses the grants
 * under way, so there are limits. */
static const double RANK_SPLAT_RATE = 50e6, WRITER_SPLAT_RATE = 2e9;
static const double LONGEST_FOR_RANK_RATE = 2, LONGEST_LIGHT_GRANT = 30; /* seconds */
enum { MOST_LIGHT_GRANT = 1 << 16, SPLAT_BYTES_FOR_PROCESSOR = 16 << 20, SPLAT_BYTES_FOR_GPU = 256 << 20 };

static int64_t splat_bytes(const Tiling *tiling) { return tiling->splat_sums * (int64_t)sizeof(int64_t); }

int64_t splat_sums_allowed(const Tiling *tiling, Capacity rank) {
    int64_t bytes = rank.items_per_call > 1 ? SPLAT_BYTES_FOR_GPU : SPLAT_BYTES_FOR_PROCESSOR;
    return greatest(bytes / greatest(splat_bytes(tiling), 1), 2);
}

static bool has_timed_a_pass(const Backlog *b) {
    return b->timed_items >= b->pass_items - b->tiling.light_items;
}

/* The items that a rank's threads finish in GRANT_SECONDS, within the limits above. It may be a fraction of
 * one. */
static double items_in_grant_time(const Backlog *b, Capacity rank) {
    if (b->timed_items == 0) return rank.threads / 4.0;
    int64_t full_items = !has_timed_a_pass(b) ? MOST_FULL_ITEMS_IN_FIRST_PASS : MOST_FULL_ITEMS;
    int64_t most_for_thread = least(full_items * SLICE_SAMPLES / b->item_samples, MOST_SMALL_ITEMS);
    double for_thread =
        fmin(GRANT_SECONDS * (double)b->timed_items / b->timed_seconds, (double)most_for_thread);
    return fmin(for_thread * rank.threads, MOST_GRANT);
}

/* Grants shrink toward the end of the job, so that no rank is left with a queue while the others are idle. */
static int64_t fair_share(const Backlog *b, Capacity rank, double grants_to_come) {
    int64_t left = b->item_count - b->next_index, batch_size = batch_size_of(rank);
    if (b->rank_count == 1) return left;
    double share = (double)left * (double)batch_size / (double)b->total_batch_size / grants_to_come;
    return least(greatest((int64_t)share, (batch_size + 3) / 4), left);
}

static bool writer_is_busy(const Backlog *b) {
    return has_timed_a_pass(b) &&
           (double)b->total_batch_size * (double)b->timed_items > BUSY_WRITER_RATE * b->timed_seconds;
}

/* A rank sums the slices of a whole tile, which spares the writer. So a grant is cut back to the end of a
 * tile where it can be, and extended to the next end if the writer is busy. */
static int64_t ordinary_size(const Backlog *b, Capacity rank) {
    double items = rank.items_per_call > 1 ? (double)rank.items_per_call : items_in_grant_time(b, rank);
    int64_t most = fair_share(b, rank, 2 * REQUESTS_AHEAD);
    if (b->tiling.light_items) { /* a rank holds a few grants at once */
        int64_t passes = greatest(splat_sums_allowed(&b->tiling, rank) / (REQUESTS_AHEAD + 1), 1);
        most = least(most, passes * b->pass_items - position_of(b, b->next_index));
    }
    int64_t count = least(greatest((int64_t)items, 1), most);
    WorkItem end = item_at(&b->tiling, position_of(b, b->next_index + count));
    int64_t past = end.slice, whole = count + b->tiling.slices - past;
    if (past < count) return count - past;
    bool in_reach = (double)whole <= items * MOST_STRETCH && whole <= least(most, MOST_GRANT);
    return in_reach && !is_light_item(end) && writer_is_busy(b) ? whole : count;
}

/* A GPU's items share its time. */
double light_items_a_second(const Backlog *b, const RankState *rank) {
    double seconds = rank->light_item_seconds > 0 ? rank->light_item_seconds : b->light_item_seconds;
    return seconds > 0 ? (rank->capacity.items_per_call > 1 ? 1 : rank->capacity.threads) / seconds : 0;
}

double light_grant_seconds(const Backlog *b) {
    double bytes = (double)splat_bytes(&b->tiling);
    return fmax(fmax(GRANT_SECONDS, fmin(bytes / RANK_SPLAT_RATE, LONGEST_FOR_RANK_RATE)),
                fmin(bytes * (b->rank_count - 1) / WRITER_SPLAT_RATE, LONGEST_LIGHT_GRANT));
}

/* Light items are all alike, so a long grant can be sized to the rank's speed. */
static int64_t light_size(const Backlog *b, const RankState *rank) {
    double timely = fmin(light_grant_seconds(b) * light_items_a_second(b, rank), MOST_LIGHT_GRANT);
    int64_t most =
        least(greatest((int64_t)timely, batch_size_of(rank->capacity)), fair_share(b, rank->capacity, 1.5));
    /* The pass's light items are shared evenly among the grants that they need. */
    int64_t left = least(light_items_left(b, b->next_index), b->item_count - b->next_index);
    int64_t grants = (left + most - 1) / most;
    return (left + grants - 1) / grants;
}

int64_t grant_size(const Backlog *b, const RankState *rank) {
    int64_t count = ordinary_size(b, rank->capacity), light = light_items_left(b, b->next_index);
    return count <= light ? light_size(b, rank) : count;
}
