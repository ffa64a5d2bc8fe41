/* Decides, from a pilot run, how many samples each block gets, and how they are forced to collide and split.
 */
#ifndef KILN_ALLOCATION_PLAN_H
#define KILN_ALLOCATION_PLAN_H

#include "allocation/pilot.h"
#include "base/arena.h"
#include "base/techniques.h"
#include "transport/task.h"

/* `techniques` has TECHNIQUE_SPLITTING if the scene has thick volumes, in which paths are costly. */
BlockPlan *plan_blocks(const Pilot *pilot, int64_t spp, Techniques techniques, Arena *arena);

#endif
