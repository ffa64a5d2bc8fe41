/* pbrt's spectra as linear sRGB. */
#ifndef KILN_INPUT_PBRT_COLOURS_H
#define KILN_INPUT_PBRT_COLOURS_H

#include "input/pbrt/parameters.h"

/* A property of matter: "rgb", or a "spectrum" that is level. */
Triple parameter_colour(Statement *statement, const char *name, double fallback);
/* Light: "rgb" as it stands, or a "blackbody" or "spectrum" at luminance 1, as pbrt scales them. */
Triple parameter_light(Statement *statement, const char *name, double fallback);
/* The colour that stands for a spectrum such as "metal-Cu-eta", or NULL. */
const Triple *metal_constant(const char *name);

#endif
