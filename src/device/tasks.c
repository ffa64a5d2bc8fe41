#include "device/tasks.h"

#include "base/hash.h"

#include <string.h>

/* SplitMix64's finaliser: a bijection, so one seed's passes all get different streams. */
static uint64_t mix64(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

/* Each sensor's streams follow from its name, so no two of them share random numbers. */
static uint64_t stream_of(const SensorSpec *sensor, WorkItem item) {
    uint64_t stream = mix64(mix64(item.seed + 0x9e3779b97f4a7c15u) + (uint64_t)item.pass);
    return *sensor->name ? mix64(stream ^ hash_bytes(0, sensor->name, strlen(sensor->name))) : stream;
}

SensorGrid grid_of(const DeviceSensor *sensor) {
    const ImageSpec *image = &sensor->spec->image;
    LightPlan plan = sensor->light_plan;
    return (SensorGrid){.width = image->crop[2] - image->crop[0],
                        .height = image->crop[3] - image->crop[1],
                        .tallies = CAMERA_TALLIES | image->layers,
                        .light_paths = plan.paths,
                        .quantum = plan.paths ? plan.quantum * image->scale : 0};
}

double samples_in_pass(const DeviceSensor *sensor) {
    SensorGrid grid = grid_of(sensor);
    return (double)grid.width * grid.height * (double)sensor->spp_per_pass;
}

static void assign_slice(Task *task, const Tiling *tiling, const DeviceSensor *sensor, WorkItem item) {
    Tile tile = task->tile = tile_of(tiling, item.tile);
    task->layout = work_layout(tiling->sensors[tile.sensor].tallies, tile.width * tile.height);
    task->slice_spp = (int)(slice_start(tiling, item.slice + 1) - slice_start(tiling, item.slice));
    task->full_slice_spp = (int)slice_start(tiling, 1);
    task->weight = (double)task->slice_spp / (double)tiling->spp_per_pass * sensor->spec->image.scale;
    task->plan = sensor->plan, task->manifold_roulette = sensor->manifold_roulette;
}

/* A sensor's light items share its paths evenly. */
static void assign_light_paths(Task *task, const SensorGrid *grid, const DeviceSensor *sensor,
                               WorkItem item) {
    int64_t number = item.slice - grid->first_light_item, items = grid->light_items;
    task->tile.width = grid->width, task->tile.height = grid->height;
    task->light_paths = (int32_t)(grid->light_paths / items + (number < grid->light_paths % items));
    task->light_item = (uint32_t)number;
    task->splats.per_quantum = 1 / sensor->light_plan.quantum;
    FOR_EACH_TALLY (kind, SPLAT_TALLIES) task->splats.start[kind] = splat_start(grid, kind);
}

Task task_of(const Tiling *tiling, const DeviceSensor *sensors, WorkItem item) {
    int number = sensor_of_item(tiling, item);
    const DeviceSensor *sensor = &sensors[number];
    const ImageSpec *image = &sensor->spec->image;
    uint32_t first_pixel = (uint32_t)image->crop[1] * (uint32_t)image->width + (uint32_t)image->crop[0];
    /* Light paths have no pixel to name them, so each crop of a frame gets streams of its own. */
    uint64_t stream = stream_of(sensor->spec, item) ^ (is_light_item(item) ? mix64(first_pixel) : 0);
    Task task = {.view = *sensor->view,
                 .stream = {(uint32_t)stream, (uint32_t)(stream >> 32)},
                 .tile.sensor = number,
                 .frame_width = (uint32_t)image->width,
                 .first_pixel = first_pixel,
                 .slice = (uint32_t)item.slice,
                 .layer_factor = (float)(1 / image->scale),
                 .per_light_path =
                     sensor->light_plan.paths ? (float)(1 / (double)sensor->light_plan.paths) : 0};
    task.light_path_rate = light_path_rate(sensor);
    if (is_light_item(item))
        assign_light_paths(&task, &tiling->sensors[number], sensor, item);
    else
        assign_slice(&task, tiling, sensor, item);
    return task;
}

/* Most rows of the bounces are empty, and need not be sent or added. */
static void trim(const Task *task, WorkResult *result) {
    while (result->count > task->layout.start[TALLY_BOUNCES] && result->values[result->count - 1] == 0)
        result->count--;
}

static bool conclude(TraceOutcome outcome, const char *job, WorkResult *result, KilnError *error) {
    Place place = {job, 0};
    if (outcome == TRACE_ENDLESS)
        return refuse(
            error, place,
            "light is trapped: a path bounces without end in a closed space that absorbs nothing, or less "
            "than 1 part in 100,000 at a bounce; lower an albedo, or set sampling.max_bounces");
    if (outcome == TRACE_TOO_NESTED)
        return refuse(error, place, "more than %d shapes with an interior overlap at one point",
                      MAX_STACK_DEPTH);
    if (outcome == TRACE_MAJORANT_VIOLATED || outcome == TRACE_QUEUE_FULL)
        return fail(
            error, KILN_RUN_FAILED,
            "%s: %s, which would bias the image. This is a fault in kiln: please report it with the job", job,
            outcome == TRACE_QUEUE_FULL ? "a queue of rays was full" : "a density was above its majorant");
    result->finished = outcome == TRACE_FINISHED;
    return true;
}

bool trace_tasks(Backend *backend, int feeder, const char *job, const Task *tasks, WorkResult *const *results,
                 size_t count, KilnError *error) {
    Arena arena = {0};
    TraceOutcome *outcomes = arena_take(&arena, count, sizeof *outcomes);
    bool ok = backend->trace(backend, feeder, tasks, results, outcomes, count, error);
    for (size_t i = 0; ok && i < count; i++) ok = conclude(outcomes[i], job, results[i], error);
    for (size_t i = 0; ok && i < count; i++) {
        results[i]->nonfinite_slice = tasks[i].slice;
        if (results[i]->finished) trim(&tasks[i], results[i]);
        if (has_splats(&tasks[i])) ok = splat_sums_check(results[i]->splats, error);
    }
    arena_free(&arena);
    return ok;
}
