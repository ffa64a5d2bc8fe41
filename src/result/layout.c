#include "result/layout.h"

#include "result/file.h"
#include "result/internal.h"
#include "result/sensor_layout.h"

#include <string.h>

static const int64_t MOST_LIGHT_PATHS = INT64_C(1) << 52; /* keeps sums of items from overflowing */

int result_format(const ResultJob *job) {
    return job->sensor_count == 1 && is_main_camera(job->sensors) && !job->sensors->layers ? 1 : 2;
}

H5Array pass_images_array(const Result *result) {
    const SensorJob *camera = result->job.sensors;
    return (H5Array){
        "/passes/image",
        H5T_NATIVE_DOUBLE,
        4,
        {(hsize_t)result->passes, (hsize_t)camera->height, (hsize_t)camera->width, SPECTRUM_SAMPLES},
        {"/pass", "/y", "/x", "/channel"}};
}

H5Array fingerprint_array(size_t bytes) {
    return (H5Array){"/scene/facts", H5T_NATIVE_UINT8, 1, {bytes}, {0}};
}

void exchange_job(Exchange *io, ResultJob *job) {
    exchange_long_text(io, "job", &job->text);
    EXCHANGE(io, "/", "spp_per_pass", job->spp_per_pass);
    EXCHANGE(io, "/", "seed", job->seed);
    EXCHANGE(io, "/", "first_pass", job->first_pass);
    EXCHANGE(io, "/", "suite_probes", job->suite_probes);
    exchange_flag(io, "keep_passes", &job->keep_passes);
    exchange_flag(io, "omit_point_caustics", &job->omit_point_caustics);
}

void exchange_state(Exchange *io, Result *result) {
    exchange_flag(io, "complete", &result->complete);
    exchange_flag(io, "mixed_devices", &result->mixed_devices);
    exchange_text(io, "version", &result->version);
    if (is_stored(io, "revision")) {
        exchange_text(io, "revision", &result->revision);
        exchange_long_text(io, "corrections", &result->corrections);
    } else {
        result->revision = "";
    }
    exchange_text(io, "device", &result->provenance.device);
    exchange_text(io, "slurm_job", &result->provenance.slurm_job);
    if (is_stored(io, "integrator")) {
        exchange_text(io, "integrator", &result->provenance.integrator);
        exchange_text(io, "techniques", &result->provenance.techniques);
        exchange_text(io, "techniques_off", &result->provenance.techniques_off);
    }
    exchange_long_text(io, "inputs", &result->inputs);
    exchange_long_text(io, "history", &result->history);
    EXCHANGE(io, "/", "ranks", result->provenance.ranks);
    EXCHANGE(io, "/", "threads", result->provenance.threads);
    EXCHANGE(io, "/", "setup_seconds", result->provenance.setup_seconds);
    EXCHANGE(io, "/", "wall_seconds", result->provenance.wall_seconds);
    EXCHANGE(io, "/", "cpu_seconds", result->provenance.cpu_seconds);
    EXCHANGE(io, "/", "nonfinite", result->nonfinite.count);
    EXCHANGE(io, "/", "nonfinite_x", result->nonfinite.first.x);
    EXCHANGE(io, "/", "nonfinite_y", result->nonfinite.first.y);
    EXCHANGE(io, "/", "nonfinite_pass", result->nonfinite.first.pass);
    if (result->nonfinite.count && is_stored(io, "nonfinite_slice")) {
        EXCHANGE(io, "/", "nonfinite_slice", result->nonfinite.first.slice);
        EXCHANGE(io, "/", "nonfinite_seed", result->nonfinite.first.seed);
    } else {
        result->nonfinite.first.slice = ANY_SLICE;
    }
    if (result->job.sensor_count == 1) return;
    int64_t *sensor = &result->nonfinite.first.sensor;
    EXCHANGE(io, "/", "nonfinite_sensor", *sensor);
    h5_check(io->file, 0 <= *sensor && *sensor < (int64_t)result->job.sensor_count, "nonfinite_sensor");
}

static void exchange_column(Exchange *io, const char *path, hid_t type, int64_t passes, void *first) {
    exchange_array(io, (H5Array){path, type, 1, {(hsize_t)passes}, {"/pass"}}, first, sizeof(PassRecord));
}

void exchange_records(Exchange *io, Result *result, int64_t passes) {
    const ResultJob *job = &result->job;
    PassRecord *first = result->records;
    exchange_column(io, "/passes/index", H5T_NATIVE_INT64, passes, &first->index);
    exchange_column(io, "/passes/seed", H5T_NATIVE_UINT64, passes, &first->seed);
    exchange_column(io, "/passes/samples", H5T_NATIVE_INT64, passes, &first->samples);
    exchange_column(io, "/passes/seconds", H5T_NATIVE_DOUBLE, passes, &first->seconds);
    if (job->keep_passes)
        exchange_column(io, "/passes/image_hash", H5T_NATIVE_UINT64, passes, &first->image_hash);
    FOR_EACH_SENSOR (sensor, result) exchange_history(io, sensor, passes);
}

/* Only a pass with light paths has these arrays. */
static void exchange_light_paths(Exchange *io, Result *result) {
    size_t count = result->job.sensor_count;
    H5Array paths = {"/unfinished/light_paths", H5T_NATIVE_INT64, 1, {count}, {0}};
    H5Array quanta = {"/unfinished/quantum", H5T_NATIVE_DOUBLE, 1, {count}, {0}};
    if (io->writing ? !result->tiling.light_items : !h5_exists(io->file, paths.path)) return;
    SensorGrid *grids =
        memcpy(arena_take(io->arena, count, sizeof *grids), result->tiling.sensors, count * sizeof *grids);
    exchange_array(io, paths, &grids->light_paths, sizeof *grids);
    exchange_array(io, quanta, &grids->quantum, sizeof *grids);
    for (const SensorGrid *grid = grids; grid < grids + count; grid++)
        h5_check(io->file, 0 <= grid->light_paths && grid->light_paths <= MOST_LIGHT_PATHS, paths.path);
    if (!io->writing && !io->file->failed) result_set_light_paths(result, grids);
}

/* False if the pass was cut into other work items, so that its sums cannot be continued. */
static bool exchange_unfinished_record(Exchange *io, Result *result) {
    UnfinishedPass *pass = &result->unfinished;
    EXCHANGE(io, "/unfinished", "items", pass->items);
    EXCHANGE(io, "/unfinished", "index", pass->record.index);
    EXCHANGE(io, "/unfinished", "seed", pass->record.seed);
    EXCHANGE(io, "/unfinished", "samples", pass->record.samples);
    EXCHANGE(io, "/unfinished", "seconds", pass->record.seconds);
    exchange_light_paths(io, result);
    /* Light items are counted as tiles, so that a release without them drops the pass. */
    int64_t own_tiles = result->tiling.tile_count + result->tiling.light_items;
    int64_t tiles = own_tiles, slices = result->tiling.slices;
    EXCHANGE(io, "/unfinished", "tiles", tiles);
    EXCHANGE(io, "/unfinished", "slices", slices);
    return tiles == own_tiles && slices == result->tiling.slices;
}

void exchange_unfinished(Exchange *io, Result *result) {
    UnfinishedPass *pass = &result->unfinished;
    if (!exchange_unfinished_record(io, result)) {
        result_drop_unfinished(result);
        return;
    }
    if (!h5_check(io->file, 0 < pass->items && pass->items < items_in_pass(&result->tiling), "/unfinished"))
        return;
    const Tiling *tiling = &result->tiling;
    WorkItem last = item_at(tiling, pass->items - 1);
    int last_begun = is_light_item(last) ? -1 : sensor_of_item(tiling, last);
    for (int i = 0; i < tiling->sensor_count; i++) {
        TallySet splats = splat_tallies(&tiling->sensors[i]);
        exchange_unfinished_sums(io, &result->sensors[i], i <= last_begun ? result->sensors[i].kinds : splats,
                                 pass->items < tiling->light_items);
    }
}
