#include "device/training.h"

#include "base/hash.h"
#include "device/tasks.h"

#include <omp.h>
#include <string.h>

static const size_t COUNT_BYTES = offsetof(WorkResult, values); /* the part of a result before its pointers */

/* A rank takes the tasks first, first + step, and so on. */
typedef struct {
    size_t first, step;
} Share;

static bool trace_on_threads(Backend *backend, const char *job, const Task *tasks, WorkResult *const *results,
                             size_t count, KilnError *error) {
    size_t batch = backend->batch;
#pragma omp parallel for schedule(dynamic) num_threads(backend->feeders)
    for (size_t first = 0; first < count; first += batch) {
        KilnError own = {0};
        bool failed;
#pragma omp critical(training_error)
        failed = error->status != KILN_OK;
        size_t taken = count - first < batch ? count - first : batch;
        if (failed ||
            trace_tasks(backend, omp_get_thread_num(), job, tasks + first, results + first, taken, &own))
            continue;
#pragma omp critical(training_error)
        *error = own;
    }
    return error->status == KILN_OK;
}

/* Only the ranks with the same device as rank 0 trace, since another would give other bits. */
static Share share_of(const Backend *backend, Arena *arena) {
    Peers *peers = backend->peers;
    uint64_t *devices = arena_take(arena, (size_t)peers->count, sizeof *devices);
    devices[peers->number] = hash_bytes(0, backend->name, strlen(backend->name));
    peers->sum(peers, devices, (size_t)peers->count);
    Share share = {SIZE_MAX, 0};
    for (int rank = 0; rank < peers->count; rank++) {
        if (devices[rank] != devices[0]) continue;
        if (rank == peers->number) share.first = share.step;
        share.step++;
    }
    return share;
}

static bool trace_share(Backend *backend, const char *job, const Task *tasks, WorkResult *const *results,
                        size_t count, Share share, Arena *arena, KilnError *error) {
    Task *own_tasks = arena_take(arena, count / share.step + 1, sizeof *own_tasks);
    WorkResult **own_results = arena_take(arena, count / share.step + 1, sizeof(WorkResult *));
    size_t own = 0;
    for (size_t i = share.first; i < count; i += share.step, own++)
        own_tasks[own] = tasks[i], own_results[own] = results[i];
    if (!trace_on_threads(backend, job, own_tasks, own_results, own, error)) return false;
    for (size_t i = 0; i < own; i++)
        if (!own_results[i]->finished) return false;
    return true;
}

/* Each rank writes its own results into a row of zeros, so the sum of the rows holds the bits of all. */
static void exchange_results(Peers *peers, const Task *tasks, WorkResult *const *results, size_t count,
                             Share share, Arena *arena) {
    size_t *starts = arena_take(arena, count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + COUNT_BYTES + (size_t)tasks[i].layout.size * sizeof(double);
    char *row = arena_take(arena, starts[count], 1);
    for (size_t i = share.first; i < count; i += share.step)
        memcpy(mempcpy(row + starts[i], results[i], COUNT_BYTES), results[i]->values,
               starts[i + 1] - starts[i] - COUNT_BYTES);
    peers->sum(peers, (uint64_t *)row, starts[count] / sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        memcpy(results[i], row + starts[i], COUNT_BYTES);
        memcpy(results[i]->values, row + starts[i] + COUNT_BYTES, starts[i + 1] - starts[i] - COUNT_BYTES);
    }
}

/* Each of the tasks' splat sums once; NULL ends the list. */
static SplatSums **list_splat_sums(const Task *tasks, WorkResult *const *results, size_t count,
                                   Arena *arena) {
    SplatSums **list = arena_take(arena, count + 1, sizeof(SplatSums *));
    for (size_t i = 0; i < count; i++) {
        if (!has_splats(&tasks[i])) continue;
        SplatSums **place = list;
        while (*place && *place != results[i]->splats) place++;
        *place = results[i]->splats;
    }
    return list;
}

/* The sum over the ranks wraps round in silence, so no rank's part may be large enough for that. */
static bool leaves_room(SplatSums *sums, int ranks, KilnError *error) {
    const int64_t *values = splat_sums_values(sums), most = INT64_MAX / ranks;
    for (size_t i = 0, count = splat_sums_count(sums); i < count; i++)
        if (values[i] > most || values[i] < -most) splat_sums_note_overflow(sums);
    return splat_sums_check(sums, error);
}

/* False if the results are not finished. */
static bool trace_together(Backend *backend, const char *job, const Task *tasks, WorkResult *const *results,
                           size_t count, Arena *arena, KilnError *error) {
    Peers *peers = backend->peers;
    if (!peers) return trace_share(backend, job, tasks, results, count, (Share){0, 1}, arena, error);
    if (!peers->all_ready(peers, true)) return false;
    Share share = share_of(backend, arena);
    SplatSums **all_sums = list_splat_sums(tasks, results, count, arena);
    for (SplatSums **sums = all_sums; *sums && peers->number > 0; sums++) /* what they held counts once */
        memset(splat_sums_values(*sums), 0, splat_sums_count(*sums) * sizeof(int64_t));
    bool ready = trace_share(backend, job, tasks, results, count, share, arena, error);
    for (SplatSums **sums = all_sums; *sums && ready; sums++) ready = leaves_room(*sums, peers->count, error);
    if (!peers->all_ready(peers, ready)) return false;
    exchange_results(peers, tasks, results, count, share, arena);
    for (SplatSums **sums = all_sums; *sums; sums++)
        peers->sum(peers, (uint64_t *)splat_sums_values(*sums), splat_sums_count(*sums));
    return true;
}

bool trace_all(Backend *backend, const char *job, const Task *tasks, WorkResult *const *results, size_t count,
               KilnError *error) {
    Arena arena = {0};
    if (!trace_together(backend, job, tasks, results, count, &arena, error))
        for (size_t i = 0; i < count; i++) results[i]->finished = false;
    arena_free(&arena);
    return error->status == KILN_OK;
}
