#include "allocation/plan.h"
#include "suite.h"

#include <math.h>

enum { SIDE = 32, BLOCKS = SIDE * SIDE, RIM = 4, CORE = SIDE - 1, SAMPLES = 32 };
enum { THICK = TECHNIQUE_FIRST_COLLISION_SPLITTING | TECHNIQUE_SPLITTING };

static Arena arena;

static const BlockPlan *plan_for(PilotBlock rim, PilotBlock core, Techniques techniques, int64_t spp) {
    Pilot pilot = {0, SIDE, SIDE, arena_take(&arena, BLOCKS, sizeof(PilotBlock)), SAMPLES};
    for (int i = 0; i < BLOCKS; i++) pilot.blocks[i] = i % SIDE < RIM ? rim : core;
    return plan_blocks(&pilot, spp, techniques, &arena);
}

static const BlockPlan *plan_of(PilotBlock rim, PilotBlock core, Techniques techniques) {
    return plan_for(rim, core, techniques, 32);
}

/* Of mean 1, whose paths meet one volume with this chance. */
static PilotBlock block_of(double variance, double steps, double chance) {
    return (PilotBlock){1, variance, steps, .collided = chance, .entered = chance};
}

static void free_plans(void) { arena_free(&arena); }

START_TEST(the_rarer_a_collision_the_more_it_splits) {
    const int collisions[] = {0, 1, 3, 7, 15, SAMPLES}, splits[] = {4, 4, 3, 2, 1, 0};
    PilotBlock block = block_of(1, 100, (double)collisions[_i] / SAMPLES);
    ck_assert_int_eq(plan_of(block, block, TECHNIQUE_FIRST_COLLISION_SPLITTING)->splits, splits[_i]);
}

START_TEST(a_forced_path_covers_the_chance_of_a_collision) {
    const double chances[] = {0.03, 0.1, 0.2, 0.6};
    PilotBlock block = block_of(1, 5, chances[_i]);
    double share = ldexp(1, -plan_of(block, block, TECHNIQUE_FORCED_COLLISIONS)->forcing);
    ck_assert(share > chances[_i] && share < 4 * chances[_i]);
}

START_TEST(nothing_is_forced_in_clear_air_or_in_a_room) {
    PilotBlock clear = block_of(1, 5, 0), room = block_of(1, 5, 0.03);
    room.rebounded = 0.9;
    const BlockPlan *plan = plan_of(clear, room, PILOT_TECHNIQUES);
    ck_assert(plan[0].forcing == 0 && plan[CORE].forcing == 0 && plan[CORE].splits == 0);
}

START_TEST(rare_paths_into_a_thick_volume_split_only_beside_many_others) {
    PilotBlock ground = block_of(1, 10, 0.03), cloud = block_of(1, 200, 1);
    ck_assert_int_eq(plan_of(ground, cloud, THICK)->splits, 4);
    ck_assert_int_eq(plan_of(ground, ground, THICK)->splits, 0);
}

START_TEST(dark_paths_split_until_a_pass_is_quiet_enough) {
    PilotBlock dark = block_of(150, 1000, 1), lit = block_of(4, 200, 1);
    const BlockPlan *plan = plan_of(dark, lit, THICK);
    ck_assert(plan[0].splits == 5 && plan[CORE].splits == 0); /* 150 / 32 / 2^5 is just under 1/6 */
    ck_assert_int_eq(plan_for(dark, lit, THICK, 1024)->splits, 0);
    ck_assert_int_eq(plan_for(dark, lit, THICK, 4)->splits, 5);
    ck_assert_int_eq(plan_of(dark, dark, THICK)->splits, 2); /* the budget */
}

START_TEST(haze_keeps_its_samples_and_the_cloud_splits_instead) {
    PilotBlock cloud = block_of(1, 200, 1), haze = block_of(1e-6, 5, 0.05);
    haze.entered = 0.002;
    const BlockPlan *unspared = plan_of(cloud, haze, TECHNIQUE_SAMPLE_ALLOCATION);
    const BlockPlan *plan = plan_of(cloud, haze, THICK | TECHNIQUE_SAMPLE_ALLOCATION);
    ck_assert(unspared[CORE].rate < 1 && plan[CORE].rate == 1);
    ck_assert(plan[0].rate < unspared[0].rate && ldexp(plan[0].rate, plan[0].splits) >= unspared[0].rate);
}

START_TEST(each_switch_leaves_the_other_techniques_alone) {
    PilotBlock rim = block_of(1, 50, 0.01), core = block_of(1e-4, 1000, 0.01);
    const BlockPlan *allocated = plan_of(rim, core, TECHNIQUE_SAMPLE_ALLOCATION);
    ck_assert(allocated[0].rate > 1 && allocated[CORE].rate < 1 &&
              allocated[0].splits + allocated[0].forcing == 0);
    const BlockPlan *split = plan_of(rim, core, TECHNIQUE_FIRST_COLLISION_SPLITTING);
    for (int i = 0; i < BLOCKS; i++)
        ck_assert(split[i].rate == 1 && split[i].splits == 4 && split[i].forcing == 0);
}

START_TEST(long_paths_that_lose_samples_to_a_rim_are_split) {
    const BlockPlan *plan = plan_of(block_of(1, 50, 1), block_of(1e-4, 1000, 1), PILOT_TECHNIQUES);
    ck_assert_float_lt(plan[CORE].rate, 1);
    for (int i = 0; i < BLOCKS; i++) ck_assert_int_eq(plan[i].splits, 1);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_plans);
    tcase_add_test(tests, long_paths_that_lose_samples_to_a_rim_are_split);
    tcase_add_loop_test(tests, the_rarer_a_collision_the_more_it_splits, 0, 6);
    tcase_add_loop_test(tests, a_forced_path_covers_the_chance_of_a_collision, 0, 4);
    tcase_add_test(tests, nothing_is_forced_in_clear_air_or_in_a_room);
    tcase_add_test(tests, rare_paths_into_a_thick_volume_split_only_beside_many_others);
    tcase_add_test(tests, dark_paths_split_until_a_pass_is_quiet_enough);
    tcase_add_test(tests, haze_keeps_its_samples_and_the_cloud_splits_instead);
    tcase_add_test(tests, each_switch_leaves_the_other_techniques_alone);
}
