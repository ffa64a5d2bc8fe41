/* The variance-reduction techniques, each of which a job can switch off. None changes the mean.
 * transport/variance/ has a file for each, but for the sample allocation of allocation/samples.c and the two
 * of transport/light_paths/. docs/method.md has the equations. */
#ifndef KILN_BASE_TECHNIQUES_H
#define KILN_BASE_TECHNIQUES_H

#include "base/arena.h"

#include <stdint.h>

/* A set of the flags below. */
typedef uint32_t Techniques;

enum {
    TECHNIQUE_STRATIFICATION = 1 << 0,
    TECHNIQUE_SUN_SUBPATHS = 1 << 1,
    TECHNIQUE_LIGHT_DEPTH_CACHE = 1 << 2,
    TECHNIQUE_SHADOW_ROULETTE = 1 << 3,
    TECHNIQUE_SPLITTING = 1 << 4,
    TECHNIQUE_EQUIANGULAR = 1 << 5,
    TECHNIQUE_WINDOW_SAMPLING = 1 << 6,
    TECHNIQUE_SAMPLE_ALLOCATION = 1 << 7,
    TECHNIQUE_FIRST_COLLISION_SPLITTING = 1 << 8,
    TECHNIQUE_MANIFOLD_SAMPLING = 1 << 9,
    TECHNIQUE_DIRECT_BEAM = 1 << 10,
    TECHNIQUE_LIGHT_PATHS = 1 << 11,
    TECHNIQUE_FORCED_COLLISIONS = 1 << 12,
    TECHNIQUE_PHOTON_GATHERING = 1 << 13,
    TECHNIQUE_PATH_GUIDING = 1 << 14,
    TECHNIQUE_COUNT = 15,
    LIGHT_PATH_TECHNIQUES = TECHNIQUE_LIGHT_PATHS | TECHNIQUE_PHOTON_GATHERING,
    ADAPTIVE_TECHNIQUES =
        TECHNIQUE_SAMPLE_ALLOCATION | TECHNIQUE_FIRST_COLLISION_SPLITTING | TECHNIQUE_FORCED_COLLISIONS,
    PILOT_TECHNIQUES = ADAPTIVE_TECHNIQUES | LIGHT_PATH_TECHNIQUES | TECHNIQUE_PATH_GUIDING
};

/* The key in `sampling.techniques` of the flag 1 << index. */
const char *technique_name(int index);
/* The set's names, with ", " between them. */
const char *technique_names(Techniques set, Arena *arena);

#endif
