/* Scores light that lands anywhere in a sensor, in the fixed-point sums of base/splat_sums.h. */
#ifndef KILN_TRANSPORT_SPLAT_H
#define KILN_TRANSPORT_SPLAT_H

#include "transport/film.h"

KILN_FN void note_splat_overflow(const SplatTarget *target) {
#ifdef __CUDACC__
    target->sums[-1] = 1;
#else
    target->buffer->overflowed = true;
#endif
}

/* Rounds one lane's light to whole quanta, up or down so that the mean over `u` is exact. */
KILN_FN void round_to_quanta(const SplatTarget *target, const Spectrum *light, Floats u, uint32_t lane,
                             int64_t *quanta) {
    FOR_EACH_CHANNEL (c) {
        double rounded =
            floor((double)LANE(light->at[c], lane) * target->per_quantum + (double)LANE(u, lane));
        bool fits = fabs(rounded) < 0x1p63;
        if (!fits) note_splat_overflow(target);
        quanta[c] = fits ? (int64_t)rounded : 0;
    }
}

KILN_FN void add_quanta(const SplatTarget *target, TallyKind kind, int64_t bin, const int64_t *quanta) {
    int64_t first = target->start[kind] + bin * SPECTRUM_SAMPLES;
#ifdef __CUDACC__
    FOR_EACH_CHANNEL (c) {
        unsigned long long more = (unsigned long long)quanta[c],
                           before = atomicAdd(target->sums + first + c, more);
        if (((before ^ (before + more)) & (more ^ (before + more))) >> 63) note_splat_overflow(target);
    }
#else
    splat_buffer_add(target->buffer, first, quanta);
#endif
}

/* Adds `light` to the value that a pixel of the stored image has in this pass, before the image's scale. `u`
 * is uniform in [0, 1). The whole team must call this together. */
KILN_STAGE void film_splat(Film *film, Ints x, Ints y, Ints bounces, Spectrum light, Floats u, Mask active) {
    const Task *task = film->task;
    const SplatTarget *target = &task->splats;
    if (is_observed(task) || target->per_quantum == 0) return;
    Ints pixel = y * task->tile.width + x, row = min_int(bounces, splat_int(BOUNCE_ROWS - 1));
    active = film_admit(film, pixel, light, active);
    FOR_EACH_LANE (lane, active) {
        int64_t quanta[SPECTRUM_SAMPLES];
        round_to_quanta(target, &light, u, lane, quanta);
        add_quanta(target, TALLY_IMAGE, LANE(pixel, lane), quanta);
        add_quanta(target, TALLY_BOUNCES, LANE(row, lane), quanta);
    }
}

#endif
