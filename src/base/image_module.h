/* The module behind base/image_file.h. */
#ifndef KILN_BASE_IMAGE_MODULE_H
#define KILN_BASE_IMAGE_MODULE_H

#include "base/image_file.h"

typedef struct {
    bool (*read)(const char *path, Place place, Arena *arena, ImageFile *image, KilnError *error);
    bool (*write)(const char *path, const ImageFile *image, KilnError *error);
} ImageModule;

#endif
