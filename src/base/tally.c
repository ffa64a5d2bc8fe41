#include "base/tally.h"

#include "base/light_pilot.h"
#include "base/path_record.h"

static const TallyType TYPES[TALLY_KINDS] = {
    [TALLY_IMAGE] = {{0}, BINS_PIXELS, COMPONENTS_CHANNELS},
    [TALLY_ALBEDO] = {{"albedo", "albedo of the first surface", "1"}, BINS_PIXELS, COMPONENTS_CHANNELS},
    [TALLY_NORMAL] = {{"normal", "normal of the first surface", "1"}, BINS_PIXELS, COMPONENTS_XYZ},
    [TALLY_DEPTH] = {{"depth", "distance to the first surface", "m"}, BINS_PIXELS, COMPONENTS_NONE},
    [TALLY_PILOT_RADIANCE] = {{"radiance", "sum over channels", NULL}, BINS_PIXELS, COMPONENTS_NONE},
    [TALLY_PILOT_COLLIDED] = {{"collided", "see allocation/pilot.h", "1"}, BINS_PIXELS, COMPONENTS_NONE},
    [TALLY_PILOT_REBOUNDED] = {{"rebounded", "see allocation/pilot.h", "1"}, BINS_PIXELS, COMPONENTS_NONE},
    [TALLY_PILOT_ENTERED] = {{"entered", "see allocation/pilot.h", "1"}, BINS_PIXELS, COMPONENTS_NONE},
    [TALLY_PILOT_STEPS] = {{"steps", "cost of a path", "1"}, BINS_PIXELS, COMPONENTS_NONE},
    [TALLY_PILOT_MANIFOLD_STEPS] = {{"manifold_steps", "see allocation/pilot.h", "1"},
                                    BINS_PIXELS,
                                    COMPONENTS_NONE},
    [TALLY_PILOT_MANIFOLD_SQUARES] = {{"manifold_squares", "see allocation/pilot.h", NULL},
                                      BINS_PIXELS,
                                      COMPONENTS_NONE},
    [TALLY_PILOT_LIGHT] = {{"light", "what light paths bring", NULL}, BINS_LIGHT_PILOT, COMPONENTS_NONE},
    [TALLY_PATH_RECORDS] = {{"records", "see path_record.h", NULL}, BINS_PIXELS, COMPONENTS_RECORD},
    [TALLY_BOUNCES] = {{"bounces", "mean up to each bounce", NULL}, BINS_BOUNCES, COMPONENTS_CHANNELS},
    [TALLY_MEAN] = {{"mean", "mean over x and y in each pass", NULL}, BINS_WHOLE_IMAGE, COMPONENTS_CHANNELS},
    [TALLY_PROBES] = {{"probes", "mean over a probe", NULL}, BINS_PROBES, COMPONENTS_CHANNELS},
};

const TallyType *tally_type(TallyKind kind) { return &TYPES[kind]; }

int tally_width(TallyKind kind) {
    const int widths[] = {[COMPONENTS_CHANNELS] = SPECTRUM_SAMPLES,
                          [COMPONENTS_XYZ] = 3,
                          [COMPONENTS_RECORD] = RECORD_VALUES,
                          [COMPONENTS_NONE] = 1};
    return widths[TYPES[kind].components];
}

size_t tally_bins(TallyKind kind, size_t pixels, size_t probes) {
    const size_t counts[] = {[BINS_PIXELS] = pixels,
                             [BINS_BOUNCES] = BOUNCE_ROWS,
                             [BINS_WHOLE_IMAGE] = 1,
                             [BINS_PROBES] = probes,
                             [BINS_LIGHT_PILOT] = LIGHT_PILOT_BLOCKS * LIGHT_PILOT_VALUES};
    return counts[TYPES[kind].bins];
}

void tally_add(double *restrict sums, const double *restrict values, size_t count) {
    for (size_t i = 0; i < count; i++) sums[i] += values[i];
}
