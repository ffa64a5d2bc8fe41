/* The vertices that the guiding map is learned from. */
#ifndef KILN_ALLOCATION_GUIDING_SAMPLES_H
#define KILN_ALLOCATION_GUIDING_SAMPLES_H

#include "base/arena.h"
#include "base/vec3.h"

/* Light is what the pixel got, over that pixel's mean. */
typedef struct {
    Vec3 position, direction;
    float throughput, pdf; /* as in base/path_record.h */
    float onward;          /* the light that came by way of `direction` */
    float sampled;         /* that of its shadow rays */
    float total;           /* that of the whole path */
    float count;           /* of the paths that this one stands for */
    int32_t side, path;
} GuidingSample;

enum { MOST_GUIDING_SAMPLES = 1 << 18 };

/* Start from {0}. A path's vertices lie together, in their order. */
typedef struct {
    GuidingSample *items;
    size_t count;
    int32_t paths; /* kept or not */
    double owed;
} GuidingSamples;

bool has_room_for_a_path(const GuidingSamples *samples);

/* Keeps every bright path and a share of the others, while there is room. `brightness` is the mean of the
 * path's pixel. */
void add_path_record(GuidingSamples *samples, const double *record, double brightness, Arena *arena);

#endif
