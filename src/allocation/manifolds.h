/* How many manifold samples a sensor should take. */
#ifndef KILN_ALLOCATION_MANIFOLDS_H
#define KILN_ALLOCATION_MANIFOLDS_H

#include "allocation/pilot.h"

/* The share of them to keep, from 1/32 to 1. `light_rate` is the light paths for each camera sample. */
double choose_manifold_rate(const Pilot *pilot, double light_rate);

#endif
