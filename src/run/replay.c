/* Decides which work item kiln replay traces, and on which device. */
#include "result/internal.h"
#include "run/job.h"
#include "run/path_log.h"
#include "run/render_context.h"

#include <inttypes.h>
#include <kiln/replay.h>
#include <string.h>

/* A merge may hold passes of one number under several seeds. The job's own seed then decides. */
static bool find_seed(const Result *result, uint64_t preferred, SamplePlace *place) {
    bool found = result->unfinished.items && result->unfinished.record.index == place->pass;
    place->seed = result->unfinished.record.seed;
    for (const PassRecord *record = result->records; record < result->records + result->passes; record++)
        if (record->index == place->pass && (!found || record->seed == preferred))
            place->seed = record->seed, found = true;
    return found;
}

static bool choose_place(const Description *job, const Result *result, Place file,
                         const KilnReplayOptions *options, SamplePlace *place, KilnError *error) {
    *place = result->nonfinite.first;
    if (options->has_pixel)
        *place = (SamplePlace){.x = options->x, .y = options->y, .pass = options->pass, .slice = ANY_SLICE};
    else if (!result->nonfinite.count)
        return refuse(error, file, "all its samples are finite; to replay another, give --x, --y and --pass");
    if (place->slice == LIGHT_PATH_SLICE)
        return refuse(error, file,
                      "its first sample that was not finite was a path from a light, and only paths from a "
                      "sensor can be replayed");
    while (options->has_pixel && options->sensor &&
           strcmp(result->job.sensors[place->sensor].name, options->sensor) != 0)
        if ((size_t)++place->sensor == result->job.sensor_count)
            return refuse(error, file, "has no sensor '%s'", options->sensor);
    const SensorJob *sensor = &result->job.sensors[place->sensor];
    if (place->x < 0 || place->x >= sensor->width || place->y < 0 || place->y >= sensor->height)
        return refuse(error, file, "has no pixel (%" PRId64 ", %" PRId64 "): the image is %d x %d", place->x,
                      place->y, sensor->width, sensor->height);
    if (place->slice < ANY_SLICE || place->slice >= result->tiling.slices)
        return refuse(error, file, "has no slice %" PRId64, place->slice);
    return place->slice != ANY_SLICE || find_seed(result, job->sampling.seed, place) ||
           refuse(error, file, "holds no pass %" PRId64, place->pass);
}

static Triple origin_for(const BuiltScene *built, int64_t sensor) {
    while (built->scene != built->views[sensor].scene) built = built->next;
    return built->tables.origin;
}

static bool trace_again(const RenderContext *rendering, const Result *result, SamplePlace place,
                        bool was_finite, FILE *out, KilnError *error) {
    const Tiling *tiling = device_tiling(rendering->device);
    bool any_slice = place.slice == ANY_SLICE;
    WorkItem item = {place.seed, place.pass, any_slice ? 0 : place.slice,
                     tile_at(tiling, (int)place.sensor, (int)place.x, (int)place.y)};
    Tile tile = tile_of(tiling, item.tile);
    int pixel = ((int)place.y - tile.y) * tile.width + (int)place.x - tile.x;
    const char *device = device_name(rendering->device);
    PathLog log = {0};
    bool ok = path_log_record(&log, rendering->device, item, any_slice ? tiling->slices : 1, pixel, error);
    if (ok && !was_finite && isfinite(log.worst))
        ok = fail(
            error, KILN_RUN_FAILED,
            "kiln replay: on %s, every sample of that pixel is finite. Only the same build and instruction "
            "set repeat a sample to the bit; this result was last traced on %s by kiln %s",
            device, result->provenance.device, result->version);
    if (ok) {
        place.slice = log.item.slice;
        (void)fprintf(out, "Sample %d of %s, on %s:\n", log.sample, result_describe_place(result, place).text,
                      device);
        if (result->mixed_devices || strcmp(device, result->provenance.device) != 0)
            (void)fputs(
                "The result is from another device or version, so its own sample may have differed.\n", out);
        path_log_print(&log, origin_for(&rendering->scene, place.sensor), out);
    }
    arena_free(&log.arena);
    return ok;
}

bool kiln_replay(const KilnJob *loaded, const char *result_path, const KilnReplayOptions *options, FILE *out,
                 KilnError *error) {
    const Description *job = &loaded->description;
    Result *result = read_result(result_path, false, error);
    if (!result) return false;
    Arena arena = {0};
    ResultJob wanted = job_for_result(job, &arena);
    Place file = {result_path, 0};
    KilnError changes = {0};
    KilnContext alone = {.ranks = RANKS_ALONE};
    RenderContext rendering = {0};
    SamplePlace place;
    if (!jobs_match(&result->job, &wanted, &changes))
        refuse(error, file,
               "belongs to another scene or sampling than %s; give the options of its render. It has\n%s",
               job->path, changes.message);
    else if (choose_place(job, result, file, options, &place, error) &&
             render_context_open(&rendering, &alone, job, &(KilnRenderOptions){.threads = options->threads},
                                 result->provenance.device, error))
        trace_again(&rendering, result, place, options->has_pixel, out, error);
    render_context_close(&rendering);
    arena_free(&arena);
    result_free(result);
    return error->status == KILN_OK;
}
