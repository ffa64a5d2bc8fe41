#include "run/scheduler.h"

#include "base/arena.h"

#include <math.h>

/* A grant lasts about this long: well over a message's round trip, and little to lose at a stop. */
static const double GRANT_SECONDS = 0.02;

/* Results a second, from all ranks, at which the writer is about half busy. */
static const double BUSY_WRITER_RATE = 40000;

/* The window is the most results that may be outstanding or buffered. It lets every thread go on with typical
 * items while the oldest item, perhaps a slow one on a slow node, is still being traced. */
enum { SPARE_WINDOW = 8192, WINDOW_FOR_THREAD = 14, WINDOW_FOR_GPU_ITEM = 3 };

enum {
    /* Items for a thread in one grant: the next tiles may be far slower than the mean, or than those seen so
       far. */
    MOST_FULL_ITEMS = 16,
    MOST_FULL_ITEMS_IN_FIRST_PASS = 2,
    MOST_SMALL_ITEMS = 256,
    MOST_GRANT = 4096,
    MOST_STRETCH = 64,
    THREADS_OF_LARGE_RUN = 512
};

/* A grant of light items lasts long enough that its sums make no more traffic than this, in bytes a second:
 * from one rank, which also has to clear them, and from all ranks to the writer. A stop loses the grants
 * under way, so there are limits. */
static const double RANK_SPLAT_RATE = 50e6, WRITER_SPLAT_RATE = 2e9;
static const double LONGEST_FOR_RANK_RATE = 2, LONGEST_LIGHT_GRANT = 30; /* seconds */
static const double LONG_GRANT_SECONDS = 0.1; /* no grant is queued behind a longer one */
enum { MOST_LIGHT_GRANT = 1 << 16, SPLAT_BYTES_FOR_PROCESSOR = 16 << 20, SPLAT_BYTES_FOR_GPU = 256 << 20 };

typedef struct {
    Capacity capacity;
    double light_item_seconds; /* in its latest grant of light items alone; 0 before that */
    int requests_to_skip;      /* of those that it makes until it begins a long grant's last item */
} RankState;

typedef struct {
    Grant grant;
    int64_t results, groups_ended;
    bool only_light;
    void *batch;
    double seconds;
} Slot;

struct Scheduler {
    Arena arena;
    Tiling tiling;
    int64_t first_position, item_count, next_index;
    int64_t pass_items, item_samples, total_batch_size;
    RankState *ranks;
    int rank_count;
    int *requests; /* a ring of ranks */
    int64_t requests_made, requests_answered;
    Slot *slots; /* a ring, by serial */
    int64_t granted, released;
    int64_t window, held;
    /* Of the released grants only: quick items are delivered first, and would make the mean too low. */
    int64_t timed_items;
    double timed_seconds;
    double light_item_seconds; /* the latest of any rank */
    int64_t groups;            /* that have begun, and are not released yet */
    int64_t open_group, grants_in_open_group;
};

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }

/* Enough to start all the threads of a processor, or one call to a GPU. */
static int64_t batch_size_of(Capacity capacity) {
    return capacity.items_per_call > 1 ? capacity.items_per_call : capacity.threads;
}

static int64_t splat_bytes(const Tiling *tiling) { return tiling->splat_sums * (int64_t)sizeof(int64_t); }

int64_t splat_sums_allowed(const Tiling *tiling, Capacity rank) {
    int64_t bytes = rank.items_per_call > 1 ? SPLAT_BYTES_FOR_GPU : SPLAT_BYTES_FOR_PROCESSOR;
    return greatest(bytes / greatest(splat_bytes(tiling), 1), 2);
}

Scheduler *scheduler_create(const Workload *workload) {
    Arena arena = {0};
    Scheduler *s = arena_take(&arena, 1, sizeof *s);
    *s = (Scheduler){.tiling = workload->tiling,
                     .first_position = workload->first_position,
                     .item_count = workload->item_count,
                     .pass_items = items_in_pass(&workload->tiling),
                     .item_samples = slice_start(&workload->tiling, 1) * workload->tiling.tile_pixels,
                     .window = SPARE_WINDOW,
                     .rank_count = workload->rank_count};
    s->ranks = arena_take(&arena, (size_t)s->rank_count, sizeof *s->ranks);
    for (int i = 0; i < s->rank_count; i++) {
        Capacity capacity = s->ranks[i].capacity = workload->ranks[i];
        s->total_batch_size += batch_size_of(capacity);
        s->window +=
            batch_size_of(capacity) * (capacity.items_per_call > 1 ? WINDOW_FOR_GPU_ITEM : WINDOW_FOR_THREAD);
    }
    s->requests = arena_take(&arena, (size_t)s->rank_count * REQUESTS_AHEAD, sizeof *s->requests);
    s->slots = arena_take(&arena, (size_t)s->window, sizeof *s->slots);
    s->arena = arena;
    return s;
}

void scheduler_free(Scheduler *s) {
    if (!s) return;
    Arena arena = s->arena;
    arena_free(&arena);
}

static int *request_at(const Scheduler *s, int64_t number) {
    return &s->requests[number % ((int64_t)s->rank_count * REQUESTS_AHEAD)];
}

static Slot *slot_at(const Scheduler *s, int64_t serial) { return &s->slots[serial % s->window]; }

static int64_t position_of(const Scheduler *s, int64_t index) {
    return (s->first_position + index) % s->pass_items;
}

/* From an item on, in its pass. */
static int64_t light_items_left(const Scheduler *s, int64_t index) {
    return greatest(s->tiling.light_items - position_of(s, index), 0);
}

void scheduler_request(Scheduler *s, int rank) { *request_at(s, s->requests_made++) = rank; }

static bool has_timed_a_pass(const Scheduler *s) {
    return s->timed_items >= s->pass_items - s->tiling.light_items;
}

/* The items that a rank's threads finish in GRANT_SECONDS, within the limits above. It may be a fraction of
 * one. */
static double items_in_grant_time(const Scheduler *s, Capacity rank) {
    if (s->timed_items == 0) return rank.threads / 4.0;
    int64_t full_items = !has_timed_a_pass(s) ? MOST_FULL_ITEMS_IN_FIRST_PASS : MOST_FULL_ITEMS;
    int64_t most_for_thread = least(full_items * SLICE_SAMPLES / s->item_samples, MOST_SMALL_ITEMS);
    double for_thread =
        fmin(GRANT_SECONDS * (double)s->timed_items / s->timed_seconds, (double)most_for_thread);
    return fmin(for_thread * rank.threads, MOST_GRANT);
}

/* Grants shrink toward the end of the job, so that no rank is left with a queue while the others are idle. */
static int64_t fair_share(const Scheduler *s, Capacity rank, double grants_to_come) {
    int64_t left = s->item_count - s->next_index, batch_size = batch_size_of(rank);
    if (s->rank_count == 1) return left;
    double share = (double)left * (double)batch_size / (double)s->total_batch_size / grants_to_come;
    return least(greatest((int64_t)share, (batch_size + 3) / 4), left);
}

static bool writer_is_busy(const Scheduler *s) {
    return has_timed_a_pass(s) &&
           (double)s->total_batch_size * (double)s->timed_items > BUSY_WRITER_RATE * s->timed_seconds;
}

/* A rank sums the slices of a whole tile, which spares the writer. So a grant is cut back to the end of a
 * tile where it can be, and extended to the next end if the writer is busy. */
static int64_t ordinary_size(const Scheduler *s, Capacity rank) {
    double items = rank.items_per_call > 1 ? (double)rank.items_per_call : items_in_grant_time(s, rank);
    int64_t most = fair_share(s, rank, 2 * REQUESTS_AHEAD);
    if (s->tiling.light_items) { /* a rank holds a few grants at once */
        int64_t passes = greatest(splat_sums_allowed(&s->tiling, rank) / (REQUESTS_AHEAD + 1), 1);
        most = least(most, passes * s->pass_items - position_of(s, s->next_index));
    }
    int64_t count = least(greatest((int64_t)items, 1), most);
    WorkItem end = item_at(&s->tiling, position_of(s, s->next_index + count));
    int64_t past = end.slice, whole = count + s->tiling.slices - past;
    if (past < count) return count - past;
    bool in_reach = (double)whole <= items * MOST_STRETCH && whole <= least(most, MOST_GRANT);
    return in_reach && !is_light_item(end) && writer_is_busy(s) ? whole : count;
}

/* 0 until some light items have been timed. A GPU's items share its time. */
static double light_items_a_second(const Scheduler *s, const RankState *rank) {
    double seconds = rank->light_item_seconds > 0 ? rank->light_item_seconds : s->light_item_seconds;
    return seconds > 0 ? (rank->capacity.items_per_call > 1 ? 1 : rank->capacity.threads) / seconds : 0;
}

/* Light items are all alike, so a long grant can be sized to the rank's speed. */
static int64_t light_size(const Scheduler *s, const RankState *rank) {
    double bytes = (double)splat_bytes(&s->tiling);
    double seconds = fmax(fmin(bytes / RANK_SPLAT_RATE, LONGEST_FOR_RANK_RATE),
                          fmin(bytes * (s->rank_count - 1) / WRITER_SPLAT_RATE, LONGEST_LIGHT_GRANT));
    double timely = fmin(fmax(seconds, GRANT_SECONDS) * light_items_a_second(s, rank), MOST_LIGHT_GRANT);
    int64_t most =
        least(greatest((int64_t)timely, batch_size_of(rank->capacity)), fair_share(s, rank->capacity, 1.5));
    /* The pass's light items are shared evenly among the grants that they need. */
    int64_t left = least(light_items_left(s, s->next_index), s->item_count - s->next_index);
    int64_t grants = (left + most - 1) / most;
    return (left + grants - 1) / grants;
}

static int64_t grant_size(const Scheduler *s, const RankState *rank) {
    int64_t count = ordinary_size(s, rank->capacity), light = light_items_left(s, s->next_index);
    return count <= light ? light_size(s, rank) : count;
}

/* Of a range of items that has no light items. */
static int64_t tile_results_in(const Scheduler *s, int64_t first, int64_t count) {
    int64_t slices = s->tiling.slices;
    int64_t loose = least((slices - item_at(&s->tiling, position_of(s, first)).slice) % slices, count);
    return loose + (count - loose + slices - 1) / slices;
}

int64_t scheduler_light_results_in(const Scheduler *s, int64_t first, int64_t count) {
    if (!s->tiling.light_items) return 0;
    return (light_items_left(s, first) > 0) + (position_of(s, first) + count - 1) / s->pass_items;
}

int64_t scheduler_results_in(const Scheduler *s, int64_t first, int64_t count) {
    if (!s->tiling.light_items) return tile_results_in(s, first, count);
    int64_t results = scheduler_light_results_in(s, first, count);
    for (int64_t end = first + count; (first += light_items_left(s, first)) < end;) {
        int64_t slices = least(s->pass_items - position_of(s, first), end - first);
        results += tile_results_in(s, first, slices);
        first += slices;
    }
    return results;
}

bool scheduler_has_work_for_request(const Scheduler *s) {
    return s->requests_answered < s->requests_made && s->next_index < s->item_count;
}

/* The writer's splat sums beyond its allowance take the place of results. Alone, it needs no more. */
static bool has_room(const Scheduler *s, int64_t results, int64_t new_groups) {
    int64_t excess = greatest(s->groups + new_groups - splat_sums_allowed(&s->tiling, s->ranks->capacity), 0);
    if (excess && s->rank_count == 1) return false;
    return s->held + results + excess * (s->tiling.splat_sums / s->tiling.tile_values + 1) <= s->window;
}

/* A rank's requests come one grant ahead. After a long grant, the next is answered only with the one after
 * it. */
static void skip_early_requests(Scheduler *s) {
    while (s->requests_answered < s->requests_made) {
        int number = *request_at(s, s->requests_answered);
        RankState *rank = &s->ranks[number];
        if (!rank->requests_to_skip) return;
        s->requests_answered++;
        if (--rank->requests_to_skip) continue;
        for (int i = 0; i < REQUESTS_AHEAD; i++) scheduler_request(s, number);
    }
}

bool scheduler_grant(Scheduler *s, Grant *grant) {
    skip_early_requests(s);
    if (!scheduler_has_work_for_request(s)) return false;
    int number = *request_at(s, s->requests_answered);
    RankState *rank = &s->ranks[number];
    int64_t first = s->next_index, count = grant_size(s, rank), light = light_items_left(s, first);
    int64_t results = scheduler_results_in(s, first, count),
            groups = scheduler_light_results_in(s, first, count);
    int64_t new_groups = groups - (s->grants_in_open_group > 0);
    if (s->held > 0 && !has_room(s, results, new_groups)) return false;

    if (!s->grants_in_open_group) s->open_group = first;
    bool goes_on = count < least(light, s->item_count - first) && s->grants_in_open_group + 1 < s->rank_count;
    s->grants_in_open_group = goes_on ? s->grants_in_open_group + 1 : 0;
    *grant = (Grant){s->granted, first, count, number, s->open_group, goes_on};
    *slot_at(s, s->granted++) = (Slot){
        .grant = *grant, .results = results, .groups_ended = groups - goes_on, .only_light = count <= light};
    double speed = light_items_a_second(s, rank);
    if (number > 0 && count <= light && (double)count > LONG_GRANT_SECONDS * speed && speed > 0)
        rank->requests_to_skip = REQUESTS_AHEAD;
    s->requests_answered++;
    s->next_index += count;
    s->held += results;
    s->groups += new_groups;
    return true;
}

void scheduler_deliver(Scheduler *s, int64_t serial, void *batch, double seconds) {
    Slot *slot = slot_at(s, serial);
    slot->batch = batch;
    slot->seconds = seconds;
    if (slot->only_light)
        s->light_item_seconds = s->ranks[slot->grant.rank].light_item_seconds =
            seconds / (double)slot->grant.count;
}

bool scheduler_idle(const Scheduler *s) { return s->released == s->granted; }

void *scheduler_oldest(const Scheduler *s) {
    return scheduler_idle(s) ? NULL : slot_at(s, s->released)->batch;
}

bool scheduler_release(Scheduler *s) {
    if (scheduler_idle(s)) return false;
    const Slot *slot = slot_at(s, s->released++);
    s->held -= slot->results;
    s->groups -= slot->groups_ended;
    if (slot->only_light) return true;
    s->timed_items += slot->grant.count;
    s->timed_seconds += slot->seconds;
    return true;
}

int64_t scheduler_window(const Scheduler *s) { return s->window; }

int scheduler_writer_threads(int threads, int64_t threads_of_all_ranks) {
    return threads_of_all_ranks < THREADS_OF_LARGE_RUN ? threads : (int)greatest(threads - 2, 1);
}
