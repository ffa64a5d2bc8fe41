#ifndef KILN_SCENE_ROUNDING_H
#define KILN_SCENE_ROUNDING_H

#include "scene/build.h"

#include <stdio.h>

/* Names the first shape and the first volume whose picture single precision may get visibly wrong. */
void scene_warn_of_rounding(const Description *description, const BuiltScene *built, FILE *warnings);

#endif
