#include "base/sobol.h"
#include "suite.h"

/* Pearson's statistic for equally likely bins, as a unit normal. */
static double chi_square_z(const int *counts, int bins, int samples) {
    double expected = (double)samples / bins, sum = 0;
    for (int i = 0; i < bins; i++) sum += pow(counts[i] - expected, 2) / expected;
    return (sum - (bins - 1)) / sqrt(2.0 * (bins - 1));
}

enum { SIDE = 64, BINS = SIDE * SIDE, SAMPLES = 1 << 21 };

static int bin_of(float x, float y) { return (int)(x * SIDE) * SIDE + (int)(y * SIDE); }

START_TEST(numbers_in_a_stream_are_independent) {
    int counts[BINS] = {0}, lag = 1 << _i;
    Random first = random_child((Random){0, 0}, 0), later = random_skip(first, (Bits)lag);
    for (int i = 0; i < SAMPLES; i++) counts[bin_of(uniform(&first), uniform(&later))]++;
    ck_assert_double_lt(fabs(chi_square_z(counts, BINS, SAMPLES)), 5);
}

START_TEST(sibling_and_forked_streams_are_independent) {
    int siblings[BINS] = {0}, forks[BINS] = {0};
    for (uint32_t i = 0; i < SAMPLES; i++) {
        Random a = random_child((Random){1, 2}, 2 * i), b = random_child((Random){1, 2}, 2 * i + 1);
        siblings[bin_of(uniform(&a), uniform(&b))]++;
        Random fork = random_fork(&a);
        forks[bin_of(uniform(&a), uniform(&fork))]++;
    }
    ck_assert_double_lt(fabs(chi_square_z(siblings, BINS, SAMPLES)), 5);
    ck_assert_double_lt(fabs(chi_square_z(forks, BINS, SAMPLES)), 5);
}

/* A (0, 8, 2)-net: each of the 256 boxes of every dyadic shape holds one point. */
START_TEST(sobol_runs_are_stratified) {
    for (int x_bits = 0; x_bits <= 8; x_bits++) {
        int counts[256] = {0};
        for (uint32_t i = 0; i < 256; i++) {
            Vec2 u = sobol_pair((Sobol){reverse_bits(256 * (uint32_t)_i + i), mix_bits((Bits)_i)}, _i);
            counts[(int)ldexpf(u.x, x_bits) << (8 - x_bits) | (int)ldexpf(u.y, 8 - x_bits)]++;
        }
        for (int box = 0; box < 256; box++) ck_assert_int_eq(counts[box], 1);
    }
}

START_TEST(one_sobol_point_is_uniform_over_scrambles) {
    int within_pair[BINS] = {0}, across_pairs[BINS] = {0};
    for (uint32_t i = 0; i < SAMPLES; i++) {
        Sobol sobol = {reverse_bits((Bits)_i), mix_bits(i)};
        Vec2 u = sobol_pair(sobol, 0);
        within_pair[bin_of(u.x, u.y)]++;
        across_pairs[bin_of(u.x, sobol_pair(sobol, 1).x)]++;
    }
    ck_assert_double_lt(fabs(chi_square_z(within_pair, BINS, SAMPLES)), 5);
    ck_assert_double_lt(fabs(chi_square_z(across_pairs, BINS, SAMPLES)), 5);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, numbers_in_a_stream_are_independent, 0, 4);
    tcase_add_test(tests, sibling_and_forked_streams_are_independent);
    tcase_add_loop_test(tests, sobol_runs_are_stratified, 0, 4);
    tcase_add_loop_test(tests, one_sobol_point_is_uniform_over_scrambles, 0, 2);
}
