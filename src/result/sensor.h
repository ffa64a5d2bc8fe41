/* One sensor's part of a result: its tallies, and what the verdict on them needs. */
#ifndef KILN_RESULT_SENSOR_H
#define KILN_RESULT_SENSOR_H

#include "base/audit.h"
#include "base/moments.h"
#include "base/sensor_type.h"
#include "base/work.h"

typedef struct {
    const char *name;
    int rect[4]; /* x0, y0, x1, y1 in the stored image */
    bool has_expect;
    double expect[SPECTRUM_SAMPLES], tolerance[SPECTRUM_SAMPLES];
    double max_stderr;   /* relative to `expect`: a larger error is too large to tell, and fails. 0: none */
    double target_error; /* relative; 0: none */
} ResultProbe;

/* What was asked of one sensor. */
typedef struct {
    const char *name; /* "" for the job's main camera */
    SensorType type;
    int width, height;   /* of the stored image */
    int origin[2];       /* its first column and row in the whole frame */
    int frame[2];        /* the whole frame's width and height; 0 if an older file does not say */
    TallySet layers;     /* some of LAYER_TALLIES */
    double target_error; /* of the image; 0: none */
    const ResultProbe *probes;
    size_t probe_count;
} SensorJob;

typedef struct {
    Moments moments; /* over the whole passes */
    /* The sums of the unfinished pass. Until its last light item they are quanta, as int64_t. Without light
     * paths, pixels are stale in tiles that have not begun. */
    double *pass;
    /* If all tiles add to the same bins: the sums of the tile that has only some of its slices. Else NULL. */
    double *tile;
    /* Of the tallies that are means over the image: [passes][bins][width]. The file holds these, and their
     * moments are worked out again from them. Else NULL. */
    double *history;
} Tally;

/* The passes' image means, summed over the channels, and each held to a fence. */
typedef struct {
    double sum, fence;
} Brightness;

typedef struct {
    SensorJob job;
    TallySet kinds;
    Tally tallies[TALLY_KINDS]; /* only those of `kinds` are in use */
    int64_t passes;             /* the same for all of a result's sensors */
    double *errors;             /* [passes]: of the image, after each pass */
    Brightness brightness;
    Audit audit;
    int64_t early_passes; /* of a release that had no manifold sampling or direct beam */
    bool correlated;      /* some pass had light paths, each of which may add to several pixels */
} SensorResult;

enum { HISTORY_TALLIES = 1 << TALLY_MEAN | 1 << TALLY_PROBES };

static inline bool is_main_camera(const SensorJob *job) { return !*job->name; }
static inline TallySet tallies_of(const SensorJob *job) { return CAMERA_TALLIES | job->layers; }
static inline size_t pixel_count(const SensorResult *sensor) {
    return (size_t)sensor->job.width * (size_t)sensor->job.height;
}
static inline const Moments *image_of(const SensorResult *sensor) {
    return &sensor->tallies[TALLY_IMAGE].moments;
}
static inline const Moments *mean_of(const SensorResult *sensor) {
    return &sensor->tallies[TALLY_MEAN].moments;
}
static inline Moments probe_of(const SensorResult *sensor, size_t probe) {
    return moments_part(&sensor->tallies[TALLY_PROBES].moments, probe, 1);
}
/* The values of one pass. */
static inline double *history_at(const Tally *tally, int64_t pass) {
    return tally->history + (size_t)pass * moments_size(&tally->moments);
}

/* Makes the tallies that sensor->job asks for. These two return false if there is not enough memory. */
bool sensor_create(SensorResult *sensor, Arena *arena);
/* Makes room for the history of so many passes. */
bool sensor_reserve(SensorResult *sensor, size_t passes);
void sensor_free(SensorResult *sensor);

/* Counts the pass whose history was stored just after the last. */
void sensor_count_pass(SensorResult *sensor);
/* Goes back to before the first sensor_count_pass. The history stays. */
void sensor_rewind(SensorResult *sensor);

/* Moves the sensor's part of some light items' sums into the unfinished pass. After the pass's last light
 * item the quanta become values, to which the tiles then add. */
void sensor_add_splats(SensorResult *sensor, const SensorGrid *grid, SplatSums *sums, bool first, bool last);
/* Adds the result of one or more slices of a tile to the unfinished pass. */
void sensor_add_work(SensorResult *sensor, const SensorGrid *grid, const WorkResult *work, Tile tile,
                     bool first_slice, bool last_slice);
/* Moves the unfinished pass, which has all its items, into the moments. */
void sensor_close_pass(SensorResult *sensor, int threads);
void sensor_drop_unfinished(SensorResult *sensor);
/* Adds the whole passes of the same sensor in another result. There must be room for them. */
void sensor_join(SensorResult *sensor, const SensorResult *other);

/* Takes in the pass that was counted last. */
void update_brightness(SensorResult *sensor);
/* A pixel that is darker than this has its error measured against this. */
double error_floor(const SensorResult *sensor);
/* Some pixels' part of the sum in the image's error, and the error from the whole sum. */
double relative_m2_sum(const SensorResult *sensor, Moments pixels);
double image_error(const SensorResult *sensor, double relative_m2);

/* For kiln estimate. */
double sensor_memory_bytes(const SensorJob *job, int64_t passes);
double sensor_file_bytes(const SensorJob *job, int64_t passes);

#endif
