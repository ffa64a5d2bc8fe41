/* Image files, through OpenImageIO. */
#ifndef KILN_BASE_IMAGE_FILE_H
#define KILN_BASE_IMAGE_FILE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    int width, height, channel_count;
    const char *const *channel_names; /* for writing; NULL means R, G, B */
    float *values;                    /* channels side by side; row 0 is the top */
    bool from_integers;               /* after reading: the file held integers, now scaled to [0, 1] */
} ImageFile;

/* Gives three channels with the values as stored, not decoded. Grey is repeated and alpha is left out.
 * `place` is where the file was named. */
bool image_file_read(const char *path, Place place, Arena *arena, ImageFile *image, KilnError *error);

/* The extension chooses the format. EXR holds 32-bit floats without loss. PNG holds the values as they are
 * given, rounded to 8 bits within [0, 1]. A failure is KILN_RUN_FAILED. */
bool image_file_write(const char *path, const ImageFile *image, KilnError *error);

#endif
