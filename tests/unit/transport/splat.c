#include "transport/splat.h"

#include "suite.h"

enum {
    WIDTH = 70,
    HEIGHT = 40,
    BOUNCES_START = 3 * WIDTH * HEIGHT,
    X = 65,
    Y = 33,
    AT = 3 * (Y * WIDTH + X)
};

static Arena arena;
static SplatBuffer buffer;
static Task task;
static Film film;

static void open_film(void) {
    buffer = (SplatBuffer){.sums = splat_sums_create(BOUNCES_START + 3 * BOUNCE_ROWS, &arena)};
    task = (Task){.tile = {.width = WIDTH, .height = HEIGHT},
                  .splats = {.per_quantum = 4, .start[TALLY_BOUNCES] = BOUNCES_START, .buffer = &buffer}};
    film = (Film){.task = &task};
}

static void close_film(void) { arena_free(&arena); }

static const int64_t *sums_after(Spectrum light, int bounces, float u) {
    film_splat(&film, X, Y, bounces, light, u, true);
    splat_buffer_flush(&buffer);
    return splat_sums_values(buffer.sums);
}

START_TEST(rounding_is_exact_in_the_mean) {
    enum { STEPS = 1024 };
    Spectrum light = {{0x1p-12f, 0.3125f, 0x1p24f}}; /* far below a quantum, between two, and far above */
    const int64_t *sums = NULL;
    for (int i = 0; i < STEPS; i++) sums = sums_after(light, 5000, (float)i / STEPS);
    FOR_EACH_CHANNEL (c) {
        ck_assert_int_eq(sums[AT + c], (int64_t)(4 * STEPS * light.at[c]));
        ck_assert_int_eq(sums[BOUNCES_START + 3 * (BOUNCE_ROWS - 1) + c], sums[AT + c]);
    }
}
END_TEST

START_TEST(light_that_is_not_finite_is_counted_at_its_pixel) {
    sums_after((Spectrum){{1, NAN, 1}}, 0, 0);
    ck_assert_int_eq(sums_after((Spectrum){{1, 1, INFINITY}}, 0, 0)[AT], 0);
    ck_assert(film.nonfinite == 2 && film.nonfinite_pixel == Y * WIDTH + X);
    ck_assert(splat_sums_check(buffer.sums, &(KilnError){0}));
}
END_TEST

START_TEST(a_splat_too_large_for_the_sums_is_an_overflow) {
    sums_after(grey(0x1p61f), 0, 0);
    ck_assert(!splat_sums_check(buffer.sums, &(KilnError){0}));
}
END_TEST

START_TEST(a_replay_scores_nothing) {
    task.observer = &(Observer){0};
    ck_assert_int_eq(sums_after(grey(1), 0, 0)[AT], 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_film, close_film);
    tcase_add_test(tests, rounding_is_exact_in_the_mean);
    tcase_add_test(tests, light_that_is_not_finite_is_counted_at_its_pixel);
    tcase_add_test(tests, a_splat_too_large_for_the_sums_is_an_overflow);
    tcase_add_test(tests, a_replay_scores_nothing);
}
