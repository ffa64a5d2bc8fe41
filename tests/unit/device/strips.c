/* The GPU's batching and reduction, with the processor tracing the strips. */
#include "device/strips.h"
#include "device/tasks.h"
#include "input/job.h"
#include "scene/build.h"
#include "suite.h"

/* Every sample of this furnace is exactly 0.5, however many bounces it takes. */
static const char furnace[] = "image: {width: 40, height: 20}\n"
                              "camera: {from: [0, 0, 3], to: [0, 0, 0], fov: 60}\n"
                              "lights: [{type: environment, radiance: 0.5}]\n"
                              "volumes: [{type: sphere, sigma_t: 2}]\n";

enum { TASKS = 2, SPP = 32 };
static const BlockPlan blocks[] = {{.rate = 8}, {.rate = 0.25f}, {.rate = 1},
                                   {.rate = 4}, {.rate = 2},     {.rate = 16}}; /* of 16 pixels */

static void make_tasks(Task *tasks) {
    SensorGrid grid = {.width = 40, .height = 20, .tallies = CAMERA_TALLIES};
    Tiling tiling = tiling_of(&grid, 1, SPP);
    SensorSpec spec = {.name = "", .image = {.width = 40, .scale = 1}};
    static const View unused;
    DeviceSensor sensor = {&spec, &unused, .plan = {blocks, 0, 4, 3}};
    for (int i = 0; i < TASKS; i++) tasks[i] = task_of(&tiling, &sensor, (WorkItem){.tile = i});
}

START_TEST(strips_cover_each_task_once) {
    Task tasks[TASKS];
    make_tasks(tasks);
    Arena arena = {0};
    Strips strips = cut_strips(tasks, TASKS, blocks, &arena);
    ck_assert_uint_gt(strips.count, TASKS);
    int next_row[TASKS] = {0}, *launches = arena_take(&arena, strips.count, sizeof *launches);
    for (size_t i = 0; i < strips.count; i++) {
        ck_assert_int_eq(strips.tasks[i].tile.y, next_row[strips.owners[i]]);
        next_row[strips.owners[i]] += strips.tasks[i].tile.height;
        ck_assert_int_eq(++launches[strips.order[i]], 1);
    }
    for (int i = 0; i < TASKS; i++) ck_assert_int_eq(next_row[i], tasks[i].tile.height);
    arena_free(&arena);
}

START_TEST(light_items_share_their_sensors_paths_and_stay_whole) {
    enum { SENSORS = 3, LIGHT_ITEMS = 4 };
    SensorSpec spec = {.name = "", .image = {.width = 40, .crop = {0, 0, 40, 20}, .scale = 1}};
    static const View unused;
    const int64_t paths[SENSORS] = {2 * LIGHT_ITEM_PATHS + 2, 0, 5};
    DeviceSensor sensors[SENSORS];
    SensorGrid grids[SENSORS];
    for (int i = 0; i < SENSORS; i++) {
        sensors[i] = (DeviceSensor){&spec, &unused, .light_plan = {paths[i], 1}};
        grids[i] = grid_of(&sensors[i]);
    }
    Tiling tiling = tiling_of(grids, SENSORS, SPP);
    ck_assert_int_eq(tiling.light_items, LIGHT_ITEMS);
    Task tasks[LIGHT_ITEMS];
    int64_t traced[SENSORS] = {0};
    for (int i = 0; i < LIGHT_ITEMS; i++) {
        tasks[i] = task_of(&tiling, sensors, item_at(&tiling, i));
        traced[tasks[i].tile.sensor] += tasks[i].light_paths;
        ck_assert_uint_eq(tasks[i].light_item, (unsigned)i % 3);
    }
    ck_assert_mem_eq(traced, paths, sizeof paths);
    ck_assert_int_eq(tasks[3].splats.start[TALLY_IMAGE], (int64_t)3 * (40 * 20 + BOUNCE_ROWS));
    Arena arena = {0};
    ck_assert_uint_eq(cut_strips(tasks, LIGHT_ITEMS, NULL, &arena).count, LIGHT_ITEMS);
    arena_free(&arena);
}

static void check_furnace(const Task *task, const WorkResult *whole) {
    int pixels = task->tile.width * task->tile.height;
    int64_t samples = 0;
    for (int i = 0; i < pixels; i++) {
        samples +=
            planned_samples(&task->plan, task->tile.x + i % task->tile.width, i / task->tile.width, SPP);
        ck_assert_double_eq_tol(whole->values[3 * i + 1], 0.5, 1e-12);
    }
    ck_assert_int_eq(whole->samples, samples);
    double by_bounces = 0;
    for (int row = 0; row < BOUNCE_ROWS; row++) by_bounces += whole->values[3 * (pixels + row) + 1];
    ck_assert_double_eq_tol(by_bounces, 0.5 * pixels, 1e-9);
}

START_TEST(joined_strips_make_the_whole_tile) {
    KilnError error = {0};
    Description job;
    BuiltScene scene;
    static const atomic_int never;
    DeviceOptions options = {.threads = 1, .cancel = &never};
    ck_assert(job_load_text("furnace.yaml", furnace, strlen(furnace), NULL, 0, &job, &error));
    ck_assert(scene_build(&job, (BuildOptions){.threads = 1, .for_gpu = true}, &scene, &error));
    ck_assert(isa_choose(&options.isa, &error));
    Backend *cpu = cpu_open(&scene, options);

    Task tasks[TASKS];
    make_tasks(tasks);
    Arena arena = {0};
    Strips strips = cut_strips(tasks, TASKS, blocks, &arena);
    WorkResult *wholes[TASKS], *part = work_result_new(&arena, strips.most_values);
    for (int i = 0; i < TASKS; i++) { /* results are used again and again */
        wholes[i] = work_result_new(&arena, tasks[i].layout.size);
        wholes[i]->samples = 55;
        memset(wholes[i]->values, 0x55, (size_t)tasks[i].layout.size * sizeof(double));
    }
    for (size_t i = 0; i < strips.count; i++) {
        strips.tasks[i].view = scene.views->view;
        memset(part->values, 0x55, (size_t)strips.most_values * sizeof(double));
        ck_assert(trace_tasks(cpu, 0, job.path, &strips.tasks[i], &part, 1, &error));
        join_strip(&tasks[strips.owners[i]], &strips.tasks[i], part, wholes[strips.owners[i]]);
    }
    for (int i = 0; i < TASKS; i++) check_furnace(&tasks[i], wholes[i]);
    arena_free(&arena);
    cpu->close(cpu);
    scene_free(&scene);
    job_free(&job);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, strips_cover_each_task_once);
    tcase_add_test(tests, light_items_share_their_sensors_paths_and_stay_whole);
    tcase_add_test(tests, joined_strips_make_the_whole_tile);
}
