/* How many light paths a sensor should get. */
#ifndef KILN_ALLOCATION_LIGHT_PATHS_H
#define KILN_ALLOCATION_LIGHT_PATHS_H

#include "allocation/pilot.h"
#include "base/light_pilot.h"

/* The tally of base/light_pilot.h, as a mean over the paths. */
typedef struct {
    double blocks[LIGHT_PILOT_BLOCKS][LIGHT_PILOT_VALUES];
} LightPilot;

typedef struct {
    double rate; /* light paths for each camera sample; 0 if they would not pay */
    double mean; /* about the image's, summed over the channels */
} LightRate;

/* `camera` was measured without light paths. A `wanted` rate above 0 is taken, if light paths can be. */
LightRate choose_light_rate(const Pilot *camera, const LightPilot *light, double wanted);

#endif
