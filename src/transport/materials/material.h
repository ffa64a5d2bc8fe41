/* Loads, evaluates and samples each lane's material. bsdf.h has the conventions. */
#ifndef KILN_TRANSPORT_MATERIALS_MATERIAL_H
#define KILN_TRANSPORT_MATERIALS_MATERIAL_H

#include "transport/materials/diffuse.h"

/* `eta` is as in Bsdf; only glass and coats read it. */
KILN_FN Bsdf material_load(const Materials *materials, Ints index, Vec2 uv, Floats eta, Mask active) {
    Bsdf bsdf;
    (void)uv;
    bsdf.tables = materials;
    bsdf.index = index;
    bsdf.model = MATERIAL_INT_FIELD(&bsdf, model, active);
    bsdf.albedo = MATERIAL_FIELD3(&bsdf, albedo, active);
    bsdf.alpha = vec2(splat(0), splat(0));
    bsdf.eta = eta;
    bsdf.curve = splat_int(NO_CURVE);
    return bsdf;
}

/* The lanes in which evaluation can give more than 0, so that a connection to a light is worth making. */
KILN_FN Mask material_connects(const Bsdf *bsdf) {
    return (bsdf->model == MODEL_DIFFUSE) | (bsdf->model >= MODEL_ROUGH_METAL);
}

KILN_FN Scattering material_eval(const Bsdf *bsdf, Vec3 out, Vec3 in, Random *random, Mask active) {
    (void)out, (void)random, (void)active;
    return diffuse_eval(bsdf, in);
}

KILN_FN Bounce material_sample(const Bsdf *bsdf, Vec3 out, BounceNumbers u, Random *random, Mask active) {
    (void)out, (void)random, (void)active;
    return diffuse_sample(bsdf, u);
}

#endif
