/* Image files as textures and environment maps. */
#ifndef KILN_INPUT_PICTURE_H
#define KILN_INPUT_PICTURE_H

#include "scene/description.h"

/* How a file's integers stand for linear values: by the sRGB curve, or else by this power. Floats are always
 * linear. */
#define PICTURE_SRGB 0.0

/* `place` is where the file was named. NULL on failure. */
const Picture *picture_read(const char *path, double gamma, Place place, Arena *arena, KilnError *error);

#endif
