/* Estimates how far each part of a volume is from the light that diffuses through it. */
#ifndef KILN_SCENE_MEDIA_DIMNESS_H
#define KILN_SCENE_MEDIA_DIMNESS_H

#include "scene/media/sketch.h"

/* `to_world` places the volume's space, and the map reads positions in that space. It has no values where it
 * would be too even to matter. NULL after a failure. */
const DimnessMap *make_dimness(const Sketch *sketch, Affine to_world, const MediumSpec *medium,
                               const ShadeDirections *lights, Tables *tables, KilnError *error);

#endif
