#include "allocation/samples.h"
#include "suite.h"

enum { SIDE = 32, BLOCKS = SIDE * SIDE, LEFT = 0, RIGHT = 20, COLUMNS = 12 };

static double mean_rate(const float *rates, int first_column) {
    double sum = 0;
    for (int i = 0; i < SIDE * COLUMNS; i++) sum += rates[i / COLUMNS * SIDE + first_column + i % COLUMNS];
    return sum / (SIDE * COLUMNS);
}

static const float *rates_of_halves(PilotBlock left, PilotBlock right, int64_t spp, Arena *arena) {
    Pilot pilot = {0, SIDE, SIDE, arena_take(arena, BLOCKS, sizeof(PilotBlock)), 32};
    for (int i = 0; i < BLOCKS; i++) pilot.blocks[i] = i % SIDE < SIDE / 2 ? left : right;
    return allocate_samples(&pilot, spp, NULL, arena);
}

START_TEST(rates_follow_the_root_of_variance_over_cost) {
    Arena arena = {0};
    const float *rates = rates_of_halves((PilotBlock){.mean = 1, .variance = 4, .steps = 1},
                                         (PilotBlock){.mean = 1, .variance = 1, .steps = 4}, 32, &arena);
    ck_assert_double_eq_tol(mean_rate(rates, LEFT) / mean_rate(rates, RIGHT), 4, 0.2);
    arena_free(&arena);
}

START_TEST(an_even_or_noiseless_image_gets_even_rates) {
    Arena arena = {0};
    PilotBlock block = {.mean = _i == 0, .variance = _i == 0, .steps = 5};
    const float *rates = rates_of_halves(block, block, 32, &arena);
    for (int i = 0; i < BLOCKS; i++) ck_assert_float_eq(rates[i], 1);
    arena_free(&arena);
}

START_TEST(the_mean_rate_is_one_and_no_pixel_goes_without) {
    Arena arena = {0};
    int64_t spp = _i ? 4 : 32;
    const float *rates = rates_of_halves((PilotBlock){.mean = 1, .variance = 0, .steps = 1},
                                         (PilotBlock){.mean = 1, .variance = 1, .steps = 100}, spp, &arena);
    double sum = 0;
    for (int i = 0; i < BLOCKS; i++) sum += rates[i];
    ck_assert_double_eq_tol(sum / BLOCKS, 1, 0.01);
    ck_assert(rates[LEFT] * (float)spp >= 1 && mean_rate(rates, RIGHT) > 1.5);
    arena_free(&arena);
}

START_TEST(long_paths_get_samples_though_the_pilot_run_saw_no_noise) {
    Arena arena = {0};
    const float *rates = rates_of_halves((PilotBlock){.mean = 1, .variance = 0, .steps = 100},
                                         (PilotBlock){.mean = 1, .variance = 1, .steps = 100}, 32, &arena);
    ck_assert_double_ge(mean_rate(rates, LEFT), 0.5);
    arena_free(&arena);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, long_paths_get_samples_though_the_pilot_run_saw_no_noise);
    tcase_add_test(tests, rates_follow_the_root_of_variance_over_cost);
    tcase_add_loop_test(tests, an_even_or_noiseless_image_gets_even_rates, 0, 2);
    tcase_add_loop_test(tests, the_mean_rate_is_one_and_no_pixel_goes_without, 0, 2);
}
