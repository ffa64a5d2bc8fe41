/* Threads stand in for the ranks, and a backend that makes up its results for their devices. */
#include "device/training.h"

#include "suite.h"

#include <pthread.h>

enum { RANKS = 3, TASKS = 11, VALUES = 5, HELD_BEFORE = 1000 };

typedef struct {
    Backend backend;
    Peers peers;
    Arena arena;
    TraceOutcome outcome;
    int traced;
    bool ready, parted, returned;
    uint64_t *offered;
    WorkResult *results[TASKS];
    KilnError error;
} Rank;

static Rank ranks[RANKS];
static pthread_barrier_t barrier;

static bool all_ready(Peers *peers, bool ready) {
    Rank *own = &ranks[peers->number];
    if (own->parted) return false;
    own->ready = ready;
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < RANKS; i++) own->parted |= !ranks[i].ready;
    pthread_barrier_wait(&barrier);
    return !own->parted;
}

static void sum(Peers *peers, uint64_t *values, size_t count) {
    ranks[peers->number].offered = values;
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < count && peers->number == 0; i++) {
        for (int rank = 1; rank < RANKS; rank++) values[i] += ranks[rank].offered[i];
        for (int rank = 1; rank < RANKS; rank++) ranks[rank].offered[i] = values[i];
    }
    pthread_barrier_wait(&barrier);
}

static double value_of(uint32_t task, int at, char device) { return -1 / (task + 0.1 * at + device); }

static bool trace(Backend *backend, int feeder, const Task *tasks, WorkResult *const *results,
                  TraceOutcome *outcomes, size_t count, KilnError *error) {
    (void)feeder, (void)error;
    Rank *rank = (Rank *)backend;
    for (size_t i = 0; i < count; i++, rank->traced++) {
        for (int at = 0; at < VALUES; at++)
            results[i]->values[at] = value_of(tasks[i].slice, at, *backend->name);
        results[i]->count = VALUES;
        results[i]->samples = tasks[i].slice;
        splat_sums_add(results[i]->splats, 1, &(int64_t){-(int64_t)tasks[i].slice}, 1);
        outcomes[i] = rank->outcome;
    }
    return true;
}

static void *train(void *argument) {
    Rank *rank = argument;
    Task tasks[TASKS];
    SplatSums *sums = splat_sums_create(2, &rank->arena);
    splat_sums_values(sums)[1] = HELD_BEFORE;
    for (uint32_t i = 0; i < TASKS; i++) {
        tasks[i] = (Task){.slice = i, .layout.size = VALUES, .splats.per_quantum = 1};
        rank->results[i] = work_result_new(&rank->arena, VALUES);
        rank->results[i]->splats = sums;
    }
    rank->returned =
        rank->backend.trace && trace_all(&rank->backend, "job", tasks, rank->results, TASKS, &rank->error);
    all_ready(&rank->peers, false);
    return NULL;
}

static void open_ranks(void) {
    for (int i = 0; i < RANKS; i++)
        ranks[i] = (Rank){
            .backend = {.name = "a", .feeders = 1, .batch = 2, .trace = trace, .peers = &ranks[i].peers},
            .peers = {i, RANKS, all_ready, sum}};
    pthread_barrier_init(&barrier, NULL, RANKS);
}

static void close_ranks(void) {
    for (int i = 0; i < RANKS; i++) arena_free(&ranks[i].arena);
    pthread_barrier_destroy(&barrier);
}

static void train_all(void) {
    pthread_t threads[RANKS];
    for (int i = 0; i < RANKS; i++) ck_assert(!pthread_create(&threads[i], NULL, train, &ranks[i]));
    for (int i = 0; i < RANKS; i++) pthread_join(threads[i], NULL);
}

START_TEST(each_task_is_traced_once_on_the_first_ranks_device_and_all_get_its_result) {
    if (_i) ranks[1].backend.name[0] = 'b';
    train_all();
    const int shares[2][RANKS] = {{4, 4, 3}, {6, 0, 5}};
    for (const Rank *rank = ranks; rank < ranks + RANKS; rank++) {
        ck_assert(rank->returned);
        ck_assert_int_eq(rank->traced, shares[_i][rank - ranks]);
        for (uint32_t i = 0; i < TASKS; i++) {
            ck_assert(rank->results[i]->finished && rank->results[i]->samples == i);
            for (int at = 0; at < VALUES; at++)
                ck_assert_double_eq(rank->results[i]->values[at], value_of(i, at, 'a'));
        }
        ck_assert_int_eq(splat_sums_values(rank->results[0]->splats)[1],
                         HELD_BEFORE - TASKS * (TASKS - 1) / 2);
    }
}
END_TEST

START_TEST(a_rank_that_is_cancelled_or_fails_or_never_comes_leaves_all_unfinished) {
    ranks[2].outcome = _i == 0 ? TRACE_CANCELLED : TRACE_ENDLESS;
    if (_i == 2) ranks[2].backend.trace = NULL;
    train_all();
    ck_assert(ranks[0].returned && ranks[1].returned && ranks[2].returned == (_i == 0));
    ck_assert_int_eq(ranks[2].error.status, _i == 1 ? KILN_BAD_INPUT : KILN_OK);
    for (int i = 0; i < RANKS * TASKS; i++) ck_assert(!ranks[i / TASKS].results[i % TASKS]->finished);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_ranks, close_ranks);
    tcase_add_loop_test(tests, each_task_is_traced_once_on_the_first_ranks_device_and_all_get_its_result, 0,
                        2);
    tcase_add_loop_test(tests, a_rank_that_is_cancelled_or_fails_or_never_comes_leaves_all_unfinished, 0, 3);
}
