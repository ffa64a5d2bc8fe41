/* Sun subpaths. With a peaked phase function, the noise comes from the rare path that already points at the
 * sun when it samples it. So a vertex also starts subpaths, whose directions are drawn backward from a
 * distant light and flown in reverse: the unlikely turn is then their first, and not their last. The balance
 * heuristic weighs all the ways to make a path, by one running ratio S. docs/method.md has the derivation.
 *
 * A subpath stores only the product of its turns, as a rotation. At each vertex it undoes one of them, by
 * drawing that turn's random numbers again. */
#ifndef KILN_TRANSPORT_VARIANCE_SUN_SUBPATHS_H
#define KILN_TRANSPORT_VARIANCE_SUN_SUBPATHS_H

#include "base/rotation.h"
#include "transport/variance/light_depth_cache.h"
#include "transport/volume_event.h"

#define SUBPATH_RATE 0.5f          /* q: the mean number that a vertex in full light starts */
#define SUNWARD_OCTAVES 2.0f       /* q doubles this often for each unit of the cosine toward a lone sun */
#define SUBPATH_CONTINUATION 0.82f /* r: the chance that a subpath has one more turn */
#define SUBPATH_THRESHOLD 0.15f    /* an expected contribution below this faces Russian roulette */

typedef struct {
    Flight flight;
    Ray ray;             /* its throughput includes the light's weight */
    Rotation rotation;   /* the next direction */
    Random turn_numbers; /* the stream of the turns' random numbers */
    Ints turns_left;     /* 0 at the last vertex */
    Floats subpath_ratio, light_pdf;
    Floats light_size; /* the largest channel of the light's weight */
    MediumStack medium_stack;
} Subpath;

/* q, at the collision that `ray` has reached. The queues allow q / visit_chance up to 6. */
KILN_FN Floats subpath_rate(const Scene *scene, const Ray *ray, Ints cell_word) {
    if (!uses(scene, TECHNIQUE_SUN_SUBPATHS)) return splat(0);
    const float neutral_cosine = 0.375f;
    Floats octaves = log2_light_importance(cell_word);
    if (scene->one_sun)
        octaves +=
            SUNWARD_OCTAVES * (dot(ray->direction, splat3(scene->lights.main_direction)) - neutral_cosine);
    return SUBPATH_RATE * rough_power_of_two(octaves);
}

/* S h: the density with which subpaths make the path so far and one more turn, over the camera path's density
 * so far. */
KILN_FN Floats subpath_pdf_ratio(const Scene *scene, Floats subpath_ratio, Floats versine) {
    return subpath_ratio * proposal_eval(&scene->media, versine);
}

/* The new S, after a turn of pdf p at a vertex of rate q. It counts the subpaths that go on, S h r, and those
 * that start here, q (1 - r). */
KILN_FN Floats ratio_after_turn(Floats rate, Floats subpath_density, Floats per_p) {
    return (subpath_density * SUBPATH_CONTINUATION + rate * (1 - SUBPATH_CONTINUATION)) * per_p;
}

/* weighted_phase, where N = 1 + S h strategies sample the light, counted by their densities. Subpaths reach
 * only `distant` lights, so only there is the sample's weight shared among the N. */
KILN_FN Floats light_sample_factor(const Scene *scene, const Phase *phase, Vec3 direction,
                                   Floats subpath_ratio, Vec3 toward, Floats light_pdf, bool distant) {
    Floats versine = versine_between(direction, toward);
    Floats strategies = 1.0f + subpath_pdf_ratio(scene, subpath_ratio, versine);
    Floats factor = weighted_phase(phase_eval(phase, versine), light_pdf * strategies);
    return distant ? factor / strategies : factor;
}

/* For a path that has just turned at a vertex of rate q. Keeps its S, and counts N in its MIS weight for a
 * light that it hits. */
KILN_FN void follow_subpaths(const Scene *scene, Path *path, Floats rate, Floats versine, Mask active) {
    if (!uses(scene, TECHNIQUE_SUN_SUBPATHS)) return;
    Floats per_p = path->inverse_pdf;
    Floats subpath_density = subpath_pdf_ratio(scene, path->subpath_ratio, versine);
    path->inverse_pdf = pick(active, (1.0f + subpath_density) * per_p, per_p);
    path->subpath_ratio = pick(active, ratio_after_turn(rate, subpath_density, per_p), path->subpath_ratio);
}

KILN_FN Floats scatter_with_subpaths(const Scene *scene, Path *path, const Phase *phase, Ints cell_word,
                                     Mask active) {
    Floats rate = subpath_rate(scene, &path->ray, cell_word),
           versine = scatter_path(scene, path, phase, active);
    follow_subpaths(scene, path, rate, versine, active);
    return versine;
}

KILN_FN Subpath new_subpath(VolumeVertex *vertex) {
    Subpath subpath;
    memset(&subpath, 0, sizeof subpath);
    subpath.flight.node = splat_int(NOT_STARTED);
    subpath.flight.medium = vertex->medium, subpath.flight.cell_word = vertex->cell_word;
    subpath.ray = vertex->ray;
    subpath.ray.random = random_fork(&vertex->ray.random);
    subpath.subpath_ratio = vertex->subpath_ratio;
    subpath.medium_stack = vertex->medium_stack;
    return subpath;
}

/* Adds (sense 1) or removes (sense -1) a turn, which is drawn from the proposal h. */
KILN_FN void apply_turn(const Scene *scene, Subpath *subpath, Ints turn_index, float sense, Mask active) {
    Random random = random_skip(subpath->turn_numbers, 2 * (Bits)turn_index);
    Vec2 u = uniform2(&random);
    Floats half_versine = zero_unless(active, 0.5f * proposal_sample(&scene->media, u.x));
    subpath->rotation = rotation_turned(subpath->rotation, half_versine, u.y, sense);
}

/* Samples the light, and m turns away from it, where m has the chance (1 - r) r^(m - 1). Returns the subpaths
 * that fit within max_bounces. */
KILN_LOOP_STAGE Mask draw_directions(const Scene *scene, Subpath *subpath, Mask active) {
    Ray *ray = &subpath->ray;
    LightSample light = sample_distant_light(&scene->lights, uniform2(&ray->random), active);
    Ints count =
        1 + to_ints(sample_optical_depth(uniform(&ray->random)) / -logarithm(splat(SUBPATH_CONTINUATION)));
    Random turn_numbers = random_fork(&ray->random);
    Rotation root = rotation_to(light.direction), *rotation = &subpath->rotation;
    rotation->w = pick(active, root.w, rotation->w), rotation->x = pick(active, root.x, rotation->x);
    rotation->y = pick(active, root.y, rotation->y), rotation->z = pick(active, root.z, rotation->z);
    subpath->turn_numbers.counter = pick_bits(active, turn_numbers.counter, subpath->turn_numbers.counter);
    subpath->turn_numbers.key = pick_bits(active, turn_numbers.key, subpath->turn_numbers.key);
    subpath->turns_left = pick_int(active, count, subpath->turns_left);
    subpath->light_pdf = pick(active, light.pdf, subpath->light_pdf);
    subpath->light_size = pick(active, spectrum_max(light.weight), subpath->light_size);
    ray->throughput = pick_spectrum(active, spectrum_mul(ray->throughput, light.weight), ray->throughput);

    active &= (count <= scene->max_bounces - ray->bounces) & (spectrum_max(ray->throughput) > 0.0f);
    for (int turn_index = 0; any(active & (count > turn_index)); turn_index++)
        apply_turn(scene, subpath, splat_int(turn_index), 1, active & (count > turn_index));
    return active;
}

/* Turns a subpath into its next direction, and plays Russian roulette. Returns those that go on. */
KILN_FN Mask turn_subpath(const Scene *scene, Subpath *subpath, const Phase *phase, Mask active) {
    Ray *ray = &subpath->ray;
    Vec3 next = rotation_direction(subpath->rotation);
    Floats versine = versine_between(ray->direction, next);
    Floats subpath_density = subpath_pdf_ratio(scene, subpath->subpath_ratio, versine);
    Floats ratio = ratio_after_turn(subpath_rate(scene, ray, subpath->flight.cell_word), subpath_density,
                                    1.0f / phase_eval(phase, versine));
    subpath->subpath_ratio = pick(active, ratio, subpath->subpath_ratio);
    ray->direction = pick3(active, next, ray->direction);
    subpath->turns_left = pick_int(active, subpath->turns_left - 1, subpath->turns_left);
    apply_turn(scene, subpath, subpath->turns_left, -1, active);
    /* The subpath's expected contribution: each turn to come multiplies S by about r. */
    Floats expected = spectrum_max(ray->throughput) * light_importance(subpath->flight.cell_word) /
                      (subpath->light_size * ratio);
    expected *= rough_power_of_two(to_floats(subpath->turns_left) *
                                   (logarithm(splat(SUBPATH_CONTINUATION)) * -LOG2_E));
    return russian_roulette(ray, maximum(expected * (1 / SUBPATH_THRESHOLD), splat(LEAST_CHANCE)), active);
}

/* Returns the subpaths that are now in flight. */
KILN_FN Mask turn_and_fly(const Scene *scene, Subpath *subpath, const Phase *phase, Mask active) {
    active = turn_subpath(scene, subpath, phase, active);
    Hit hit; /* a subpath ends at any surface, so this is not kept */
    memset(&hit, 0, sizeof hit);
    find_surface(scene, &subpath->ray, &subpath->medium_stack, splat(FAR), &hit, active);
    start_flight(scene, COLLIDE, &subpath->ray, hit, &subpath->medium_stack, &subpath->flight, active);
    return active;
}

/* Draws the directions of the subpaths that are new. Returns all that are in flight. */
KILN_FN Mask start_subpaths(const Scene *scene, Subpath *subpath, Mask taken) {
    Mask fresh = taken & is_unstarted(scene, &subpath->flight);
    if (!any(fresh)) return taken;
    Mask drawn = draw_directions(scene, subpath, fresh);
    draw_depth(scene, &subpath->flight, uniform(&subpath->ray.random), drawn);
    Phase phase = scatterer_of(&scene->media, subpath->flight.medium, drawn).phase;
    return and_not(taken, fresh) | turn_and_fly(scene, subpath, &phase, drawn);
}

/* Scatters subpaths at a collision. Returns those that fly on; `complete` gains those at their last vertex.
 */
KILN_FN Mask scatter_subpaths(const Scene *scene, Subpath *subpath, Mask active, Mask *complete) {
    Scatterer scatterer = scatterer_of(&scene->media, subpath->flight.medium, active);
    move_to_collision(scene, &subpath->ray, &subpath->medium_stack, &scatterer, active);
    *complete |= active & (subpath->turns_left == 0);
    active &= (subpath->turns_left > 0) & (spectrum_max(subpath->ray.throughput) > 0.0f);
    return any(active) ? turn_and_fly(scene, subpath, &scatterer.phase, active) : active;
}

/* From a complete subpath's last vertex, to the light that its directions were drawn from. */
KILN_FN Ray subpath_shadow_ray(const Scene *scene, const Subpath *subpath, Mask active) {
    Phase phase = scatterer_of(&scene->media, subpath->flight.medium, active).phase;
    Ray ray = subpath->ray;
    ray.direction = rotation_direction(subpath->rotation), ray.length = splat(FAR);
    Floats factor = light_sample_factor(scene, &phase, subpath->ray.direction, subpath->subpath_ratio,
                                        ray.direction, subpath->light_pdf, true);
    ray.throughput = spectrum_scale(ray.throughput, factor);
    return ray;
}

#endif
