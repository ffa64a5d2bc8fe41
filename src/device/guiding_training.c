#include "device/guiding_training.h"

#include "allocation/guiding_map.h"
#include "base/path_record.h"
#include "device/training.h"

#include <sys/param.h>

enum { TRAINING_PASSES = 2, LEAST_PATHS = 1 << 14, MOST_PATHS = 1 << 19, MOST_OF_A_BLOCK = 1024 };
enum { ROUND_TASKS = 16 }; /* bounds the memory of the records */
/* Guided paths cost time. Where light paths bring much of the noise, they can lessen only the rest. */
static const double LEAST_GAIN = 1.5, LEAST_GAIN_BESIDE_LIGHT_PATHS = 8;

typedef struct {
    const DeviceSensor *sensors;
    const Pilot *pilots;
    Tiling coarse;
    double **brightness; /* [sensor][block] */
    double least_gain;
    GuidingSamples samples;
    Arena arena;
} Training;

/* Each block's smoothed mean is averaged with the picture's geometric mean, since it may be far too low.
 * Returns the sum of the blocks' relative variances, each times the share of its paths that scatter on. */
static double survey_blocks(const Pilot *pilot, double *brightness, Arena *arena) {
    size_t count = (size_t)pilot->across * (size_t)pilot->down;
    PilotBlock *blocks = arena_take(arena, count, sizeof *blocks);
    double mean = 0, log_mean = 0, variances = 0;
    for (size_t i = 0; i < count; i++)
        blocks[i] = smoothed_block(pilot, i), mean += blocks[i].mean / (double)count;
    for (size_t i = 0; i < count; i++) log_mean += log(blocks[i].mean + mean / 100 + 1e-30) / (double)count;
    for (size_t i = 0; i < count; i++) {
        brightness[i] = (blocks[i].mean + exp(log_mean)) / 2;
        variances += (blocks[i].rebounded + blocks[i].collided) * blocks[i].variance /
                     pow(MAX(brightness[i], blocks[i].mean), 2);
    }
    return variances;
}

static void take_records(Training *training, const Task *task, const WorkResult *result) {
    Tile tile = task->tile;
    const double *record = result->values + task->layout.start[TALLY_PATH_RECORDS];
    for (int i = 0; i < tile.width * tile.height; i++, record += RECORD_VALUES) {
        int block =
            (tile.y + i / tile.width) * training->pilots[tile.sensor].across + tile.x + i % tile.width;
        add_path_record(&training->samples, record, training->brightness[tile.sensor][block],
                        &training->arena);
    }
}

/* False if it failed or was cancelled. */
static bool trace_paths(Training *training, const char *job, int64_t paths_per_block, KilnError *error) {
    const Tiling *coarse = &training->coarse;
    Task tasks[ROUND_TASKS];
    WorkResult *results[ROUND_TASKS];
    for (int i = 0; i < ROUND_TASKS; i++) results[i] = work_result_new(&training->arena, coarse->tile_values);
    int64_t all = paths_per_block * coarse->tile_count;
    for (int64_t first = 0; first < all && has_room_for_a_path(&training->samples); first += ROUND_TASKS) {
        int64_t count = MIN(all - first, ROUND_TASKS);
        for (int64_t i = 0; i < count; i++) {
            WorkItem item = {.seed = PILOT_SEED + 1,
                             .pass = (first + i) / coarse->tile_count,
                             .tile = (int32_t)((first + i) % coarse->tile_count)};
            tasks[i] = pilot_task(coarse, training->sensors, training->pilots->shift, item);
        }
        if (!trace_all(training->sensors->backend, job, tasks, results, (size_t)count, error) ||
            !results[0]->finished)
            return false;
        for (int64_t i = 0; i < count; i++) take_records(training, &tasks[i], results[i]);
    }
    return true;
}

/* The paths for each block. It is 0 for pictures that are too quiet for a map to pay, or too small to learn
 * one. */
static int64_t plan_training(Training *training, size_t count) {
    double blocks = 0, variances = 0, samples = 0;
    training->brightness = arena_take(&training->arena, count, sizeof(double *));
    for (size_t i = 0; i < count; i++) {
        const Pilot *pilot = &training->pilots[i];
        size_t own = (size_t)pilot->across * (size_t)pilot->down;
        training->brightness[i] = arena_take(&training->arena, own, sizeof(double));
        variances += survey_blocks(pilot, training->brightness[i], &training->arena), blocks += (double)own;
        SensorGrid grid = grid_of(&training->sensors[i]);
        samples += (double)grid.width * grid.height * (double)training->sensors[i].spp_per_pass;
    }
    double paths = fmin(fmin(TRAINING_PASSES * samples, MOST_PATHS), MOST_OF_A_BLOCK * blocks);
    return paths >= LEAST_PATHS && variances / blocks > 2 * training->least_gain ? (int64_t)(paths / blocks)
                                                                                 : 0;
}

bool train_guiding(const Description *job, const DeviceSensor *sensors, size_t count, const Pilot **pilots,
                   bool *guided, KilnError *error) {
    Backend *backend = sensors->backend;
    Training training = {.sensors = sensors, .pilots = *pilots, .least_gain = LEAST_GAIN};
    for (size_t i = 0; i < count; i++)
        if (sensors[i].light_plan.paths) training.least_gain = LEAST_GAIN_BESIDE_LIGHT_PATHS;
    training.coarse =
        pilot_tiling(*pilots, count, PILOT_TALLIES | 1u << TALLY_PATH_RECORDS, 1, &training.arena);
    int64_t paths_per_block = plan_training(&training, count);
    GuidingMap map = {0};
    if (paths_per_block > 0) {
        if (backend->set_guiding(backend, blank_guiding_map(&training.arena), error) &&
            trace_paths(&training, job->path, paths_per_block, error)) {
            map = learn_guiding_map(&training.samples, training.least_gain, &training.arena);
            backend->set_guiding(backend, map, error);
        } else {
            *pilots = NULL;
        }
    }
    *guided = map.nodes != NULL;
    arena_free(&training.arena);
    return error->status == KILN_OK;
}
