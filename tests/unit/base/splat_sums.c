#include "base/splat_sums.h"

#include "suite.h"

#include <pthread.h>
#include <stdlib.h>

enum { BINS = 3 * SPLAT_HASH_SIZE, SUMS = BINS * SPECTRUM_SAMPLES, THREADS = 4, ROUNDS = 20 };

static Arena arena;
static SplatSums *sums;

static void open_sums(void) { sums = splat_sums_create(SUMS, &arena); }
static void close_sums(void) { arena_free(&arena); }

/* Each round gives every bin its own number in every channel, and bin 0 a further 1 for each bin. */
static void *add_splats(void *unused) {
    SplatBuffer *buffer = calloc(1, sizeof *buffer);
    buffer->sums = sums;
    for (int64_t i = 0; i < (int64_t)ROUNDS * BINS; i++) {
        int64_t bin = i * 7919 % BINS;
        splat_buffer_add(buffer, bin * SPECTRUM_SAMPLES, (int64_t[]){bin, bin, bin});
        splat_buffer_add(buffer, 0, (int64_t[]){1, 1, 1});
    }
    splat_buffer_flush(buffer);
    free(buffer);
    return unused;
}

START_TEST(nothing_is_lost_among_threads_and_whole_ranges) {
    pthread_t threads[THREADS];
    static int64_t twos[SUMS], moved[SUMS];
    for (int i = 0; i < SUMS; i++) twos[i] = 2, moved[i] = -5;
    for (int i = 0; i < THREADS; i++) ck_assert(!pthread_create(&threads[i], NULL, add_splats, NULL));
    for (int i = 0; i < ROUNDS; i++) splat_sums_add(sums, 0, twos, SUMS);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    splat_sums_move(sums, 0, SUMS, moved, true);
    for (int i = 0; i < SUMS; i++) {
        int64_t bin = i / SPECTRUM_SAMPLES, expected = ROUNDS * (THREADS * (bin ? bin : BINS) + 2) - 5;
        if (moved[i] != expected || splat_sums_values(sums)[i])
            ck_abort_msg("sum %d is wrong, or was not cleared", i);
    }
    ck_assert(splat_sums_check(sums, &(KilnError){0}));
}
END_TEST

START_TEST(every_way_of_adding_notices_an_overflow) {
    static SplatBuffer buffer;
    buffer = (SplatBuffer){.sums = sums};
    int64_t large[] = {0, INT64_MAX / 2 + 1, 0};
    KilnError error = {0};
    splat_buffer_add(&buffer, 3, large);
    if (_i > 0) splat_buffer_flush(&buffer);
    ck_assert(splat_sums_check(sums, &error));
    if (_i < 2) splat_buffer_add(&buffer, 3, large);
    splat_buffer_flush(&buffer);
    if (_i == 2) splat_sums_add(sums, 3, large, 3);
    if (_i == 3) splat_sums_move(sums, 3, 3, large, true);
    ck_assert(!splat_sums_check(sums, &error));
    ck_assert(error.status == KILN_RUN_FAILED && strstr(error.message, "overflowed"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_sums, close_sums);
    tcase_add_test(tests, nothing_is_lost_among_threads_and_whole_ranges);
    tcase_add_loop_test(tests, every_way_of_adding_notices_an_overflow, 0, 4);
}
