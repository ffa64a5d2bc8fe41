/* A smooth boundary between two dielectrics. */
#ifndef KILN_TRANSPORT_MATERIALS_SMOOTH_GLASS_H
#define KILN_TRANSPORT_MATERIALS_SMOOTH_GLASS_H

#include "transport/materials/bsdf.h"
#include "transport/materials/fresnel.h"

KILN_FN Bounce smooth_glass_sample(const Bsdf *bsdf, Vec3 out, BounceNumbers u) {
    Split split = split_at(vec3(splat(0), splat(0), splat(1)), out, bsdf->eta);
    Mask reflects = u.lobe < split.reflectance;
    Bounce bounce = smooth_bounce(pick3(reflects, split.reflected, split.refracted),
                                  grey(pick(reflects, splat(1), 1.0f / square(bsdf->eta))));
    bounce.transmitted = mask_not(reflects);
    return bounce;
}

#endif
