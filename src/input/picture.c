#include "input/picture.h"

#include "base/image_file.h"

enum { LEVELS = 1 << 16 }; /* every 8-bit and 16-bit value is one of these */

/* Lossy compression rings around a bright spot, by a share of the spot's brightness. */
static const double RINGING = 0.01;

static double linear_value(double encoded, double gamma) {
    if (gamma != PICTURE_SRGB) return pow(encoded, gamma);
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4); /* IEC 61966-2-1 */
}

static void decode(float *values, size_t count, double gamma) {
    Arena scratch = {0};
    float *linear = arena_take(&scratch, LEVELS, sizeof *linear);
    for (int level = 0; level < LEVELS; level++)
        linear[level] = (float)linear_value(level / (LEVELS - 1.0), gamma);
    for (size_t i = 0; i < count; i++)
        values[i] = linear[values[i] > 0 ? (int)(values[i] * (LEVELS - 1) + 0.5f) : 0];
    arena_free(&scratch);
}

/* Small negative values become zero. Returns the index of a value that cannot be light, or else `count`. */
static size_t clean(float *values, size_t count) {
    float highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) return i;
        if (values[i] > highest) highest = values[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (values[i] < -RINGING * highest) return i;
        if (values[i] < 0) values[i] = 0;
    }
    return count;
}

const Picture *picture_read(const char *path, double gamma, Place place, Arena *arena, KilnError *error) {
    ImageFile image;
    if (!image_file_read(path, place, arena, &image, error)) return NULL;
    size_t width = (size_t)image.width, count = 3 * width * (size_t)image.height;
    if (image.from_integers) decode(image.values, count, gamma);
    size_t bad = clean(image.values, count);
    if (bad < count) {
        refuse(error, place, "%s holds %g at column %zu, row %zu; values must be finite and not negative",
               path, image.values[bad], bad / 3 % width, bad / 3 / width);
        return NULL;
    }
    Picture *picture = arena_take(arena, 1, sizeof *picture);
    *picture = (Picture){image.width, image.height, image.values};
    return picture;
}
