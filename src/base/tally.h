/* A tally is a named array that a sensor estimates: a value for each component of each bin. Components are
 * the fastest axis. This lists the kinds; result/sensor.h holds their sums and moments. */
#ifndef KILN_BASE_TALLY_H
#define KILN_BASE_TALLY_H

#include "base/channels.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    /* Transport scores these. */
    TALLY_IMAGE,
    TALLY_ALBEDO,
    TALLY_NORMAL,
    TALLY_DEPTH,
    TALLY_PILOT_RADIANCE,
    TALLY_PILOT_COLLIDED,
    TALLY_PILOT_REBOUNDED,
    TALLY_PILOT_ENTERED,
    TALLY_PILOT_STEPS,
    TALLY_PILOT_MANIFOLD_STEPS,
    TALLY_PILOT_MANIFOLD_SQUARES,
    TALLY_PILOT_LIGHT,
    TALLY_PATH_RECORDS,
    TALLY_BOUNCES, /* the last of them, so that a work result can leave off its empty rows */
    /* These are means over pixels of a pass's image. */
    TALLY_MEAN,
    TALLY_PROBES,
    TALLY_KINDS,
    SCORED_TALLIES = TALLY_MEAN
} TallyKind;

/* Bit k stands for the kind k. */
typedef uint32_t TallySet;
enum {
    CAMERA_TALLIES = 1 << TALLY_IMAGE | 1 << TALLY_BOUNCES | 1 << TALLY_MEAN | 1 << TALLY_PROBES,
    SPLAT_TALLIES = 1 << TALLY_IMAGE | 1 << TALLY_BOUNCES, /* light paths add to these: see splat_sums.h */
    LAYER_TALLIES = 1 << TALLY_ALBEDO | 1 << TALLY_NORMAL | 1 << TALLY_DEPTH,
    PILOT_TALLIES = 1 << TALLY_PILOT_RADIANCE | 1 << TALLY_PILOT_COLLIDED | 1 << TALLY_PILOT_REBOUNDED |
                    1 << TALLY_PILOT_ENTERED | 1 << TALLY_PILOT_STEPS | 1 << TALLY_PILOT_MANIFOLD_STEPS |
                    1 << TALLY_PILOT_MANIFOLD_SQUARES
};

#define FOR_EACH_TALLY(kind, set)                                                                            \
    for (TallyKind kind = (TallyKind)0; kind < TALLY_KINDS; kind = (TallyKind)(kind + 1))                    \
        if ((set) >> kind & 1)

typedef enum { BINS_PIXELS, BINS_BOUNCES, BINS_WHOLE_IMAGE, BINS_PROBES, BINS_LIGHT_PILOT } Bins;
typedef enum { COMPONENTS_CHANNELS, COMPONENTS_XYZ, COMPONENTS_RECORD, COMPONENTS_NONE } Components;
enum { BOUNCE_ROWS = 1025 }; /* the last holds 1024 bounces and more */

typedef struct {
    const char *name;
    const char *long_name, *units; /* as the CF conventions have them */
} Quantity;

typedef struct {
    Quantity quantity; /* what is NULL here follows from the sensor's type: see sensor_type.h */
    Bins bins;
    Components components;
} TallyType;

const TallyType *tally_type(TallyKind kind);
/* The values in one bin. */
int tally_width(TallyKind kind);
size_t tally_bins(TallyKind kind, size_t pixels, size_t probes);

/* sums += values. All sums of work results are made by this, in one fixed order. */
void tally_add(double *sums, const double *values, size_t count);

#endif
