/* Sample allocation: a pixel's samples are in proportion to sqrt(variance / cost), as in Neyman's allocation.
 */
#ifndef KILN_ALLOCATION_SAMPLES_H
#define KILN_ALLOCATION_SAMPLES_H

#include "allocation/pilot.h"
#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum { LONG_PATH = 30 }; /* steps */

/* Each block's sampling rate: its samples as a multiple of `spp`. Their mean is close to 1. Blocks that are
 * `spared` get at least 1; it may be NULL. */
float *allocate_samples(const Pilot *pilot, int64_t spp, const bool *spared, Arena *arena);

#endif
