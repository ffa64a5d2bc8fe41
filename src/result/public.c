/* The accessors of kiln/result.h. */
#include "result/file.h"
#include "result/statistics.h"

#include <kiln/result.h>
#include <math.h>
#include <string.h>

KilnResult *kiln_result_open(const char *path, KilnError *error) { return result_read(path, error); }

void kiln_result_close(KilnResult *result) { result_free(result); }

static KilnColour colour_of(const double *mean, const double *m2, int64_t passes) {
    KilnColour colour;
    for (int c = 0; c < 3; c++) {
        colour.mean[c] = passes ? mean[c] : NAN;
        colour.standard_error[c] = standard_error_of(m2[c], passes);
    }
    return colour;
}

KilnResultInfo kiln_result_info(const KilnResult *result) {
    return (KilnResultInfo){.width = result->job.width,
                            .height = result->job.height,
                            .passes = result->passes,
                            .spp_per_pass = result->job.spp_per_pass,
                            .complete = result->complete,
                            .image =
                                colour_of(result->image_mean.mean, result->image_mean.m2, result->passes),
                            .error = result_error(result),
                            .seconds = result_seconds(result),
                            .nonfinite = result->nonfinite.count,
                            .probe_count = result->job.probe_count};
}

KilnColour kiln_result_pixel(const KilnResult *result, int x, int y) {
    size_t first = 3 * ((size_t)y * (size_t)result->job.width + (size_t)x);
    return colour_of(result->image.mean + first, result->image.m2 + first, result->passes);
}

KilnProbe kiln_result_probe(const KilnResult *result, size_t index) {
    const ResultProbe *spec = &result->job.probes[index];
    const ColourMoments *moments = &result->probe_moments[index];
    KilnProbe probe = {.name = spec->name,
                       .value = colour_of(moments->mean, moments->m2, result->passes),
                       .has_expect = spec->has_expect,
                       .passed = result_probe(result, index).passed};
    memcpy(probe.expect, spec->expect, sizeof probe.expect);
    memcpy(probe.tolerance, spec->tolerance, sizeof probe.tolerance);
    return probe;
}
