/* Window sampling, for sunlight through panes. A shadow ray stops at glass, and a BSDF sample hits the sun's
 * disc about once in 50,000. But a pane does not bend light, so where one hides the sun, half of the paths
 * are aimed at the disc and the other half cover all other directions. Both halves have the weight 2. */
#ifndef KILN_TRANSPORT_VARIANCE_WINDOW_SAMPLING_H
#define KILN_TRANSPORT_VARIANCE_WINDOW_SAMPLING_H

#include "transport/find_surface.h"
#include "transport/lights/lights.h"
#include "transport/surface_vertex.h"

KILN_STAGE Mask sees_sun_through_window(const Scene *scene, const SurfaceVertex *vertex, Mask active) {
    Ray ray;
    memset(&ray, 0, sizeof ray);
    ray.direction = splat3(scene->lights.sun_behind_windows->toward);
    ray.origin = offset_origin(&vertex->point, ray.direction);
    active &= has_nonspecular_lobe(&vertex->bsdf) & (dot(ray.direction, vertex->point.normal) > 0.0f);
    ray.length = splat(FAR);
    Hit hit = first_hit(scene, ray, active);
    return has_flag(GATHER_INT_FIELD(scene->geometry.shapes, flags, hit.shape, hit.shape >= 0), SHAPE_WINDOW);
}

/* The lanes in which paths that leave along `direction` are aimed ones. */
KILN_FN Mask is_aimed_direction(const Scene *scene, const SurfaceVertex *vertex, Vec3 direction,
                                Mask active) {
    const Sun *sun = scene->lights.sun_behind_windows;
    active &= versine_between(direction, splat3(sun->toward)) < sun->versine;
    return any(active) ? active & sees_sun_through_window(scene, vertex, active) : active;
}

/* A bounce toward a point of the disc. */
KILN_FN BsdfSample aim_at_sun(const Sun *sun, const SurfaceVertex *vertex, BsdfNumbers u, Random *random,
                              Mask active) {
    BsdfSample bounce =
        vertex_bounce_along(vertex, sample_sun(sun, u.direction).direction, u.lobe, random, active);
    bounce.weight = spectrum_scale(bounce.weight, splat(2 * PI * sun->versine));
    return bounce;
}

/* Changes the material's bounce in the lanes of `split`, of which `aimed` are a random half. */
KILN_STAGE void split_at_sun(const Sun *sun, const SurfaceVertex *vertex, BsdfNumbers u, Mask split,
                             Mask aimed, Random *random, BsdfSample *bounce) {
    Mask in_disc = and_not(versine_between(bounce->in, splat3(sun->toward)) < sun->versine, bounce->specular);
    bounce->weight = black_unless(mask_not(split & in_disc), bounce->weight);
    *bounce = pick_bsdf_sample(aimed, aim_at_sun(sun, vertex, u, random, aimed), *bounce);
    bounce->weight = pick_spectrum(split, spectrum_add(bounce->weight, bounce->weight), bounce->weight);
}

/* vertex_sample, but with half of the paths `aimed` at the sun where a window hides it. */
KILN_FN BsdfSample bounce_toward_windows(const Scene *scene, const SurfaceVertex *vertex, BsdfNumbers u,
                                         Random *random, Mask active, Mask *aimed) {
    const Sun *sun = scene->lights.sun_behind_windows;
    Mask split = sun ? sees_sun_through_window(scene, vertex, active) : mask_if(false);
    *aimed = split & (u.lobe >= 0.5f);
    u.lobe = pick(split, 2.0f * u.lobe - zero_unless(*aimed, splat(1)), u.lobe);
    BsdfSample bounce = vertex_sample(vertex, u, random, active);
    if (any(split)) split_at_sun(sun, vertex, u, split, *aimed, random, &bounce);
    return bounce;
}

#endif
