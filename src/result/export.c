#include "base/image_file.h"
#include "result/internal.h"
#include "result/statistics.h"

#include <errno.h>
#include <kiln/result.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

static double srgb_encoded(double value) {
    return value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static void fill_image(const Result *result, double gain, bool encode, const ImageFile *image) {
    for (size_t pixel = 0; pixel < pixel_count(result); pixel++) {
        float *out = image->values + pixel * (size_t)image->channel_count;
        for (size_t c = 0; c < 3; c++) {
            double mean = gain * result->image.mean[3 * pixel + c];
            out[c] = (float)(encode ? srgb_encoded(mean) : mean);
            if (image->channel_count > 3)
                out[3 + c] =
                    (float)(gain * standard_error_of(result->image.m2[3 * pixel + c], result->passes));
        }
    }
}

/* Needs no library, so every build can export. The sign of the scale gives the byte order; the bottom row is
 * first. */
static bool write_pfm(const char *path, const ImageFile *image, KilnError *error) {
    FILE *file = fopen(path, "wb");
    const char *scale = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "-1.0" : "1.0";
    bool ok = file && fprintf(file, "PF\n%d %d\n%s\n", image->width, image->height, scale) > 0;
    size_t row = 3 * (size_t)image->width;
    for (size_t y = (size_t)image->height; ok && y-- > 0;)
        ok = fwrite(image->values + y * row, sizeof(float), row, file) == row;
    if (file && fclose(file)) ok = false;
    return ok || fail(error, KILN_RUN_FAILED, "cannot write %s: %s", path, strerror(errno));
}

bool kiln_result_export(const KilnResult *result, const char *path, KilnExportOptions options,
                        KilnError *error) {
    static const char *const with_errors[] = {"R", "G", "B", "stderr.R", "stderr.G", "stderr.B"};
    const double most_stops = 126; /* the range of a float's exponent */
    bool exr = has_extension(path, ".exr"), png = has_extension(path, ".png"),
         pfm = has_extension(path, ".pfm");
    if (!exr && !png && !pfm)
        return refuse(error, (Place){path, 0}, "the name must end in .exr, .png or .pfm");
    if (!(fabs(options.exposure) <= most_stops))
        return fail(error, KILN_BAD_INPUT, "the exposure must be within %g stops of 0", most_stops);
    if (!result->passes)
        return fail(error, KILN_BAD_INPUT, "the result has no whole pass yet, so there is no image");

    Arena arena = {0};
    ImageFile image = {.width = result->job.width,
                       .height = result->job.height,
                       .channel_count = exr ? 6 : 3,
                       .channel_names = exr ? with_errors : NULL};
    image.values = arena_try(&arena, pixel_count(result), (size_t)image.channel_count * sizeof(float));
    if (!image.values) return out_of_memory(error);
    fill_image(result, exp2(options.exposure), png && !options.linear, &image);
    bool ok = pfm ? write_pfm(path, &image, error) : image_file_write(path, &image, error);
    arena_free(&arena);
    return ok;
}
