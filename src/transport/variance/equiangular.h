/* Equiangular sampling (Kulla and Fajardo, 2012). Near a small light in a medium, a collision gathers 1 /
 * r^2, whose variance has no bound. So the light that is scattered near it, the share equiangular_weight, is
 * left to samples that scatter at a point of a flight drawn evenly in the angle seen from the light.
 * Collisions keep the rest. docs/method.md has the equations.
 *
 * A sample starts as a VolumeVertex. That is a collision, from which it takes a direction of its own, or with
 * the medium NO_COLLISION a flight from the camera or a surface. Once it has a direction, its cell_word holds
 * the bits of the uniform number that places it. */
#ifndef KILN_TRANSPORT_VARIANCE_EQUIANGULAR_H
#define KILN_TRANSPORT_VARIANCE_EQUIANGULAR_H

#include "transport/find_surface.h"
#include "transport/media/point_query.h"
#include "transport/variance/shadow_roulette.h"
#include "transport/variance/sun_subpaths.h"

#define EQUIANGULAR_AIM 0.75f        /* the chance that a collision's sample is aimed near the light */
#define EQUIANGULAR_THRESHOLD 0.003f /* an expected contribution below this faces Russian roulette */

/* The equiangular samples' share of the light that one medium scatters at `at`. It is a half at one mean free
 * path from a point light, and 0 for a lamp larger than that. */
KILN_FN Floats equiangular_weight(const Scene *scene, LightSphere light, Vec3 at, Ints medium, Ints cell_word,
                                  Mask active) {
    Floats majorant = word_majorant(cell_word),
           sigma_t = spectrum_max(scatterer_of(&scene->media, medium, active).sigma_t);
    Floats per_area = square(pick(majorant > 0.0f, majorant, splat(1)) * sigma_t);
    Floats squared_distance = dot(sub(at, light.centre), sub(at, light.centre));
    return positive_part(1.0f - per_area * light.squared_radius) / (1.0f + per_area * squared_distance);
}

/* The part of a flight that may lie in a medium. */
KILN_FN Span span_in_media(const Scene *scene, const Ray *ray, const MediumStack *medium_stack, Mask active) {
    const VolumeNode *root = scene->media.nodes;
    Span whole = span_to(ray->length), span = span_to(splat(0));
    if (has_volumes(&scene->media))
        span = clip_box(whole, ray->origin, ray->direction, root->low, root->high);
    Mask within = stack_depth(scene) ? medium_within(scene, *medium_stack, active) >= 0 : mask_if(false);
    span.enter = pick(within, whole.enter, span.enter), span.leave = pick(within, whole.leave, span.leave);
    return span;
}

KILN_FN LightContext stretch_of(const Ray *ray, Span span) {
    LightContext stretch = {along(ray->origin, ray->direction, span.enter), ray->direction,
                            span.leave - span.enter, true};
    return stretch;
}

/* Gives a collision's sample its direction. A flight that passes a light at a distance d brings 1 / d, so
 * most are aimed: s = sin(angle / 2) from the light has the density 2 (1 - s). The rest follow the phase
 * function. */
KILN_FN void aim_equiangular(const Scene *scene, VolumeVertex *vertex, LightSphere light, Mask active) {
    Ray *ray = &vertex->ray;
    Phase phase = scatterer_of(&scene->media, vertex->medium, active).phase;
    Vec3 toward = normalise(sub(light.centre, ray->origin));
    Vec2 u = uniform2(&ray->random);
    Mask aimed = uniform(&ray->random) < EQUIANGULAR_AIM;
    Floats drawn = pick(aimed, 2.0f * square(1.0f - square_root(1.0f - u.x)), phase_sample(&phase, u.x));
    Vec3 direction = turn(pick3(aimed, toward, ray->direction), drawn, u.y);

    Floats s = square_root(0.5f * versine_between(direction, toward)) + 1e-9f;
    Floats versine = versine_between(direction, ray->direction), p = phase_eval(&phase, versine);
    Floats pdf = EQUIANGULAR_AIM * positive_part(1.0f - s) / (4 * PI * s) + (1 - EQUIANGULAR_AIM) * p;
    Floats ratio = ratio_after_turn(subpath_rate(scene, ray, vertex->cell_word),
                                    subpath_pdf_ratio(scene, vertex->subpath_ratio, versine), 1.0f / p);
    vertex->subpath_ratio = pick(active, ratio, vertex->subpath_ratio);
    vertex->cell_word = pick_int(active, (Ints)bits_of_floats(uniform(&ray->random)), vertex->cell_word);
    ray->throughput = pick_spectrum(active, spectrum_scale(ray->throughput, p / pdf), ray->throughput);
    ray->direction = pick3(active, direction, ray->direction);
    Hit hit = hit_on(-1, splat_int(0));
    find_surface(scene, ray, &vertex->medium_stack, splat(FAR), &hit, active);
}

typedef struct {
    Floats distance, per_pdf;
} Equiangular;

/* A distance along the stretch, with a density in proportion to 1 / (r^2 + the light's radius^2). The angles
 * are counted from the stretch's start, so that nothing cancels when the light is nearly in line with it. */
KILN_FN Equiangular sample_equiangular(const LightContext *stretch, LightSphere light, Floats u) {
    Vec3 offset = sub(light.centre, stretch->from);
    Floats nearest = dot(offset, stretch->direction);
    Vec3 aside = along(offset, stretch->direction, -nearest);
    Floats squared_gap = dot(aside, aside) + light.squared_radius + 1e-10f * square(nearest) + 1e-30f;
    Floats gap = square_root(squared_gap), squared_start = squared_gap + square(nearest);
    Floats angle = arc_tangent(gap, squared_start / stretch->length - nearest), sine, cosine;
    sine_cosine(u * angle * (0.5f / PI), &sine, &cosine);
    Floats distance = squared_start * sine / maximum(gap * cosine + nearest * sine, 1e-7f * gap);
    distance = minimum(distance, stretch->length);
    Equiangular sample = {distance, (squared_gap + square(distance - nearest)) * (angle / gap)};
    return sample;
}

/* The equiangular samples' share of sigma_s p toward the light, summed over the media at the end of the
 * vertex's ray. */
KILN_FN Spectrum equiangular_scattering(const Scene *scene, const VolumeVertex *vertex, LightSphere ball,
                                        const LightSample *light, Mask active) {
    const Ray *ray = &vertex->ray;
    Vec3 at = along(ray->origin, ray->direction, ray->length);
    Spectrum sum = grey(splat(0));
    PointQuery query = {ray, &vertex->medium_stack, splat_int(NOT_STARTED)};
    for (MediumAtPoint here; next_medium_at_point(scene, &query, active, &here);) {
        Mask filled = active & (here.density != 0.0f);
        if (!any(filled)) continue;
        Scatterer scatterer = scatterer_of(&scene->media, here.medium, filled);
        Floats factor = here.density *
                        equiangular_weight(scene, ball, at, here.medium, here.cell_word, filled) *
                        light_sample_factor(scene, &scatterer.phase, ray->direction, vertex->subpath_ratio,
                                            light->direction, light->pdf, false);
        Spectrum sigma_s = spectrum_mul(scatterer.sigma_t, scatterer.albedo);
        sum = pick_spectrum(filled, spectrum_add_scaled(sum, sigma_s, factor), sum);
    }
    return sum;
}

/* Chooses each sample's light, and finds the span of its flight that may lie in a medium. */
KILN_FN DiscreteSample start_equiangular(const Scene *scene, VolumeVertex *vertex, Span *span, Mask active) {
    const Lights *lights = &scene->lights;
    Ray *ray = &vertex->ray;
    Mask collided = active & (vertex->medium != NO_COLLISION);
    Floats u = uniform(&ray->random);
    LightContext point = context_at(ray->origin);
    DiscreteSample near = choose_local_light(lights, &point, u, collided);
    if (any(collided)) aim_equiangular(scene, vertex, light_sphere(lights, near.index, collided), collided);
    *span = span_in_media(scene, ray, &vertex->medium_stack, active);
    LightContext stretch = stretch_of(ray, *span);
    DiscreteSample beside = choose_local_light(lights, &stretch, u, and_not(active, collided));
    DiscreteSample choice = {pick_int(collided, near.index, beside.index),
                             pick(collided, near.chance, beside.chance), u};
    return choice;
}

/* Ends each sample's ray at its scattering point. Its throughput is then what the pixel gets if nothing is in
 * the way to there, or from there to `light`. Returns the samples that survive Russian roulette. */
KILN_STAGE Mask place_equiangular(const Scene *scene, VolumeVertex *vertex, LightSample *light, Mask active) {
    const Lights *lights = &scene->lights;
    Ray *ray = &vertex->ray;
    active &= ray->bounces < scene->max_bounces;
    Span span;
    DiscreteSample chosen = start_equiangular(scene, vertex, &span, active);
    active &= span.enter < span.leave;
    LightContext stretch = stretch_of(ray, span);
    LightSphere ball = light_sphere(lights, chosen.index, active);
    Equiangular place = sample_equiangular(&stretch, ball, floats_of_bits((Bits)vertex->cell_word));
    ray->length = span.enter + place.distance;
    ray->bounces += 1;

    /* The light sample gets the MIS weight that a collision's would, against a path that hits the light. */
    Vec3 at = along(ray->origin, ray->direction, ray->length);
    Vec2 u = uniform2(&ray->random);
    DiscreteSample from_there = {chosen.index, local_light_chance(lights, chosen.index, at, active), u.x};
    *light = sample_chosen_light(scene, at, from_there, u.y, active);
    active &= has_light(light->weight);
    Spectrum gathered =
        spectrum_scale(equiangular_scattering(scene, vertex, ball, light, active), place.per_pdf);
    ray->throughput = spectrum_mul(ray->throughput, gathered);

    /* The expected contribution, as a share of the light's irradiance at the start of the flight. */
    Floats expected = spectrum_max(ray->throughput) * squared_distance_to(ball, ray->origin) /
                      squared_distance_to(ball, at);
    ray->throughput =
        spectrum_scale(spectrum_mul(ray->throughput, light->weight), from_there.chance / chosen.chance);
    ray->throughput = black_unless(active, ray->throughput);
    return russian_roulette(ray, expected * (1 / EQUIANGULAR_THRESHOLD), active & has_light(ray->throughput));
}

/* The sample along a flight from the camera or a surface. `active` keeps the flights that may meet a medium.
 */
KILN_FN VolumeVertex equiangular_of_flight(const Scene *scene, Path *path, Mask *active) {
    Span span = span_in_media(scene, &path->ray, &path->medium_stack, *active);
    *active &= span.enter < span.leave;
    Floats u = flight_number(scene, path, 1, *active);
    VolumeVertex sample = {path->ray,           splat_int(NO_COLLISION), (Ints)bits_of_floats(u),
                           path->subpath_ratio, path->medium_stack,      splat(0)};
    sample.ray.random = random_fork(&path->ray.random);
    return sample;
}

/* Takes the equiangular samples' share out of a collision's shadow ray to the local light at `node`. */
KILN_FN void leave_to_equiangular(const Scene *scene, const VolumeVertex *vertex, Ints node, Ray *ray,
                                  Mask active) {
    LightSphere ball = light_sphere(&scene->lights, node, active);
    Floats share = equiangular_weight(scene, ball, ray->origin, vertex->medium, vertex->cell_word, active);
    ray->throughput = spectrum_scale(ray->throughput, 1.0f - share);
}

/* Turns the samples that have reached their scattering point toward the light, ready for start_shadows.
 * Returns those that go on. */
KILN_FN Mask turn_to_light(const Scene *scene, ShadowFlight *shadow, Mask arrived) {
    Ray *ray = &shadow->ray;
    move_to_end(scene, ray, &shadow->medium_stack, arrived);
    ray->direction = pick3(arrived, shadow->onward, ray->direction);
    ray->length = pick(arrived, shadow->onward_length, ray->length);
    shadow->remaining = pick(arrived, shadow->onward_length, shadow->remaining);
    shadow->onward_length = pick(arrived, splat(-1), shadow->onward_length);
    shadow->flight.node = pick_int(arrived, splat_int(NOT_STARTED), shadow->flight.node);
    return shadow_ray_roulette(shadow, arrived);
}

#endif
