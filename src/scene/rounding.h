#ifndef KILN_SCENE_ROUNDING_H
#define KILN_SCENE_ROUNDING_H

#include "scene/build.h"

#include <stdio.h>

/* The least extinction of an interior so dense that a surface's margin matters to it; FAR if none is. */
float least_dense_extinction(const Description *description, const Scene *scene);

/* Refuses an interior so dense that its picture is sure to be wrong. */
bool check_interiors(const Description *description, const BuiltScene *built, KilnError *error);

/* Names the first shape and the first volume whose picture single precision may get visibly wrong. */
void scene_warn_of_rounding(const Description *description, const BuiltScene *built, FILE *warnings);

#endif
