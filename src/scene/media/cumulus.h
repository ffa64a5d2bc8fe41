/* The procedural cloud. */
#ifndef KILN_SCENE_MEDIA_CUMULUS_H
#define KILN_SCENE_MEDIA_CUMULUS_H

#include "scene/voxels.h"

/* Densities from 0 to 1, with y up, zero on every face of the grid. The seed alone decides them. */
const Voxels *bake_cumulus(uint64_t seed, int threads, Arena *arena, KilnError *error);

#endif
