#include "run/scheduler.h"

#include "base/arena.h"

/* The window is the most results that may be outstanding or buffered. It lets every thread go on with typical
 * items while the oldest item, perhaps a slow one on a slow node, is still being traced. */
enum { SPARE_WINDOW = 8192, WINDOW_FOR_THREAD = 14, WINDOW_FOR_GPU_ITEM = 3 };

enum { THREADS_OF_LARGE_RUN = 512 };

static const double LONG_GRANT_SECONDS = 0.1; /* no grant is queued behind a longer one */

typedef struct {
    Grant grant;
    int64_t results, groups_ended;
    bool only_light;
    void *batch;
    double seconds;
} Slot;

struct Scheduler {
    Arena arena;
    Backlog backlog;
    RankState *ranks;
    int *requests; /* a ring of ranks */
    int64_t requests_made, requests_answered;
    Slot *slots; /* a ring, by serial */
    int64_t granted, released;
    int64_t window, held;
    int64_t groups; /* that have begun, and are not released yet */
    int64_t open_group, grants_in_open_group;
};

Scheduler *scheduler_create(const Workload *workload) {
    Arena arena = {0};
    Scheduler *s = arena_take(&arena, 1, sizeof *s);
    s->window = SPARE_WINDOW;
    s->backlog = (Backlog){.tiling = workload->tiling,
                           .first_position = workload->first_position,
                           .item_count = workload->item_count,
                           .pass_items = items_in_pass(&workload->tiling),
                           .item_samples = slice_start(&workload->tiling, 1) * workload->tiling.tile_pixels,
                           .rank_count = workload->rank_count};
    s->ranks = arena_take(&arena, (size_t)s->backlog.rank_count, sizeof *s->ranks);
    for (int i = 0; i < s->backlog.rank_count; i++) {
        Capacity capacity = s->ranks[i].capacity = workload->ranks[i];
        s->backlog.total_batch_size += batch_size_of(capacity);
        s->window +=
            batch_size_of(capacity) * (capacity.items_per_call > 1 ? WINDOW_FOR_GPU_ITEM : WINDOW_FOR_THREAD);
    }
    s->requests = arena_take(&arena, (size_t)s->backlog.rank_count * REQUESTS_AHEAD, sizeof *s->requests);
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
    return &s->requests[number % ((int64_t)s->backlog.rank_count * REQUESTS_AHEAD)];
}

static Slot *slot_at(const Scheduler *s, int64_t serial) { return &s->slots[serial % s->window]; }

void scheduler_request(Scheduler *s, int rank) { *request_at(s, s->requests_made++) = rank; }

/* Of a range of items that has no light items. */
static int64_t tile_results_in(const Scheduler *s, int64_t first, int64_t count) {
    int64_t slices = s->backlog.tiling.slices;
    int64_t loose =
        least((slices - item_at(&s->backlog.tiling, position_of(&s->backlog, first)).slice) % slices, count);
    return loose + (count - loose + slices - 1) / slices;
}

int64_t scheduler_light_results_in(const Scheduler *s, int64_t first, int64_t count) {
    if (!s->backlog.tiling.light_items) return 0;
    return (light_items_left(&s->backlog, first) > 0) +
           (position_of(&s->backlog, first) + count - 1) / s->backlog.pass_items;
}

int64_t scheduler_results_in(const Scheduler *s, int64_t first, int64_t count) {
    if (!s->backlog.tiling.light_items) return tile_results_in(s, first, count);
    int64_t results = scheduler_light_results_in(s, first, count);
    for (int64_t end = first + count; (first += light_items_left(&s->backlog, first)) < end;) {
        int64_t slices = least(s->backlog.pass_items - position_of(&s->backlog, first), end - first);
        results += tile_results_in(s, first, slices);
        first += slices;
    }
    return results;
}

bool scheduler_has_work_for_request(const Scheduler *s) {
    return s->requests_answered < s->requests_made && s->backlog.next_index < s->backlog.item_count;
}

/* With many ranks the writer needs more sets of splat sums than its allowance. They take the place of
 * results, in the part of the window that grows with the run. */
static bool has_room(const Scheduler *s, int64_t results, int64_t new_groups) {
    const Tiling *tiling = &s->backlog.tiling;
    int64_t excess = greatest(s->groups + new_groups - splat_sums_allowed(tiling, s->ranks->capacity), 0);
    int64_t displaced = excess * (tiling->splat_sums / tiling->tile_values + 1);
    if (displaced > (s->backlog.rank_count > 1 ? s->window - SPARE_WINDOW : 0)) return false;
    return s->held + results + displaced <= s->window;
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

/* Until light items have been timed, long grants cannot be sized, and short ones would swamp the writer. So
 * one short grant goes out alone. */
static bool needs_trial(const Backlog *b) {
    return b->light_item_seconds == 0 && b->rank_count > 1 && light_grant_seconds(b) > LONG_GRANT_SECONDS;
}

bool scheduler_grant(Scheduler *s, Grant *grant) {
    skip_early_requests(s);
    if (!scheduler_has_work_for_request(s)) return false;
    Backlog *b = &s->backlog;
    int number = *request_at(s, s->requests_answered);
    RankState *rank = &s->ranks[number];
    int64_t first = b->next_index, count = grant_size(b, rank), light = light_items_left(b, first);
    bool only_light = count <= light, is_trial = only_light && needs_trial(b);
    int64_t results = scheduler_results_in(s, first, count);
    int64_t groups = scheduler_light_results_in(s, first, count),
            new_groups = groups - (s->grants_in_open_group > 0);
    if ((is_trial && s->groups) || (s->held > 0 && !has_room(s, results, new_groups))) return false;

    if (!s->grants_in_open_group) s->open_group = first;
    bool goes_on = count < least(light, b->item_count - first) &&
                   s->grants_in_open_group + 1 < b->rank_count && !is_trial;
    s->grants_in_open_group = goes_on ? s->grants_in_open_group + 1 : 0;
    *grant = (Grant){s->granted, first, count, number, s->open_group, goes_on};
    *slot_at(s, s->granted++) = (Slot){
        .grant = *grant, .results = results, .groups_ended = groups - goes_on, .only_light = only_light};
    double speed = light_items_a_second(b, rank);
    if (number > 0 && only_light && speed > 0 && (double)count > LONG_GRANT_SECONDS * speed)
        rank->requests_to_skip = REQUESTS_AHEAD;
    s->requests_answered++;
    b->next_index += count;
    s->held += results;
    s->groups += new_groups;
    return true;
}

void scheduler_deliver(Scheduler *s, int64_t serial, void *batch, double seconds) {
    Slot *slot = slot_at(s, serial);
    slot->batch = batch;
    slot->seconds = seconds;
    if (slot->only_light)
        s->backlog.light_item_seconds = s->ranks[slot->grant.rank].light_item_seconds =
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
    s->backlog.timed_items += slot->grant.count;
    s->backlog.timed_seconds += slot->seconds;
    return true;
}

int64_t scheduler_window(const Scheduler *s) { return s->window; }

int scheduler_writer_threads(int threads, int64_t threads_of_all_ranks) {
    return threads_of_all_ranks < THREADS_OF_LARGE_RUN ? threads : (int)greatest(threads - 2, 1);
}
