/* Scores a work item's samples in its tallies. */
#ifndef KILN_TRANSPORT_FILM_H
#define KILN_TRANSPORT_FILM_H

#include "base/path_record.h"
#include "base/team.h"
#include "transport/observe.h"

typedef struct {
    const Task *task;
    double *values;               /* the work result's */
    const double *sample_weights; /* for each pixel of the tile */
    int nonfinite, nonfinite_pixel;
    TraceOutcome outcome;       /* any but TRACE_FINISHED ends the work item */
    const volatile int *cancel; /* set from outside, to stop soon */
} Film;

KILN_FN void film_clear(Film *film) {
    double *values = film->values;
    int size = film->task->layout.size;
#ifdef __CUDACC__
    for (int i = team_places(); i < size; i += TEAM_SIZE) values[i] = 0;
#else
    memset(values, 0, (size_t)size * sizeof *values);
#endif
}

KILN_FN bool film_has(const Film *film, TallyKind kind) { return film->task->layout.tallies >> kind & 1; }

/* Adds `width` values, which are those of a sample of `pixel`, to one bin of a tally. */
KILN_FN void film_score(Film *film, TallyKind kind, Ints bin, const Floats *values, int width, Ints pixel,
                        Mask active) {
    team_add(film->values + film->task->layout.start[kind], width, bin, values, film->sample_weights, pixel,
             active);
}

KILN_FN void count_nonfinite_at(Film *film, Ints pixel, Mask broken) {
    if (!team_any(broken)) return;
    if (!film->nonfinite) film->nonfinite_pixel = team_first(pixel, broken);
    film->nonfinite += team_count(broken);
}

KILN_FN void film_count_nonfinite(Film *film, Ints tag, Mask broken) {
    count_nonfinite_at(film, tag_pixel(tag), broken);
}

/* The lanes that have light to score. Those whose light is not finite are counted instead. */
KILN_FN Mask film_admit(Film *film, Ints pixel, Spectrum light, Mask active) {
    Mask broken = and_not(active, is_finite(spectrum_sum(light)));
    count_nonfinite_at(film, pixel, broken);
    Mask lit = mask_if(false);
    FOR_EACH_CHANNEL (c) lit |= light.at[c] != 0.0f;
    return and_not(active, broken) & lit;
}

/* Adds to one value of a path's record, in the row of its vertex number `bounces`. In training, each pixel
 * has one sample. */
KILN_STAGE void film_record(Film *film, Ints pixel, Ints bounces, int column, Floats value, Mask active) {
    Ints bin = pixel * (int32_t)RECORD_VALUES + (bounces - 1) * (int32_t)RECORD_ROW + column;
    film_score(film, TALLY_PATH_RECORDS, bin, &value, 1, pixel,
               active & (bounces > 0) & (bounces <= (int32_t)RECORDED_VERTICES));
}

KILN_LOOP_STAGE void film_add(Film *film, Ints tag, Ints bounces, Spectrum light, Mask active) {
    if (is_observed(film->task)) {
        observe_added(film->task, tag, light, active);
        return;
    }
    Ints pixel = tag_pixel(tag);
    active = film_admit(film, pixel, light, active);
    if (!team_any(active)) return;
    light = spectrum_scale(light, tag_share(tag));
    if (film->task->pilot_block) {
        Floats sum = spectrum_sum(light);
        film_score(film, TALLY_PILOT_RADIANCE, pixel, &sum, 1, pixel, active);
        if (film_has(film, TALLY_PATH_RECORDS))
            film_record(film, pixel, min_int(bounces, splat_int(RECORDED_VERTICES)), RECORD_LIGHT, sum,
                        active);
        return;
    }
    film_score(film, TALLY_IMAGE, pixel, light.at, SPECTRUM_SAMPLES, pixel, active);
    Ints row = min_int(bounces, splat_int(BOUNCE_ROWS - 1));
    film_score(film, TALLY_BOUNCES, row, light.at, SPECTRUM_SAMPLES, pixel, active);
}

KILN_FN void film_count(Film *film, TallyKind kind, Ints tag, Floats count, Mask active) {
    if (film->task->pilot_block) film_score(film, kind, tag_pixel(tag), &count, 1, tag_pixel(tag), active);
}

/* Cost is counted in steps, not seconds, so that every run makes the same plan. */
KILN_FN void film_count_steps(Film *film, Ints tag, Ints steps, Mask active) {
    film_count(film, TALLY_PILOT_STEPS, tag, to_floats(steps), active);
}

KILN_FN void film_count_path(Film *film, TallyKind kind, Ints tag, Mask active) {
    film_count(film, kind, tag, splat(1), active);
}

#endif
