/* What the pilot run's light paths measure, in each block of a coarse image. The values are sums over paths.
 */
#ifndef KILN_BASE_LIGHT_PILOT_H
#define KILN_BASE_LIGHT_PILOT_H

#include "base/lanes.h"

enum {
    LIGHT_PILOT_SIDE = 8,
    LIGHT_PILOT_BLOCKS = LIGHT_PILOT_SIDE * LIGHT_PILOT_SIDE,
    LIGHT_PILOT_RATES = 6
};

enum {
    LIGHT_PILOT_MEAN,   /* the block's part of the image's mean, summed over the channels */
    LIGHT_PILOT_ASTRAY, /* the same of paths that met media which a camera path would not */
    LIGHT_PILOT_STEPS,  /* the cost of all paths, in the first block */
    /* For each rate, the block's part of the second moment of one camera sample and its light paths. */
    LIGHT_PILOT_SQUARES,
    LIGHT_PILOT_VALUES = LIGHT_PILOT_SQUARES + LIGHT_PILOT_RATES
};

/* The numbers of light paths for each camera sample that are weighed: 0, and 1/4 to 4. */
KILN_FN float light_pilot_rate(int index) { return index ? (float)(1 << index) / 8 : 0; }

#endif
