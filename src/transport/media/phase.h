/* Phase functions: one or two Henyey-Greenstein lobes. A turn is given by its versine, 1 - cos(angle), where
 * the angle is 0 for light that goes straight on; g > 0 favours that. Sampling is exact, so pdf = value. */
#ifndef KILN_TRANSPORT_MEDIA_PHASE_H
#define KILN_TRANSPORT_MEDIA_PHASE_H

#include "base/vec3.h"

typedef struct {
    Floats g1, g2, weight; /* of the first lobe */
} Phase;

KILN_FN Floats lobe_value(Floats g, Floats versine) {
    /* 1 + g^2 - 2 g cos, measured from the lobe's peak so that nothing cancels. */
    Floats from_peak = pick(g < 0.0f, positive_part(2.0f - versine), versine), strength = absolute(g);
    Floats base = square(1.0f - strength) + 2.0f * strength * from_peak;
    return (1.0f - g) * (1.0f + g) * (0.25f / PI) / (base * square_root(base));
}

KILN_FN Floats lobe_sample(Floats g, Floats u) {
    Floats rest = 1.0f + g - g * u;
    return minimum(2.0f * u * rest * square((1.0f - g) / (rest - g * u)), splat(2));
}

KILN_FN Floats phase_value(const Phase *phase, Floats versine) {
    Floats first = lobe_value(phase->g1, versine);
    if (!any(phase->weight < 1.0f)) return first;
    return phase->weight * first + (1.0f - phase->weight) * lobe_value(phase->g2, versine);
}

/* A turn's versine. One number picks the lobe, and is then stretched back to [0, 1). */
KILN_FN Floats phase_sample(const Phase *phase, Floats u) {
    if (!any(phase->weight < 1.0f)) return lobe_sample(phase->g1, u);
    Mask first = u < phase->weight;
    Floats stretched = pick(first, u, u - phase->weight) / pick(first, phase->weight, 1.0f - phase->weight);
    return lobe_sample(pick(first, phase->g1, phase->g2), stretched);
}

/* `direction`, turned by `versine` toward the side that `around`, in turns, names. */
KILN_FN Vec3 turn(Vec3 direction, Floats versine, Floats around) {
    Frame frame = frame_around(direction);
    Vec3 turned = from_frame(&frame, polar_direction(versine, around));
    return scale(turned, 1.5f - 0.5f * dot(turned, turned)); /* rounding must not add up along a path */
}

#endif
