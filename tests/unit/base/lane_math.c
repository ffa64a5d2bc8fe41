#define KILN_LANES 4

#include "base/team.h"
#include "suite.h"

enum { POINTS = 100000 };

/* Check records every assertion that passes, which is slow in a long loop. */
#define REQUIRE(condition)                                                                                   \
    if (!(condition)) ck_abort_msg("%s, at point %d", #condition, i)

static double spread(int i, double low, double high) { return low + (high - low) * i / POINTS; }

START_TEST(logarithm_and_exponential_match_the_library) {
    for (int i = 0; i <= POINTS; i++) {
        float x = (float)spread(i, -86, 87), near_one = (float)spread(i, 0.5, 2), power = expf(x);
        REQUIRE(fabs(exponential(splat(x))[0] / exp((double)x) - 1) < 4e-7);
        REQUIRE(fabs(logarithm(splat(power))[0] - log((double)power)) <= 4e-7 * fabs(log((double)power)));
        REQUIRE(fabs(logarithm(splat(near_one))[0] - log((double)near_one)) <=
                4e-7 * fabs(log((double)near_one)));
    }
    ck_assert(exponential(splat(-FAR))[0] == 0 && exponential(splat(0))[0] == 1);
}

START_TEST(angles_match_the_library) {
    for (int i = 1; i < POINTS; i++) {
        float turns = (float)spread(i, -0.5, 0.5);
        Floats sine, cosine;
        sine_cosine(splat(turns), &sine, &cosine);
        REQUIRE(fabs(sine[0] - sin(2 * M_PI * turns)) < 4e-7 &&
                fabs(cosine[0] - cos(2 * M_PI * turns)) < 4e-7);
        REQUIRE(fabs(arc_tangent(sine, cosine)[0] - atan2((double)sine[0], (double)cosine[0])) < 5e-7);
    }
}

START_TEST(rounding_down_holds_for_any_size) {
    Floats x = {-0.25f, 2.0f, -3.0f, 1e12f}, whole = round_down(x);
    for (int lane = 0; lane < 4; lane++) ck_assert(whole[lane] == floorf(x[lane]));
}

START_TEST(gathers_leave_idle_lanes_alone) {
    const float table[] = {10, 11, 12, 13, 14, 15, 16, 17};
    Floats values = gather(table, (Ints){3, INT32_MAX, 0, -7}, (Mask){-1, 0, -1, 0}), square[2][2];
    ck_assert(values[0] == 13 && values[1] == 0 && values[2] == 10 && values[3] == 0);
    Ints index = {3, 1, 0, 2};
    gather_square(table, index, 3, square);
    for (int i = 0; i < 16; i++)
        ck_assert(square[i / 8][i / 4 % 2][i % 4] == table[index[i % 4] + i / 8 * 3 + i / 4 % 2]);
}

START_TEST(packing_keeps_the_chosen_lanes_in_order) {
    for (int chosen = 0; chosen < 16; chosen++) {
        uint32_t packed[4];
        team_store(packed, (Bits)lane_numbers(), team_packing((chosen >> lane_numbers() & 1) != 0));
        int place = 0;
        for (uint32_t lane = 0; lane < 4; lane++)
            if (chosen >> lane & 1) ck_assert_uint_eq(packed[place++], lane);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, logarithm_and_exponential_match_the_library);
    tcase_add_test(tests, angles_match_the_library);
    tcase_add_test(tests, rounding_down_holds_for_any_size);
    tcase_add_test(tests, gathers_leave_idle_lanes_alone);
    tcase_add_test(tests, packing_keeps_the_chosen_lanes_in_order);
}
