#include "result/sensor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t bins_of(const SensorJob *job, TallyKind kind) {
    return tally_bins(kind, (size_t)job->width * (size_t)job->height, job->probe_count);
}

static bool create_tally(Tally *tally, TallyKind kind, size_t bins, Arena *arena) {
    if (!moments_create(&tally->moments, bins, tally_width(kind), kind == TALLY_IMAGE, arena)) return false;
    size_t size = moments_size(&tally->moments);
    bool shared_bins = kind < SCORED_TALLIES && tally_type(kind)->bins != BINS_PIXELS;
    tally->pass = arena_try(arena, (shared_bins ? 2 : 1) * size + 1, sizeof(double));
    if (tally->pass && shared_bins) tally->tile = tally->pass + size;
    return tally->pass != NULL;
}

bool sensor_create(SensorResult *sensor, Arena *arena) {
    sensor->kinds = tallies_of(&sensor->job);
    FOR_EACH_TALLY (kind, sensor->kinds)
        if (!create_tally(&sensor->tallies[kind], kind, bins_of(&sensor->job, kind), arena)) return false;
    return true;
}

static bool resize(double **rows, size_t count, size_t row_size) {
    double *moved = reallocarray(*rows, count, (row_size ? row_size : 1) * sizeof *moved);
    if (moved) *rows = moved;
    return moved != NULL;
}

bool sensor_reserve(SensorResult *sensor, size_t passes) {
    FOR_EACH_TALLY (kind, sensor->kinds & HISTORY_TALLIES) {
        Tally *tally = &sensor->tallies[kind];
        if (!resize(&tally->history, passes, moments_size(&tally->moments))) return false;
    }
    return resize(&sensor->errors, passes, 1);
}

void sensor_free(SensorResult *sensor) {
    FOR_EACH_TALLY (kind, sensor->kinds) free(sensor->tallies[kind].history);
    free(sensor->errors);
}

void sensor_count_pass(SensorResult *sensor) {
    sensor->passes++;
    FOR_EACH_TALLY (kind, sensor->kinds & HISTORY_TALLIES) {
        const Tally *tally = &sensor->tallies[kind];
        moments_add(&tally->moments, history_at(tally, sensor->passes - 1), sensor->passes);
    }
    update_brightness(sensor);
}

void sensor_rewind(SensorResult *sensor) {
    sensor->passes = 0;
    FOR_EACH_TALLY (kind, sensor->kinds & HISTORY_TALLIES) moments_clear(&sensor->tallies[kind].moments);
}

void sensor_drop_unfinished(SensorResult *sensor) {
    FOR_EACH_TALLY (kind, sensor->kinds) {
        const Tally *tally = &sensor->tallies[kind];
        size_t bytes = moments_size(&tally->moments) * sizeof(double);
        if (tally_type(kind)->bins != BINS_PIXELS) memset(tally->pass, 0, bytes);
        if (tally->tile) memset(tally->tile, 0, bytes);
    }
}

void sensor_join(SensorResult *sensor, const SensorResult *other) {
    int64_t before = sensor->passes;
    FOR_EACH_TALLY (kind, sensor->kinds) {
        const Tally *own = &sensor->tallies[kind], *more = &other->tallies[kind];
        if (own->history)
            memcpy(history_at(own, before), more->history,
                   (size_t)other->passes * moments_size(&own->moments) * sizeof(double));
        else
            moments_join(&own->moments, before, &more->moments, other->passes);
    }
    for (int64_t pass = 0; pass < other->passes; pass++) {
        sensor->errors[before + pass] = before ? NAN : other->errors[pass];
        sensor_count_pass(sensor);
    }
    if (before)
        sensor->errors[sensor->passes - 1] = image_error(sensor, relative_m2_sum(sensor, *image_of(sensor)));
    sensor->early_passes += other->early_passes;
    sensor->correlated |= other->correlated;
    if (other->audit.found) sensor->audit = other->audit;
}

/* `copies` of each tally that has no history, and `pixel_values` more. */
static double bytes_of(const SensorJob *job, int64_t passes, double copies, double pixel_values) {
    double values = (double)passes + pixel_values * job->width * job->height;
    FOR_EACH_TALLY (kind, tallies_of(job))
        values += (double)bins_of(job, kind) * tally_width(kind) *
                  (HISTORY_TALLIES >> kind & 1 ? (double)passes : copies);
    return values * sizeof(double);
}

/* The mean, m2 and the unfinished pass, and a value a pixel for the verdict. The history grows by doubling.
 */
double sensor_memory_bytes(const SensorJob *job, int64_t passes) {
    return sizeof(SensorResult) + bytes_of(job, 2 * passes, 3, GREY_POWERS + 1);
}

/* The mean, m2 and the standard error, then the vov and the coverage, which is a float. */
double sensor_file_bytes(const SensorJob *job, int64_t passes) {
    const double metadata_bytes = 1.5e4;
    return metadata_bytes + bytes_of(job, passes, 3, GREY_POWERS + 1.5);
}
