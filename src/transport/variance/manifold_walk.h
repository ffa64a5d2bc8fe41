/* A manifold walk (Jakob and Marschner, 2012), by the shooting method: Newton's steps turn the first ray of a
 * specular chain until its last ray points at a light. */
#ifndef KILN_TRANSPORT_VARIANCE_MANIFOLD_WALK_H
#define KILN_TRANSPORT_VARIANCE_MANIFOLD_WALK_H

#include "transport/free_flight.h"
#include "transport/light_path_weights.h"

/* The two ends of the chains that are sought. */
typedef struct {
    Vec3 origin, normal; /* a chain leaves on the normal's side; in a medium the normal is 0 */
    Floats cone;         /* if not 0, only the chains within this angle of the normal are sought */
    MediumStack medium_stack;
    Ints bounces; /* with the receiver */
    Bits lobes;   /* names the numbers that choose reflection or refraction, the same for every walk */
    Floats reflection_chance; /* the least with which those numbers make the first glass reflect */
    Vec3 target;              /* a point of a local light, or the direction of a distant one */
    Mask is_distant;
} ChainEnds;

typedef struct {
    Vec3 direction;
    Floats reach; /* how far it may be from its chain: see is_in_basin */
} Seed;

typedef struct {
    Seed seed;
    Vec3 direction, step; /* the best first ray so far, and what is added to it next */
    Floats miss;          /* of that ray's chain: 1 - cos */
    Ints length;          /* of the chain; 0 until the seed is traced */
    Ints patience;        /* steps that are left */
} ManifoldWalk;

/* A chain that a walk has converged to. */
typedef struct {
    Vec3 direction;   /* of its first ray */
    Floats tolerance; /* of that, in radians */
    Ints length;
    Mask is_inverted; /* det J < 0, which tells apart the two chains that meet at a fold */
    Floats spread;    /* |det J|, over that of an open line to the target */
    Vec3 basin[2];    /* see is_in_basin */
} FoundChain;

KILN_FN Vec3 toward_target(const ChainEnds *ends, Vec3 from, Floats *per_distance) {
    Vec3 offset = pick3(ends->is_distant, ends->target, sub(ends->target, from));
    Floats per_length = 1.0f / length(offset);
    *per_distance = zero_unless(mask_not(ends->is_distant), per_length);
    return scale(offset, per_length);
}

KILN_FN Path chain_along(const ChainEnds *ends, Vec3 direction, Random random) {
    Path path;
    memset(&path, 0, sizeof path);
    path.ray.origin = ends->origin, path.ray.direction = direction, path.ray.random = random;
    path.ray.throughput = grey(splat(1)), path.ray.bounces = ends->bounces;
    path.medium_stack = ends->medium_stack;
    path.chain.is_open = mask_if(true);
    path.ends.camera_end = splat(1); /* until it takes a turn that no light path can */
    return path;
}

/* A chain takes the reflection of a smooth coat, and never its base. Glass reflects by Fresnel's term, or by
 * `least_chance` if that is more. */
KILN_FN BsdfSample sample_specular_lobe(const SurfaceVertex *vertex, Floats lobe, Floats least_chance,
                                        Random *random, Mask active) {
    Mask coat = has_nonspecular_lobe(&vertex->bsdf);
    Floats reflectance = dielectric_reflectance(vertex->out.z, vertex->bsdf.eta);
    Mask raised = has_trait(&vertex->bsdf, TRAIT_REFRACTS) & (reflectance < least_chance),
         reflects = lobe < least_chance;
    lobe = zero_unless(mask_not(coat | (raised & reflects)), lobe);
    BsdfNumbers u = {vec2(lobe, lobe), lobe};
    BsdfSample bounce = vertex_sample(vertex, u, random, active);
    Floats factor = pick(reflects, reflectance / least_chance, (1.0f - reflectance) / (1.0f - least_chance));
    bounce.weight =
        pick_spectrum(coat, grey(reflectance), spectrum_scale(bounce.weight, pick(raised, factor, splat(1))));
    return bounce;
}

/* Takes a chain across the surface that it has hit. Returns the lanes where that is null or specular.
 * Those that `avoid_coats` end at one. */
KILN_FN Mask cross_in_chain(const Scene *scene, const ChainEnds *ends, Path *path, Mask avoid_coats,
                            Mask active) {
    Ray *ray = &path->ray;
    Interface interface;
    describe_interface(scene, ray, &path->medium_stack, &path->hit, active, &interface);
    Mask passes = active & has_flag(interface.surface.flags, SHAPE_NULL);
    Mask scatters = and_not(active, passes) & (ray->bounces < scene->max_bounces);
    ray->bounces = pick_int(scatters, ray->bounces + 1, ray->bounces);
    passes |= is_false_intersection(scene, &interface, scatters);
    scatters = and_not(scatters, passes);
    Floats distance = path->behind + ray->length;
    path->behind = zero_unless(passes, distance);
    if (any(scatters)) {
        SurfaceVertex vertex;
        set_up_vertex(scene, path, &interface, scatters, &vertex);
        scatters = and_not(scatters & has_trait(&vertex.bsdf, TRAIT_SPECULAR),
                           avoid_coats & has_nonspecular_lobe(&vertex.bsdf));
        if (any(scatters)) {
            Floats lobe = unit_interval(mix_bits(ends->lobes + (Bits)path->chain.length * 0x9e3779b9u));
            BsdfSample bounce = sample_specular_lobe(
                &vertex, lobe, zero_unless(path->chain.length == 0, ends->reflection_chance), &ray->random,
                scatters);
            scatters &= bounce.specular;
            Vec3 arriving = ray->direction;
            ray->direction = pick3(scatters, bounce.in, arriving);
            ray->throughput =
                pick_spectrum(scatters, spectrum_mul(ray->throughput, bounce.weight), ray->throughput);
            if (has_light_paths(scene) && any(scatters & vertex.mirrors_strays)) {
                Mask reversible = is_reversible(&interface.surface, &vertex, arriving) &
                                  is_reversible(&interface.surface, &vertex, bounce.in);
                path->ends.camera_end = zero_unless(mask_not(scatters) | reversible, path->ends.camera_end);
            }
            extend_chain(scene, path, &interface.surface, &vertex, arriving, distance, scatters);
        }
    }
    active = passes | (scatters & path->chain.is_open);
    ray->origin = offset_origin(&interface.surface.point, ray->direction);
    return and_not(active, leave_interface(scene, &interface, ray, &path->medium_stack, active));
}

/* A seed ends where it meets nothing specular, and mostly where it first passes a local target. It may also
 * end once it is long, as it could be trapped. Both chances fall, so that every length stays likely enough.
 */
KILN_FN Mask seed_ends(const ChainEnds *ends, Path *path, Floats *passes, Mask active) {
    const int long_chain = 8;
    Ray *ray = &path->ray;
    Floats ahead = dot(sub(ends->target, ray->origin), ray->direction);
    Mask passing =
        and_not((path->chain.length > 0) & (ahead > 0.0f) & (ahead < 1.5f * ray->length), ends->is_distant);
    Floats chance = pick(passing, 2.0f / (2.5f + *passes),
                         zero_unless(path->chain.length >= long_chain, 2.0f / to_floats(path->chain.length)));
    *passes += zero_unless(passing, splat(1));
    return active & (uniform(&ray->random) < chance);
}

/* Traces chains of `wanted` vertices, or of any number where that is 0, and leaves each path after its last.
 * With a `cancel` flag, their throughput also takes the transmittance. */
KILN_STAGE void trace_chain(const Scene *scene, const ChainEnds *ends, Ints wanted,
                            const volatile int *cancel, Path *path, Mask active) {
    Mask is_seed = wanted == 0;
    Floats passes = splat(0);
    for (active &= dot(path->ray.direction, ends->normal) >= 0.0f; any(active);) {
        Path next = *path;
        find_surface(scene, &next.ray, &next.medium_stack, splat(FAR), &next.hit, active);
        active = and_not(active & (next.hit.shape >= 0), seed_ends(ends, &next, &passes, is_seed));
        if (cancel && has_media(scene)) {
            Flight flight = new_flight();
            draw_depth(scene, &flight, uniform(&next.ray.random), active);
            start_flight(scene, ATTENUATE, &next.ray, next.hit, &next.medium_stack, &flight, active);
            active = finish_flight(scene, ATTENUATE, &next.ray, &next.medium_stack, &flight, cancel, active);
        }
        if (!any(active)) return;
        Mask avoid_coats = is_seed & (next.chain.length > 0) & (uniform(&next.ray.random) < 0.5f);
        active = cross_in_chain(scene, ends, &next, avoid_coats, active);
        copy_lanes(path, &next, active);
        active &= is_seed | (path->chain.length < wanted);
    }
}

enum { WALK_STEPS = 14, STEPS_FOR_A_SETBACK = 4 };

KILN_FN void seed_walk(ManifoldWalk *walk, Seed seed, Mask active) {
    COPY_LANES(&walk->seed, &seed, active);
    walk->direction = pick3(active, seed.direction, walk->direction);
    walk->step = pick3(active, zero3(), walk->step);
    walk->miss = pick(active, splat(FAR), walk->miss);
    walk->length = pick_int(active, splat_int(0), walk->length);
    walk->patience = pick_int(active, splat_int(WALK_STEPS), walk->patience);
}

/* Cramer's rule, for the turn of `direction` that would turn the chain's last ray to `wanted`. */
KILN_FN Vec3 newton_step(const ChainJacobian *jacobian, Vec3 direction, Vec3 last, Vec3 wanted) {
    Vec3 error = scale(sub(wanted, last), 1.0f / (at_least(dot(wanted, last), 0.5f) * jacobian->determinant));
    Frame across = frame_around(direction);
    return along(scale(across.x, dot(cross(error, jacobian->columns[1]), last)), across.y,
                 dot(cross(jacobian->columns[0], error), last));
}

/* Rounding moves a chain's vertices by a share of their coordinates, and turns its last ray. That bounds how
 * well the first can be aimed, in radians. */
KILN_FN Floats aiming_error(const ChainEnds *ends, const Path *path, const ChainJacobian *jacobian) {
    return ROUNDING *
           (1.0f + total(absolute3(path->ray.origin)) / length(sub(path->ray.origin, ends->origin)) +
            jacobian->norm / absolute(jacobian->determinant));
}

KILN_FN Floats walk_tolerance(const ChainEnds *ends, const Path *path, const ChainJacobian *jacobian) {
    return at_most(1e-4f / at_least(jacobian->norm / 8.0f, 1) + aiming_error(ends, path, jacobian), 2e-3f);
}

/* How much larger J is, each way, only because the target is nearer to the last vertex than to the origin. */
KILN_FN Floats nearness_of_target(const ChainEnds *ends, Floats per_distance) {
    return at_least(length(sub(ends->target, ends->origin)) * per_distance, 1);
}

/* A walk counts only if its seed lay in an ellipse around the chain that it found. The ellipse depends on the
 * chain alone, so trials can reject most seeds without tracing them. */
KILN_FN Mask is_in_basin(const FoundChain *found, Seed seed) {
    Vec3 offset = sub(seed.direction, found->direction);
    return square(dot(offset, found->basin[0])) + square(dot(offset, found->basin[1])) < square(seed.reach);
}

/* The ellipse holds the seeds whose last ray would miss by less than some angle, if J were constant. It holds
 * all seeds if the chain hardly spreads light, since such chains are few. */
KILN_FN void set_basin(FoundChain *found, const ChainJacobian *jacobian, Vec3 first, Vec3 last,
                       Floats nearness) {
    const float least = 0.1f, per_spread = 6; /* radians */
    found->spread = absolute(jacobian->determinant) / square(nearness);
    Floats angle = nearness * (least + per_spread / found->spread);
    Frame in = frame_around(first), out = frame_around(last);
    Vec3 x = to_frame(&out, scale(jacobian->columns[0], 1.0f / angle)),
         y = to_frame(&out, scale(jacobian->columns[1], 1.0f / angle));
    found->basin[0] = along(scale(in.x, x.x), in.y, y.x);
    found->basin[1] = along(scale(in.x, x.y), in.y, y.y);
}

/* Traces one chain for each walk. Returns those that have converged, and sets `found` for them. Those that
 * have failed are left with no patience. */
KILN_STAGE Mask walk_step(const Scene *scene, const ChainEnds *ends, ManifoldWalk *walk, Random *random,
                          Mask active, FoundChain *found) {
    const float longest_step = 0.5f; /* radians */
    Vec3 direction = normalise(add(walk->direction, walk->step));
    Path path = chain_along(ends, direction, random_fork(random));
    trace_chain(scene, ends, walk->length, NULL, &path, active);
    Mask is_seed = walk->length == 0;
    walk->length = pick_int(active & is_seed, path.chain.length, walk->length);

    Floats per_distance;
    Vec3 wanted =
        toward_target(ends, along(path.ray.origin, path.ray.direction, -path.behind), &per_distance);
    ChainJacobian jacobian = chain_jacobian(&path, per_distance);
    Vec3 step = newton_step(&jacobian, direction, path.ray.direction, wanted);
    Floats miss = versine_between(wanted, path.ray.direction), size = length(step);
    Floats tolerance = walk_tolerance(ends, &path, &jacobian);
    Mask traced = active & (walk->length > 0) & (path.chain.length == walk->length) & is_finite(size);
    Mask converged = traced & (size < tolerance) & (miss < 0.5f),
         better = converged | (traced & (miss < walk->miss));

    found->direction = normalise(add(direction, step));
    /* The last step leaves far less than its own size. */
    found->tolerance = at_most(tolerance / 32.0f + 4.0f * aiming_error(ends, &path, &jacobian), 2e-3f);
    found->length = walk->length, found->is_inverted = jacobian.determinant < 0.0f;
    set_basin(found, &jacobian, direction, path.ray.direction, nearness_of_target(ends, per_distance));

    step = scale(step, at_most(longest_step / size, 1));
    walk->direction = pick3(better, direction, walk->direction);
    walk->step = pick3(better, step, pick3(active, scale(walk->step, splat(0.4f)), walk->step));
    walk->miss = pick(better, miss, walk->miss);
    Ints spent = pick_int(better, splat_int(1),
                          pick_int(is_seed, splat_int(WALK_STEPS), splat_int(STEPS_FOR_A_SETBACK)));
    /* A walk that is heading for a chain far from its seed, or from the cone, would not count, so it gives
     * up. */
    Seed lenient = {walk->seed.direction, 3.0f * walk->seed.reach};
    Mask astray = (ends->cone > 0.0f) & (length(sub(found->direction, ends->normal)) > 3.0f * ends->cone);
    spent = pick_int(better & (astray | mask_not(is_in_basin(found, lenient))), splat_int(WALK_STEPS), spent);
    walk->patience = pick_int(active, walk->patience - spent, walk->patience);
    return converged;
}

#endif
