#include "device/pilot_run.h"

#include "base/moments.h"
#include "device/training.h"

enum { MOST_BLOCKS = 1 << 15, PILOT_PASSES = 4, LEAST_SPP = 2, MOST_SPP = 8 };

static int blocks_along(int pixels, int shift) { return ((pixels - 1) >> shift) + 1; }

int pilot_shift(const Tiling *tiling) {
    for (int shift = 0;; shift++) {
        int64_t blocks = 0;
        for (const SensorGrid *grid = tiling->sensors; grid < tiling->sensors + tiling->sensor_count; grid++)
            blocks += (int64_t)blocks_along(grid->width, shift) * blocks_along(grid->height, shift);
        if (blocks <= MOST_BLOCKS || blocks == tiling->sensor_count) return shift;
    }
}

/* `passes` are the results of one task in each pass. */
static void summarise_tile(const Task *task, WorkResult *const *passes, const Pilot *pilot) {
    double mean[TILE_PIXELS * 7] = {0}, m2[TILE_PIXELS * 7] = {0}; /* the seven PILOT_TALLIES */
    Moments moments = {(size_t)task->layout.size, 1, mean, m2, {0}};
    for (int pass = 0; pass < PILOT_PASSES; pass++) moments_add(&moments, passes[pass]->values, pass + 1);
    const int32_t *start = task->layout.start;
    Tile tile = task->tile;
    for (int i = 0; i < tile.width * tile.height; i++)
        pilot->blocks[(tile.y + i / tile.width) * pilot->across + tile.x + i % tile.width] = (PilotBlock){
            .mean = mean[start[TALLY_PILOT_RADIANCE] + i],
            .variance = task->slice_spp * m2[start[TALLY_PILOT_RADIANCE] + i] / (PILOT_PASSES - 1),
            .steps = mean[start[TALLY_PILOT_STEPS] + i],
            .collided = mean[start[TALLY_PILOT_COLLIDED] + i],
            .rebounded = mean[start[TALLY_PILOT_REBOUNDED] + i],
            .entered = mean[start[TALLY_PILOT_ENTERED] + i],
            .manifold_steps = mean[start[TALLY_PILOT_MANIFOLD_STEPS] + i],
            .manifold_squares = mean[start[TALLY_PILOT_MANIFOLD_SQUARES] + i]};
}

Tiling pilot_tiling(const Pilot *pilots, size_t count, TallySet tallies, int spp, Arena *arena) {
    SensorGrid *grids = arena_take(arena, count, sizeof *grids);
    for (size_t i = 0; i < count; i++)
        grids[i] = (SensorGrid){.width = pilots[i].across, .height = pilots[i].down, .tallies = tallies};
    return tiling_of(grids, count, spp);
}

Task pilot_task(const Tiling *coarse, const DeviceSensor *sensors, int shift, WorkItem item) {
    Task task = task_of(coarse, sensors, item);
    task.frame_width = (uint32_t)coarse->sensors[task.tile.sensor].width;
    task.first_pixel = 0;
    task.weight = 1;
    task.pilot_block = 1 << shift;
    return task;
}

bool run_pilot(const Description *job, const DeviceSensor *sensors, size_t count, int shift, Arena *arena,
               const Pilot **pilots, KilnError *error) {
    /* About one pass's worth of samples, or fewer. */
    int spp = (int)fmin(MOST_SPP,
                        fmax(LEAST_SPP, ldexp((double)job->sampling.spp_per_pass, 2 * shift) / PILOT_PASSES));
    Pilot *made = arena_take(arena, count, sizeof *made);
    for (size_t i = 0; i < count; i++) {
        const int *crop = sensors[i].spec->image.crop;
        int across = blocks_along(crop[2] - crop[0], shift), down = blocks_along(crop[3] - crop[1], shift);
        made[i] =
            (Pilot){shift, across, down, arena_take(arena, (size_t)across * (size_t)down, sizeof(PilotBlock)),
                    spp * PILOT_PASSES};
    }
    Tiling coarse = pilot_tiling(made, count, PILOT_TALLIES, spp, arena);

    size_t task_count = (size_t)coarse.tile_count * PILOT_PASSES;
    Task *tasks = arena_take(arena, task_count, sizeof *tasks);
    WorkResult **results = arena_take(arena, task_count, sizeof(WorkResult *));
    for (size_t i = 0; i < task_count; i++) {
        WorkItem item = {
            .seed = PILOT_SEED, .pass = (int64_t)(i % PILOT_PASSES), .tile = (int32_t)(i / PILOT_PASSES)};
        tasks[i] = pilot_task(&coarse, sensors, shift, item);
        results[i] = work_result_new(arena, tasks[i].layout.size);
    }
    *pilots = NULL;
    if (!trace_all(sensors->backend, job->path, tasks, results, task_count, error)) return false;
    for (size_t i = 0; i < task_count; i++)
        if (!results[i]->finished) return true;
    for (size_t i = 0; i < task_count; i += PILOT_PASSES)
        summarise_tile(&tasks[i], results + i, &made[tasks[i].tile.sensor]);
    *pilots = made;
    return true;
}
