/* Estimates how far each part of a volume is from the light that diffuses through it. */
#ifndef KILN_SCENE_MEDIA_DIMNESS_H
#define KILN_SCENE_MEDIA_DIMNESS_H

#include "scene/media/sketch.h"

typedef struct {
    Sketch sketch;         /* without its densities */
    const int32_t *values; /* in the tables; NULL where they would be too even to matter */
} Dimness;

/* `to_world` places the sketched volume. */
Dimness make_dimness(Sketch sketch, Affine to_world, const MediumSpec *medium, const ShadeDirections *lights,
                     Tables *tables);

/* `placement` takes the volume to transport's space. The caller must link the map's values. */
DimnessMap place_dimness(const Dimness *dimness, Affine placement);

#endif
