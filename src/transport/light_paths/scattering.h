/* How a light path scatters. It carries flux, and so obeys the adjoint of the camera's BSDF (Veach, 1997). */
#ifndef KILN_TRANSPORT_LIGHT_PATHS_SCATTERING_H
#define KILN_TRANSPORT_LIGHT_PATHS_SCATTERING_H

#include "transport/light_paths/emission.h"
#include "transport/surface_event.h"
#include "transport/volume_event.h"

/* The vertex that a light path has reached. Its ray is still the one that it came by. */
typedef struct {
    Mask in_medium, on_surface;
    Vec3 position;
    Phase phase;
    Interface interface;
    SurfaceVertex surface;
    Floats light_end; /* as in LightPath */
    LightEnd light;   /* where that is 0 */
} LightVertex;

/* What a camera path that came from `toward` would evaluate for the direction that the light came from. */
KILN_STAGE BsdfValue reversed_eval(const SurfaceVertex *vertex, Vec3 toward, Random *random, Mask active) {
    Vec3 out = to_frame(&vertex->frame, toward);
    Mask through = active & (out.z < 0.0f) & has_trait(&vertex->bsdf, TRAIT_REFRACTS);
    active &= out.z > 0.0f;
    out.z = at_least(absolute(out.z), 1e-6f);
    BsdfValue value = material_eval(&vertex->bsdf, out, vertex->out, random, active);
    value = bsdf_value_where(active, value.value, value.pdf);
    if (!any(through)) return value;
    Bsdf behind;
    material_load(&behind, vertex->bsdf.materials, vertex->bsdf.index, vertex->bsdf.uv,
                  1.0f / vertex->bsdf.eta, through);
    return pick_bsdf_value(
        through, material_eval(&behind, out, flipped_where(through, vertex->out), random, through), value);
}

/* What a receiver sends in one direction. */
typedef struct {
    Spectrum intensity; /* per unit of flux */
    /* The ratio of the MIS weights, for each unit of the area that camera paths from there spread over. */
    Floats ratio_per_area;
} Response;

/* `earlier` is the light path's E, and `light` counts where that is 0. The cosines are those of the geometry.
 */
KILN_FN Response response_of(BsdfValue reversed, Floats cos_in, Floats cos_out, Floats earlier,
                             LightEnd light) {
    Floats light_end = pick(earlier > 0.0f, earlier / reversed.pdf, light_end_over(light, reversed.pdf));
    Response response = {
        spectrum_scale(reversed.value, absolute(cos_out) / at_least(absolute(cos_in), 1e-9f)),
        camera_end_times(first_camera_end(splat(1), cos_out), reversed.pdf, cos_in) * light_end};
    return response;
}

KILN_FN Response respond_toward(Ray *ray, const LightVertex *vertex, Vec3 toward, Mask active) {
    Mask on_surface = active & vertex->on_surface;
    BsdfValue reversed = {grey(splat(0)), splat(0)};
    Floats cos_in = splat(1), cos_out = splat(1);
    if (any(on_surface)) {
        const SurfaceVertex *surface = &vertex->surface;
        reversed = reversed_eval(surface, toward, &ray->random,
                                 on_surface & is_reversible(&vertex->interface.surface, surface, toward));
        cos_in = pick(on_surface, dot(ray->direction, surface->point.normal), cos_in);
        cos_out = pick(on_surface, dot(toward, surface->point.normal), cos_out);
    }
    if (any(active & vertex->in_medium)) {
        Floats p = phase_eval(&vertex->phase, versine_between(ray->direction, toward));
        BsdfValue scattered = {grey(p), p};
        reversed = pick_bsdf_value(vertex->in_medium, scattered, reversed);
    }
    return response_of(reversed, cos_in, cos_out, vertex->light_end, vertex->light);
}

/* Keeps E for the paths that leave their first receiver. Camera paths would sample the way back with `pdf`.
 */
KILN_FN void fix_light_end(LightPath *light, const LightVertex *vertex, Floats pdf, Mask first) {
    light->light_end =
        pick(first, at_least(pdf * light_end_over(vertex->light, pdf), 1e-30f), light->light_end);
}

/* Returns the paths that go on. */
KILN_FN Mask turn_in_medium(LightPath *light, const LightVertex *vertex, Mask active) {
    Ray *ray = &light->path.ray;
    Vec2 u = uniform2(&ray->random);
    Floats versine = phase_sample(&vertex->phase, u.x);
    Mask first = active & (light->light_end == 0.0f);
    if (any(first)) fix_light_end(light, vertex, phase_eval(&vertex->phase, versine), first);
    ray->direction = pick3(active, turn(ray->direction, versine, u.y), ray->direction);
    return survive_collision(ray, active);
}

/* Returns the paths that go on. Their bounce is counted already. */
KILN_FN Mask turn_on_surface(const Scene *scene, LightPath *light, const LightVertex *vertex, Mask active) {
    Path *path = &light->path;
    Ray *ray = &path->ray;
    const SurfaceVertex *surface = &vertex->surface;
    Vec2 choices = bounce_numbers(scene, path, PAIR_LOBE_AND_ROULETTE, active);
    BsdfNumbers u = {bounce_numbers(scene, path, PAIR_DIRECTION, active), choices.x};
    BsdfSample bounce = vertex_sample(surface, u, &ray->random, active);
    path->surface_bounces += active & 1;
    active &= is_reversible(&vertex->interface.surface, surface, bounce.in) & has_light(bounce.weight);

    /* Flux is not scaled by refraction, and spreads over the geometry where the BSDF has shading cosines. */
    Vec3 plane = surface->point.normal;
    Floats adjoint =
        absolute(surface->out.z * dot(bounce.in, plane)) /
        at_least(absolute(dot(ray->direction, plane) * dot(bounce.in, surface->frame.z)), 1e-12f);
    adjoint = pick(has_flag(vertex->interface.surface.flags, SHAPE_HAS_NORMALS), adjoint, splat(1)) *
              pick(bounce.transmitted, square(surface->bsdf.eta), splat(1));
    ray->throughput = pick_spectrum(
        active, spectrum_scale(spectrum_mul(ray->throughput, bounce.weight), adjoint), ray->throughput);

    Mask unreceived = active & (light->light_end == 0.0f), first = and_not(unreceived, bounce.specular);
    if (any(first))
        fix_light_end(light, vertex, reversed_eval(surface, bounce.in, &ray->random, first).pdf, first);
    light->is_chained |= unreceived & bounce.specular;
    if (scene->lights.omit_point_caustics)
        active = and_not(active, light->is_chained & (light->source.end.per_radiance == 0.0f));
    ray->direction = pick3(active, bounce.in, ray->direction);
    Floats survival = survival_chance(ray, spectrum_max(ray->throughput), splat(ROULETTE_THRESHOLD));
    active &= choices.y < survival;
    ray->throughput = spectrum_scale(ray->throughput, pick(active, 1.0f / survival, splat(1)));
    return active;
}

#endif
