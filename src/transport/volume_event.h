/* What happens to a path at a collision in a medium: it gathers emission, samples the lights (next-event
 * estimation), and scatters or ends. docs/method.md has the equations. */
#ifndef KILN_TRANSPORT_VOLUME_EVENT_H
#define KILN_TRANSPORT_VOLUME_EVENT_H

#include "transport/free_flight.h"
#include "transport/light_path_weights.h"
#include "transport/specular_chain.h"
#include "transport/stratification.h"

/* A path as its light samples see it, at a collision. ray.direction is the way in. */
typedef struct {
    Ray ray;
    Ints medium, cell_word;
    Floats subpath_ratio;
    MediumStack medium_stack;
    CameraEnd camera_end; /* kept only with light paths */
} VolumeVertex;

/* The lanes in which a collision adds throughput x scatterer->source. */
KILN_FN Mask collision_emits(const Scene *scene, const Ray *ray, const Scatterer *scatterer, Mask active) {
    active = and_not(active, scatterer->dark_at_limit & (ray->bounces >= scene->max_bounces));
    return active & (spectrum_max(scatterer->source) > 0.0f);
}

/* Moves a ray to its collision. The albedo's share of its throughput scatters, and the rest is absorbed. */
KILN_FN void move_to_collision(const Scene *scene, Ray *ray, MediumStack *medium_stack,
                               const Scatterer *scatterer, Mask active) {
    move_to_end(scene, ray, medium_stack, active);
    ray->throughput =
        pick_spectrum(active, spectrum_mul(ray->throughput, scatterer->albedo), ray->throughput);
    ray->bounces = pick_int(active, ray->bounces + 1, ray->bounces);
}

/* The phase function's value p toward a light sample, times the sample's MIS weight against scatter_path. */
KILN_FN Floats weighted_phase(Floats p, Floats light_pdf) { return p * mis_weight(p / light_pdf); }

/* The shadow ray from a collision. `factor` is the phase function's value times the sample's weight among the
 * strategies. */
KILN_FN Ray ray_to_light(Ray *arriving, const LightSample *light, Floats factor) {
    Ray ray = *arriving;
    ray.direction = light->direction, ray.length = light->distance;
    ray.throughput = spectrum_scale(spectrum_mul(ray.throughput, light->weight), factor);
    ray.random = random_fork(&arriving->random);
    return ray;
}

/* Russian roulette. Returns the paths that go on. */
KILN_FN Mask survive_collision(Ray *ray, Mask active) {
    Floats chance = survival_chance(ray, spectrum_max(ray->throughput), splat(ROULETTE_THRESHOLD));
    return russian_roulette(ray, chance, active);
}

/* Sends a path on along `direction`, which is a turn by `versine`, 1 - cos. */
KILN_FN void turn_path(const Scene *scene, Path *path, const Phase *phase, Floats versine, Vec3 direction,
                       Mask active) {
    Ray *ray = &path->ray;
    if (scene->lights.distant_count || has_local_lights(scene))
        path->inverse_pdf = pick(active, 1.0f / phase_eval(phase, versine), path->inverse_pdf);
    if (has_light_paths(scene))
        follow_path_ends(path, camera_end_at(path, ray->origin, splat(1), active), ray->origin,
                         phase_eval(phase, versine), splat(1), active);
    ray->direction = pick3(active, direction, ray->direction);
    path->behind = zero_unless(mask_not(active), path->behind);
    if (has_manifolds(scene)) open_chain(path, ray->origin, active, active);
}

/* Samples the phase function exactly, so the throughput stays as it is. Returns 1 - cos of the turn. */
KILN_FN Floats scatter_path(const Scene *scene, Path *path, const Phase *phase, Mask active) {
    Vec2 u = numbers_for(scene, path, PAIR_FIRST_TURN, active & (path->ray.bounces == 1));
    Floats versine = phase_sample(phase, u.x);
    turn_path(scene, path, phase, versine, turn(path->ray.direction, versine, u.y), active);
    return versine;
}

#endif
