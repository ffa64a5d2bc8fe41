/* The module behind base/image_file.h. */
#ifndef KILN_MODULES_IMAGES_H
#define KILN_MODULES_IMAGES_H

#include "base/image_file.h"

typedef struct {
    bool (*read)(const char *path, Place place, Arena *arena, ImageFile *image, KilnError *error);
    bool (*write)(const char *path, const ImageFile *image, KilnError *error);
} ImageModule;

#endif
