/* Reads the curves from which rough materials give back the light that one event on a facet leaves out. */
#ifndef KILN_TRANSPORT_MATERIALS_LOSS_CURVE_H
#define KILN_TRANSPORT_MATERIALS_LOSS_CURVE_H

#include "transport/materials/bsdf.h"

#define CURVE_FIELD(bsdf, field, curve, active) GATHER_FIELD((bsdf)->tables->curves, field, curve, active)

KILN_FN Floats soft_sign(Floats x, Floats width) { return x / (absolute(x) + width); }

/* A cosine's place along a curve, from 0 to 1. The loss changes over a range of about alpha at the horizon
 * and at the critical angle, so a third of the steps crowd around each. */
KILN_FN Floats curve_position(Floats cosine, Floats alpha, Floats eta) {
    Floats critical = safe_root(1.0f - square(eta)), below = soft_sign(critical, alpha);
    Floats around_critical =
        (below + soft_sign(cosine - critical, alpha)) / (below + soft_sign(1.0f - critical, alpha));
    return (safe_root(cosine) + (1.0f + alpha) * soft_sign(cosine, alpha) + around_critical) * (1.0f / 3);
}

/* 0 in idle lanes. `eta` is the curve's own. */
KILN_FN Floats curve_loss(const LossCurve *curves, Ints curve, Floats cosine, Floats alpha, Floats eta,
                          Mask active) {
    if (!any(active)) return splat(0);
    Floats steps = clamp(curve_position(cosine, alpha, eta), 0, 1) * (float)CURVE_STEPS, before, after;
    Ints step = to_ints(steps), index = curve * (int32_t)(sizeof *curves / 4) + step;
    gather_pair(curves->loss, pick_int(active, index, splat_int(0)), &before, &after);
    return zero_unless(active, lerp(before, after, steps - to_floats(step)));
}

/* The loss on the side of `out`. */
KILN_FN Floats near_loss(const Bsdf *bsdf, Floats cosine, Mask active) {
    return curve_loss(bsdf->tables->curves, bsdf->curve, cosine, bsdf->alpha.x, bsdf->eta, active);
}

/* Returned light goes as loss x cosine, and the loss roughly as 1 / (cosine^2 + alpha^2). Sampling by the
 * cosine alone would give rare weights of 100 and more at small alpha. */
KILN_FN Floats rebound_pdf(Floats alpha, Vec3 in) {
    Floats width = square(minimum(alpha, splat(1)));
    return absolute(in.z) / (PI * (square(in.z) + width) * logarithm(1.0f + 1.0f / width));
}

KILN_FN Vec3 rebound_direction(Floats alpha, Vec2 u) {
    Floats width = square(minimum(alpha, splat(1)));
    Floats height = width * (exponential((1.0f - u.x) * logarithm(1.0f + 1.0f / width)) - 1.0f);
    Floats sine, cosine, radius = safe_root(1.0f - height);
    sine_cosine(u.y, &sine, &cosine);
    return vec3(radius * cosine, radius * sine, square_root(clamp(height, 0, 1)));
}

KILN_FN Mask has_curve(const Bsdf *bsdf, Mask active) { return active & (bsdf->curve != NO_CURVE); }

/* Of the material's curves, the one for its present relative index. */
KILN_FN Ints nearest_curve(const Bsdf *bsdf, Mask active) {
    Ints curve = MATERIAL_INT_FIELD(bsdf, first_curve, active);
    Ints end = curve + MATERIAL_INT_FIELD(bsdf, curve_count, active);
    Ints nearest = pick_int(curve < end, curve, splat_int(NO_CURVE));
    Floats least = splat(FAR);
    for (Mask looking = curve + 1 < end; any(looking); curve += 1, looking &= curve < end) {
        Floats gap = absolute(CURVE_FIELD(bsdf, eta, curve, looking) - bsdf->eta);
        Mask nearer = looking & (gap < least);
        nearest = pick_int(nearer, curve, nearest);
        least = pick(nearer, gap, least);
    }
    return nearest;
}

#endif
