/* Passes that begin with light items. */
#include "result/trust.h"
#include "synthetic.h"

enum { LIGHT_ITEMS = 3, PASS_ITEMS = LIGHT_ITEMS + ITEMS + SLICES, SPLAT_BOUNCES = 7 };
static const double QUANTUM = 0x1p-20;

typedef struct {
    int sensor; /* the only one with light paths, or -1 */
    double quantum;
    const char *device;
    int together;  /* light items that are added at once */
    int64_t flare; /* quanta more in every pixel, from each light item of pass 0 */
} Run;

static Run usual(int sensor) { return (Run){sensor, QUANTUM, "avx2", 1, 0}; }

static int64_t quanta_of(int64_t pass, int64_t item, int pixel, int c) {
    return 1000 * (pass % 3) + 100 * item + pixel + c;
}

static void splat_item(const SensorGrid *grid, WorkItem item, int64_t flare, SplatSums *sums) {
    int64_t *pixels = splat_sums_values(sums) + splat_start(grid, TALLY_IMAGE);
    int64_t *row = splat_sums_values(sums) + splat_start(grid, TALLY_BOUNCES) + (ptrdiff_t)3 * SPLAT_BOUNCES;
    for (int i = 0; i < 3 * grid->width * grid->height; i++) {
        int64_t quanta = quanta_of(item.pass, item.slice, i / 3, i % 3) + (item.pass ? 0 : flare);
        pixels[i] += quanta, row[i % 3] += quanta;
    }
}

static Reduction *begin(Result *result, Run run, int64_t passes) {
    SensorGrid grids[2] = {result->tiling.sensors[0], result->tiling.sensors[1]};
    for (int i = 0; i < 2; i++) {
        grids[i].light_paths = i == run.sensor ? LIGHT_ITEMS * LIGHT_ITEM_PATHS : 0;
        grids[i].quantum = i == run.sensor ? run.quantum : 0;
    }
    Tiling traced = tiling_of(grids, 2, SPP);
    Reduction *reduction = reduction_open(result, passes, &error);
    reduction_plan(reduction, &traced, run.device);
    result_note_run(result, (Provenance){.device = run.device});
    return reduction;
}

static Result *go_on(Result *result, Run run, int64_t passes, int64_t item_count) {
    Reduction *reduction = begin(result, run, passes);
    SplatSums *sums = splat_sums_create((size_t)result->tiling.splat_sums, &test_arena);
    for (int64_t index = 0; index < item_count && !result->complete;) {
        WorkResult *work = empty_work();
        work->splats = sums;
        bool is_light = is_light_item(reduction_item(reduction, index));
        int items = is_light ? run.together : 1;
        for (int i = 0; i < items; i++) {
            WorkItem item = reduction_item(reduction, index++);
            if (is_light)
                splat_item(&result->tiling.sensors[run.sensor], item, run.flare, sums);
            else
                trace(&result->tiling, item, work);
        }
        ck_assert_msg(reduction_add(reduction, work, items, &error), "%s", error.message);
    }
    reduction_close(reduction);
    return result;
}

static Result *fresh(void) {
    ResultJob job = job_with_sensor();
    return result_create(&job, &error);
}

static Result *saved_and_read(Result *result) {
    ck_assert_msg(result_write(result, "out.h5", NULL, &error), "%s", error.message);
    result_free(result);
    return opened("out.h5");
}

START_TEST(splats_are_in_the_pixels_the_probes_and_the_bounces) {
    Result *result = go_on(fresh(), usual(0), 1, INT64_MAX);
    const SensorResult *camera = result->sensors;
    double whole = 0, probe = 0, splats = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        double splat = QUANTUM * (double)(LIGHT_ITEMS * quanta_of(0, 1, i, 2)),
               value = splat + pass_value(7, 0, x, y, 2);
        assert_close(&image_of(camera)->mean[3 * i + 2], &value, 1, 1e-14);
        whole += value / (WIDTH * HEIGHT), splats += splat / (WIDTH * HEIGHT);
        if (x >= 30 && x < 35 && y >= 29 && y < 33) probe += value / 20;
    }
    const double *rows = camera->tallies[TALLY_BOUNCES].moments.mean + 2;
    assert_close((double[]){mean_of(camera)->mean[2], probe_of(camera, 1).mean[2],
                            rows[(ptrdiff_t)3 * (BOUNCE_ROWS - 1)],
                            rows[(ptrdiff_t)3 * SPLAT_BOUNCES] - rows[(ptrdiff_t)3 * (SPLAT_BOUNCES - 1)]},
                 (double[]){whole, probe, whole, splats}, 4, 1e-12);
    ck_assert(camera->correlated && !camera[1].correlated);
    result_free(result);
}
END_TEST

START_TEST(neither_stops_nor_grouping_change_a_bit) {
    Run run = usual(_i);
    Result *stopped = fresh();
    for (int i = 0; i < 2 * PASS_ITEMS; i++) stopped = saved_and_read(go_on(stopped, run, 2, 1));
    run.together = LIGHT_ITEMS;
    Result *unbroken = go_on(fresh(), run, 2, INT64_MAX);
    assert_same_statistics(stopped, unbroken, 0);
    ck_assert(stopped->sensors[_i].correlated && !stopped->sensors[1 - _i].correlated);
    result_free(stopped);
    result_free(unbroken);
}
END_TEST

START_TEST(an_unfinished_pass_with_other_light_paths_is_begun_again) {
    const Run before[] = {usual(-1), usual(0), usual(0), usual(0), usual(0)};
    const Run after[] = {
        usual(0), usual(-1), usual(1), {0, 2 * QUANTUM, "avx2", 1, 0}, {0, QUANTUM, "avx512", 1, 0}};
    Result *resumed = go_on(saved_and_read(go_on(fresh(), before[_i], 2, 5)), after[_i], 2, 0);
    ck_assert_int_eq(resumed->unfinished.items, 0);
    Result *unbroken = go_on(fresh(), after[_i], 2, INT64_MAX);
    assert_same_statistics(go_on(resumed, after[_i], 2, INT64_MAX), unbroken, 0);
    result_free(resumed);
    result_free(unbroken);
}
END_TEST

START_TEST(an_overflow_in_a_pass_is_an_error) {
    Result *result = fresh();
    Reduction *reduction = begin(result, usual(0), 1);
    WorkResult work = {.splats = splat_sums_create((size_t)result->tiling.splat_sums, &test_arena)};
    for (int item = 0; item < 2; item++) {
        splat_sums_values(work.splats)[9] = INT64_MAX / 2 + 1;
        ck_assert(reduction_add(reduction, &work, 1, &error) == (item == 0));
    }
    assert_message(KILN_RUN_FAILED, "overflowed");
    ck_assert_int_eq(result->unfinished.items, 0);
    reduction_close(reduction);
    result_free(result);
}
END_TEST

START_TEST(light_that_is_not_finite_is_traced_to_its_sensor) {
    Result *result = fresh();
    Reduction *reduction = begin(result, usual(1), 1);
    WorkResult work = {.nonfinite = 4,
                       .nonfinite_x = 2,
                       .nonfinite_y = 1,
                       .nonfinite_slice = 1,
                       .splats = splat_sums_create((size_t)result->tiling.splat_sums, &test_arena)};
    ck_assert(reduction_add(reduction, &work, 2, &error));
    reduction_close(reduction);
    result = saved_and_read(result);
    ck_assert_int_eq(result->nonfinite.count, 4);
    ck_assert_str_eq(result_describe_place(result, result->nonfinite.first).text,
                     "pixel (2, 1) of sensor side in pass 0 (seed 7, by a path from a light)");
    result_free(result);
}
END_TEST

/* The flare is within each pixel's noise, but it is most of the noise of their mean. */
START_TEST(one_pass_that_lifts_all_pixels_casts_doubt_on_their_mean) {
    Run run = usual(0);
    run.flare = _i ? (int64_t)(0.3 / QUANTUM) : 0;
    Result *result = go_on(fresh(), run, 32, INT64_MAX);
    Trust trust = sensor_trust(result->sensors, &test_arena);
    ck_assert_int_eq(trust.pixels.doubt, NO_DOUBT);
    ck_assert_int_eq(trust.image_mean.doubt, _i ? DOUBT_RARE_PATHS : NO_DOUBT);
    result_free(result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_test(tests, splats_are_in_the_pixels_the_probes_and_the_bounces);
    tcase_add_loop_test(tests, neither_stops_nor_grouping_change_a_bit, 0, 2);
    tcase_add_loop_test(tests, an_unfinished_pass_with_other_light_paths_is_begun_again, 0, 5);
    tcase_add_test(tests, an_overflow_in_a_pass_is_an_error);
    tcase_add_test(tests, light_that_is_not_finite_is_traced_to_its_sensor);
    tcase_add_loop_test(tests, one_pass_that_lifts_all_pixels_casts_doubt_on_their_mean, 0, 2);
}
