/* Everything that a result file holds, in memory. docs/result-format.md describes the file. */
#ifndef KILN_RESULT_RESULT_H
#define KILN_RESULT_RESULT_H

#include "base/arena.h"
#include "base/error.h"
#include "base/key_value.h"
#include "base/notes.h"
#include "result/sensor.h"

/* What was asked for. */
typedef struct {
    const char *text;         /* overrides applied */
    const SensorJob *sensors; /* at least one; the main camera, if there is one, comes first */
    size_t sensor_count;
    int64_t spp_per_pass;
    uint64_t seed;      /* new passes have this seed */
    int64_t first_pass; /* and the numbers from this one up that the result does not hold yet */
    bool keep_passes;   /* of the main camera */
    bool omit_point_caustics;
    const KeyValue *fingerprint; /* the same for jobs of the same scene */
    const KeyValue *inputs;      /* each input file's name and hash */
    size_t fingerprint_size, input_count;
    int64_t suite_probes; /* the probes that share one false-alarm rate, if more than this job's; else 0 */
} ResultJob;

/* The latest run that added to the result. */
typedef struct {
    const char *device;    /* "avx2", or the GPU's name */
    const char *slurm_job; /* "" outside SLURM */
    int ranks, threads;
    const char *integrator;
    const char *techniques,
        *techniques_off;  /* the names of those in use, and of those that the job forbids */
    double setup_seconds; /* to load and build the scene, with the pilot run */
    double wall_seconds;
    double cpu_seconds; /* of all ranks */
} Provenance;

typedef struct {
    uint64_t seed;
    int64_t index, samples;
    double seconds;
    uint64_t image_hash; /* with keep_passes */
} PassRecord;

/* The first `items` work items of a pass, in the order of base/work.h. Their sums are
 * in the sensors' tallies. */
typedef struct {
    int64_t items;
    PassRecord record;
} UnfinishedPass;

/* A pixel in one work item. */
typedef struct {
    int64_t sensor, x, y, pass;
    int64_t slice; /* ANY_SLICE if an older file does not say; the seed is then unknown too */
    uint64_t seed;
} SamplePlace;

enum { ANY_SLICE = -1, LIGHT_PATH_SLICE = -2 /* it was a light item */ };

typedef struct {
    char text[512];
} PlaceText;

typedef struct {
    int64_t count;
    SamplePlace first;
} NonFinite;

typedef enum { NOT_ENDED, ENDED_ON_TARGET, ENDED_AT_CEILING, ENDED_BLACK, ENDED_UNTRUSTED } Ending;

typedef struct KilnResult {
    Arena arena; /* holds the job and all strings */
    ResultJob job;
    int64_t expecting_probes; /* those of the job that have an `expect` */
    Tiling tiling; /* its light paths are those of the run, or of the unfinished pass that was read */
    Provenance provenance;
    const char *version;     /* of the kiln that last added to it */
    const char *revision;    /* of its sources; "" if an older file does not say */
    const char *corrections; /* a line for each fix that has changed this job's answer */
    const char *inputs;      /* a line for each; the job's list is not kept */
    const char *history;     /* a line for each run and merge */
    bool mixed_devices;      /* so a single run would not give the same bits */
    bool complete;           /* the reduction sets this */
    Ending ending;           /* and why; it is not stored */

    int64_t passes, pass_capacity;
    PassRecord *records;   /* [passes] */
    SensorResult *sensors; /* [job.sensor_count] */
    UnfinishedPass unfinished;
    NonFinite nonfinite;
    int pass_images;          /* the descriptor of the file that collects them, or -1: see pass_images.h */
    bool images_inside;       /* the file that this was read from holds them itself */
    const char *spare_images; /* the collecting file, while it only repeats those */
} Result;

#define FOR_EACH_SENSOR(sensor, result)                                                                      \
    for (SensorResult *sensor = (result)->sensors; sensor < (result)->sensors + (result)->job.sensor_count;  \
         sensor++)

/* How the job's passes are cut into work items. */
Tiling result_tiling(const ResultJob *job, Arena *arena);

/* With no passes. The job is copied. */
Result *result_create(const ResultJob *job, KilnError *error);
void result_free(Result *result);

/* Prepares a result that was read from `path` to go on under `job`, whose text, seed, first pass, targets and
 * expectations it takes. Refuses a job with another scene, sensor, spp_per_pass, keep_passes or probe
 * rectangles, naming what changed. */
bool result_continue(Result *result, const char *path, const ResultJob *job, KilnError *error);
/* Records the fixes that have changed the job's answer. Refuses a result that has samples from before one. */
bool result_take_corrections(Result *result, const char *path, const Lines *corrections, KilnError *error);
/* Whether its latest run was on this device, by this revision of kiln. */
bool result_ran_on(const Result *result, const char *device);
/* Call once for each run that traces. Sets `mixed_devices` if earlier samples came from another device or
 * revision. */
void result_note_run(Result *result, Provenance provenance);

/* "pixel (3, 4) in pass 7 (seed 0, tile 0, slice 2)" */
PlaceText result_describe_place(const Result *result, SamplePlace place);

/* For kiln estimate: the writing rank's peak for the result, and the final file's size. */
double result_memory_bytes(const ResultJob *job, int64_t passes);
double result_file_bytes(const ResultJob *job, int64_t passes);
/* What an unfinished pass adds to a checkpoint. */
double result_unfinished_bytes(const Result *result);

/* The rest is for the files of this folder. */

bool out_of_memory(KilnError *error);

/* Copies the job into the result, which has the same sensors and probe count. */
void result_set_job(Result *result, const ResultJob *job);
void result_add_history(Result *result, const char *line);
/* Makes room for the records and history of this many passes. */
bool result_reserve(Result *result, int64_t passes, KilnError *error);
/* Counts the pass whose record and history were stored just after the last. */
void result_count_pass(Result *result);
void result_drop_unfinished(Result *result);
/* Takes the light paths and quantum of a grid for each sensor. */
void result_set_light_paths(Result *result, const SensorGrid *grids);

/* Adds the whole passes of a result of the same job. */
bool result_join(Result *result, const Result *other, KilnError *error);

#endif
