#include "result/result.h"

#include "base/revision.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool out_of_memory(KilnError *error) {
    return fail(error, KILN_RUN_FAILED, "not enough memory for the result");
}

static const char *copy_text(Arena *arena, const char *text) {
    return arena_print(arena, "%s", text ? text : "");
}

static const char *list_inputs(Arena *arena, const ResultJob *job) {
    size_t size = 1;
    for (size_t i = 0; i < job->input_count; i++)
        size += strlen(job->inputs[i].key) + strlen(job->inputs[i].value) + strlen("  \n");
    char *text = arena_take(arena, size, 1);
    for (size_t i = 0, used = 0; i < job->input_count; i++)
        used +=
            (size_t)snprintf(text + used, size - used, "%s  %s\n", job->inputs[i].value, job->inputs[i].key);
    return text;
}

static SensorJob copy_sensor(Arena *arena, SensorJob sensor) {
    ResultProbe *probes = arena_take(arena, sensor.probe_count, sizeof *probes);
    for (size_t i = 0; i < sensor.probe_count; i++) {
        probes[i] = sensor.probes[i];
        probes[i].name = copy_text(arena, probes[i].name);
    }
    sensor.name = copy_text(arena, sensor.name);
    sensor.probes = probes;
    return sensor;
}

void result_set_job(Result *result, const ResultJob *job) {
    Arena *arena = &result->arena;
    SensorJob *sensors = arena_take(arena, job->sensor_count, sizeof *sensors);
    for (size_t i = 0; i < job->sensor_count; i++)
        result->sensors[i].job = sensors[i] = copy_sensor(arena, job->sensors[i]);
    result->expecting_probes = 0;
    for (size_t i = 0; i < sensors->probe_count; i++)
        result->expecting_probes += sensors->probes[i].has_expect;
    KeyValue *fingerprint = arena_take(arena, job->fingerprint_size, sizeof *fingerprint);
    for (size_t i = 0; i < job->fingerprint_size; i++)
        fingerprint[i] = (KeyValue){copy_text(arena, job->fingerprint[i].key),
                                    copy_text(arena, job->fingerprint[i].value)};
    result->inputs = list_inputs(arena, job);
    result->job = *job;
    result->job.text = copy_text(arena, job->text);
    result->job.sensors = sensors;
    result->job.fingerprint = fingerprint;
    result->job.inputs = NULL;
    result->job.input_count = 0;
}

Tiling result_tiling(const ResultJob *job, Arena *arena) {
    SensorGrid *grids = arena_take(arena, job->sensor_count, sizeof *grids);
    for (size_t i = 0; i < job->sensor_count; i++) {
        const SensorJob *sensor = &job->sensors[i];
        grids[i] =
            (SensorGrid){.width = sensor->width, .height = sensor->height, .tallies = tallies_of(sensor)};
    }
    return tiling_of(grids, job->sensor_count, job->spp_per_pass);
}

static bool create_sensors(Result *result, const ResultJob *job) {
    result->sensors = arena_try(&result->arena, job->sensor_count, sizeof *result->sensors);
    if (!result->sensors) return false;
    result_set_job(result, job);
    FOR_EACH_SENSOR (sensor, result)
        if (!sensor_create(sensor, &result->arena)) return false;
    result->tiling = result_tiling(&result->job, &result->arena);
    return true;
}

Result *result_create(const ResultJob *job, KilnError *error) {
    Result *result = calloc(1, sizeof *result);
    if (result) {
        result->provenance = (Provenance){
            .device = "", .slurm_job = "", .integrator = "", .techniques = "", .techniques_off = ""};
        result->version = KILN_VERSION;
        result->revision = kiln_revision;
        result->history = result->corrections = "";
        result->pass_images = -1;
        if (create_sensors(result, job) && result_reserve(result, 1, error)) return result;
    }
    result_free(result);
    fail(error, KILN_RUN_FAILED, "not enough memory for a result of %.3g GB",
         1e-9 * result_memory_bytes(job, 1));
    return NULL;
}

void result_drop_unfinished(Result *result) {
    FOR_EACH_SENSOR (sensor, result) sensor_drop_unfinished(sensor);
    result->unfinished = (UnfinishedPass){0};
}

void result_set_light_paths(Result *result, const SensorGrid *grids) {
    size_t count = result->job.sensor_count;
    SensorGrid *own =
        memcpy(arena_take(&result->arena, count, sizeof *own), result->tiling.sensors, count * sizeof *own);
    for (size_t i = 0; i < count; i++)
        own[i].light_paths = grids[i].light_paths, own[i].quantum = grids[i].quantum;
    result->tiling = tiling_of(own, count, result->job.spp_per_pass);
}

void result_free(Result *result) {
    if (!result) return;
    if (result->spare_images && result->complete) unlink(result->spare_images);
    if (result->pass_images >= 0) close(result->pass_images);
    free(result->records);
    for (size_t i = 0; i < result->job.sensor_count; i++) sensor_free(&result->sensors[i]);
    arena_free(&result->arena);
    free(result);
}

bool result_reserve(Result *result, int64_t passes, KilnError *error) {
    if (passes <= result->pass_capacity) return true;
    size_t capacity = (size_t)(passes > 2 * result->pass_capacity ? passes : 2 * result->pass_capacity);
    PassRecord *records = reallocarray(result->records, capacity, sizeof *records);
    if (!records) return out_of_memory(error);
    result->records = records;
    FOR_EACH_SENSOR (sensor, result)
        if (!sensor_reserve(sensor, capacity)) return out_of_memory(error);
    result->pass_capacity = (int64_t)capacity;
    return true;
}

void result_count_pass(Result *result) {
    result->passes++;
    FOR_EACH_SENSOR (sensor, result) sensor_count_pass(sensor);
}

bool result_join(Result *result, const Result *other, KilnError *error) {
    if (!other->passes) return true;
    if (!result_reserve(result, result->passes + other->passes, error)) return false;
    memcpy(result->records + result->passes, other->records, (size_t)other->passes * sizeof(PassRecord));
    result->passes += other->passes;
    for (size_t i = 0; i < result->job.sensor_count; i++)
        sensor_join(&result->sensors[i], &other->sensors[i]);
    if (result->nonfinite.count)
        result->nonfinite.count += other->nonfinite.count;
    else
        result->nonfinite = other->nonfinite;
    return true;
}

void result_add_history(Result *result, const char *line) {
    char date[32];
    struct tm now;
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &now));
    result->history = arena_print(&result->arena, "%s%s kiln " KILN_VERSION " (%s) %s\n", result->history,
                                  date, kiln_revision, line);
}

bool result_ran_on(const Result *result, const char *device) {
    return !strcmp(result->provenance.device, device) && !strcmp(result->revision, kiln_revision);
}

void result_note_run(Result *result, Provenance provenance) {
    Arena *arena = &result->arena;
    if (!result_ran_on(result, provenance.device) && (result->passes || result->unfinished.items))
        result->mixed_devices = true;
    provenance.device = copy_text(arena, provenance.device);
    provenance.slurm_job = copy_text(arena, provenance.slurm_job);
    provenance.integrator = copy_text(arena, provenance.integrator);
    provenance.techniques = copy_text(arena, provenance.techniques);
    provenance.techniques_off = copy_text(arena, provenance.techniques_off);
    result->provenance = provenance;
    result->version = KILN_VERSION;
    result->revision = kiln_revision;
    result_add_history(result,
                       arena_print(arena, "ran from %" PRId64 " passes on %s, ranks %d, threads %d%s%s",
                                   result->passes, provenance.device, provenance.ranks, provenance.threads,
                                   *provenance.slurm_job ? ", SLURM job " : "", provenance.slurm_job));
}

double result_memory_bytes(const ResultJob *job, int64_t passes) {
    double bytes = 2 * (double)passes * sizeof(PassRecord); /* the records grow by doubling */
    for (size_t i = 0; i < job->sensor_count; i++) bytes += sensor_memory_bytes(&job->sensors[i], passes);
    return bytes;
}

double result_file_bytes(const ResultJob *job, int64_t passes) {
    const double metadata_bytes = 1e4;
    double pass_values =
        job->keep_passes ? (double)job->sensors->width * job->sensors->height * SPECTRUM_SAMPLES : 0;
    double bytes = metadata_bytes + (double)passes * (sizeof(PassRecord) + pass_values * sizeof(double));
    for (size_t i = 0; i < job->sensor_count; i++) bytes += sensor_file_bytes(&job->sensors[i], passes);
    return bytes;
}

double result_unfinished_bytes(const Result *result) {
    double values = 0;
    FOR_EACH_SENSOR (sensor, result)
        FOR_EACH_TALLY (kind, sensor->kinds) values += (double)moments_size(&sensor->tallies[kind].moments);
    return values * sizeof(double);
}
