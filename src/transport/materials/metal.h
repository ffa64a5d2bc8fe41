/* Smooth and rough conductors. What one reflection loses comes back in the lobe of Kulla and Conty (2017). */
#ifndef KILN_TRANSPORT_MATERIALS_METAL_H
#define KILN_TRANSPORT_MATERIALS_METAL_H

#include "transport/materials/diffuse.h"
#include "transport/materials/ggx.h"
#include "transport/materials/loss_curve.h"

/* With eta = 1, this k^2 reflects `albedo` at normal incidence. */
KILN_FN Floats k_squared_of(Floats albedo) { return 4.0f * albedo / maximum(1.0f - albedo, splat(1e-16f)); }

KILN_FN void metal_load(Bsdf *bsdf, Mask active) {
    Mask given = MATERIAL_INT_FIELD(bsdf, has_eta_k, active) != 0;
    Rgb albedo = bsdf->albedo;
    bsdf->eta = pick(active, splat(1), bsdf->eta);
    bsdf->metal_k_squared = vec3(k_squared_of(albedo.x), k_squared_of(albedo.y), k_squared_of(albedo.z));
    if (!any(given)) return;
    bsdf->metal_eta = pick3(given, MATERIAL_FIELD3(bsdf, eta, given), bsdf->metal_eta);
    bsdf->metal_k_squared = pick3(given, MATERIAL_FIELD3(bsdf, k_squared, given), bsdf->metal_k_squared);
}

KILN_STAGE Rgb metal_reflectance(const Bsdf *bsdf, Floats cosine) {
    return vec3(conductor_reflectance(cosine, bsdf->metal_eta.x, bsdf->metal_k_squared.x),
                conductor_reflectance(cosine, bsdf->metal_eta.y, bsdf->metal_k_squared.y),
                conductor_reflectance(cosine, bsdf->metal_eta.z, bsdf->metal_k_squared.z));
}

KILN_FN Bounce smooth_metal_sample(const Bsdf *bsdf, Vec3 out) {
    return smooth_bounce(mirrored(out), metal_reflectance(bsdf, out.z));
}

/* Light that is reflected twice or more. */
typedef struct {
    Rgb factor;    /* f = factor x loss(in) / pi */
    Floats chance; /* with which this lobe is sampled */
} MetalRebound;

/* What is left after a second reflection and any number more, each of which escapes with chance 1 - mean. */
KILN_FN Floats rebound_colour(Floats albedo, Floats mean) {
    return square(albedo) * (1.0f - mean) / (1.0f - albedo * mean);
}

KILN_STAGE MetalRebound metal_rebound(const Bsdf *bsdf, Vec3 out, Mask active) {
    MetalRebound rebound = {grey(splat(0)), splat(0)};
    active = has_curve(bsdf, active);
    if (!any(active)) return rebound;
    Floats loss = near_loss(bsdf, out.z, active), mean = CURVE_FIELD(bsdf, mean, bsdf->curve, active);
    Rgb colour = vec3(rebound_colour(bsdf->albedo.x, mean), rebound_colour(bsdf->albedo.y, mean),
                      rebound_colour(bsdf->albedo.z, mean));
    Floats often = loss * total(colour), once = (1.0f - loss) * total(bsdf->albedo);
    rebound.factor = black_unless(active, scale(colour, loss / mean));
    rebound.chance = zero_unless(active & (often > 0.0f), often / (often + once));
    return rebound;
}

KILN_STAGE Scattering metal_lobes(const Bsdf *bsdf, const MetalRebound *rebound, Vec3 out, Vec3 in,
                                  Mask active) {
    FacetReflection once = ggx_reflection(bsdf->alpha, out, in);
    Rgb value = scale(metal_reflectance(bsdf, once.cosine), once.value);
    Floats pdf = once.pdf;
    active = has_curve(bsdf, active);
    if (any(active)) {
        value = along(value, rebound->factor, near_loss(bsdf, in.z, active) * diffuse_pdf(in));
        pdf = lerp(pdf, rebound_pdf(bsdf->alpha.x, in), rebound->chance);
    }
    return scattering_where(in.z > 0.0f, value, pdf);
}

KILN_FN Scattering rough_metal_eval(const Bsdf *bsdf, Vec3 out, Vec3 in, Mask active) {
    MetalRebound rebound = metal_rebound(bsdf, out, active);
    return metal_lobes(bsdf, &rebound, out, in, active);
}

KILN_STAGE Bounce rough_metal_sample(const Bsdf *bsdf, Vec3 out, BounceNumbers u, Mask active) {
    MetalRebound rebound = metal_rebound(bsdf, out, active);
    Vec3 in = reflect(out, ggx_sample_normal(bsdf->alpha, out, u.direction));
    Mask rebounds = u.lobe < rebound.chance;
    if (any(rebounds)) in = pick3(rebounds, rebound_direction(bsdf->alpha.x, u.direction), in);
    return rough_bounce(in, metal_lobes(bsdf, &rebound, out, in, active));
}

#endif
