/* Where each part of a sensor lies in the file: under /sensors/NAME or, for the main camera, where format 1
 * has it. The reader and the writer both walk these lists. */
#ifndef KILN_RESULT_SENSOR_LAYOUT_H
#define KILN_RESULT_SENSOR_LAYOUT_H

#include "result/exchange.h"
#include "result/sensor.h"

/* A dimension scale, which counts up from `first`. */
typedef struct {
    const char *path, *long_name;
    int64_t first;
    hsize_t count;
} Scale;

enum { MOST_SCALES = 6 };
/* Returns their number. The main camera's /pass is not listed, since it belongs to the whole result. */
int sensor_scales(Arena *arena, const SensorResult *sensor, Scale scales[MOST_SCALES]);

/* The group that has the sensor's attributes. */
const char *sensor_group(Arena *arena, const SensorJob *job);
/* The tally's name and `suffix`, such as "_stderr". */
H5Array tally_array(Arena *arena, const SensorJob *job, TallyKind kind, const char *suffix);
H5Array vov_array(Arena *arena, const SensorJob *job);
H5Array coverage_array(Arena *arena, const SensorJob *job);
H5Array pass_means_array(Arena *arena, const SensorJob *job, int64_t passes);
H5Array pass_errors_array(Arena *arena, const SensorJob *job, int64_t passes);

const char *probe_group(Arena *arena, const ResultProbe *probe);
H5Array probe_colour_array(Arena *arena, const ResultProbe *probe, const char *name, bool named_axes);
H5Array probe_passed_array(Arena *arena, const ResultProbe *probe);
/* Attaching a scale takes time in proportion to the datasets that already have it. */
static inline bool probes_have_axes(const SensorJob *job) { return job->probe_count <= 100; }

/* All but the name and the probes. */
void exchange_sensor_job(Exchange *io, SensorJob *job);
void exchange_probe(Exchange *io, ResultProbe *probe, bool named_axes);
void exchange_history(Exchange *io, SensorResult *sensor, int64_t passes);
void exchange_moments(Exchange *io, SensorResult *sensor);
void exchange_audit(Exchange *io, SensorResult *sensor);
void exchange_unfinished_sums(Exchange *io, SensorResult *sensor, TallySet kinds, bool in_quanta);

#endif
