/* Turns a gather ray that has passed close to a photon until it hits it. gathering.h has the estimator. */
#ifndef KILN_TRANSPORT_LIGHT_PATHS_GATHER_WALK_H
#define KILN_TRANSPORT_LIGHT_PATHS_GATHER_WALK_H

#include "transport/light_paths/splats.h"
#include "transport/variance/manifold_walk.h"

/* The start of a light path is a photon too, so that a lamp's glints are found. Its ray holds the lamp's
 * normal, and as its length the ray offset. */
enum { ON_LAMP = NO_COLLISION - 1, ON_TWO_SIDED_LAMP = NO_COLLISION - 2 };

typedef struct {
    Vec3 position;
    Hit hit;
    Ints medium; /* NO_COLLISION on a surface, or as above */
    Floats light_end;
    LightEnd light;
    Connection
        connection; /* with the ray that came here, until a chain is found; then as it reaches the camera */
} StoredPhoton;

/* Of the directions around a chain's first ray: |offset . axes[0]|^2 + |offset . axes[1]|^2 < 1. */
typedef struct {
    Vec3 centre, axes[2];
} Ellipse;

/* A photon, and a gather ray that has passed it. */
typedef struct {
    Vec2 lens;
    ChainEnds ends;
    Ints length; /* of the chain */
    Vec3 seed;   /* the first ray: that of the gather ray, and later that of a trial */
    Ellipse ellipse;
    Ints trials;
    Floats trial_weight; /* of those that fail: see trial_chance */
    StoredPhoton photon;
} Gather;

/* Whether a ray passes within the gather radius of a photon. */
KILN_FN Mask passes_photon(const GatherMap *map, const Ray *ray, Vec3 lens, Vec3 photon) {
    Vec3 offset = sub(photon, ray->origin), sight = sub(photon, lens);
    Floats ahead = dot(offset, ray->direction);
    Vec3 across = along(offset, ray->direction, -ahead);
    return dot(across, across) + square(minimum(ahead, splat(0))) <
           map->angle * map->angle * dot(sight, sight);
}

/* A chain that has been traced, and aimed anew at its photon. */
typedef struct {
    Vec3 traced, turn; /* its first ray, and Newton's step for that */
    Floats tolerance;  /* of the step, in radians */
    Path path;
    ChainJacobian jacobian;
    Floats distance; /* from its last vertex to the photon, along its last ray */
    Floats miss;     /* the square of the distance across that ray */
} AimedChain;

KILN_FN Vec3 aimed_direction(const AimedChain *chain) { return normalise(add(chain->traced, chain->turn)); }
KILN_FN Mask is_on_target(const AimedChain *chain) { return length(chain->turn) < chain->tolerance; }

/* With a `cancel` flag, the path takes the transmittance too. Returns the chains that have the gather's
 * length. */
KILN_STAGE Mask aim_chain(const Scene *scene, Gather *gather, Vec3 direction, const volatile int *cancel,
                          Mask active, AimedChain *chain) {
    const ChainEnds *ends = &gather->ends;
    chain->traced = direction;
    chain->path = chain_along(ends, direction, random_fork(&gather->photon.connection.ray.random));
    trace_chain(scene, ends, gather->length, cancel, &chain->path, active);
    const Ray *last = &chain->path.ray;
    Vec3 offset = sub(ends->target, last->origin);
    Floats ahead = dot(offset, last->direction);
    Vec3 across = along(offset, last->direction, -ahead);
    chain->distance = times_sign(maximum(absolute(ahead), 1e-4f * length(offset)), ahead);
    chain->miss = dot(across, across);
    chain->jacobian = chain_jacobian(&chain->path, 1.0f / chain->distance);
    chain->turn = newton_step(&chain->jacobian, direction, last->direction,
                              along(last->direction, across, 1.0f / chain->distance));
    chain->tolerance = walk_tolerance(ends, &chain->path, &chain->jacobian);
    return active & (chain->path.chain.length == gather->length);
}

/* Newton's method. A step that takes the ray farther from the photon is shortened. Returns the gathers whose
 * seed passes the photon, and converges. */
KILN_STAGE Mask solve_gather(const Scene *scene, const GatherMap *map, Gather *gather, Mask active,
                             AimedChain *solved, Ints *steps) {
    enum { MOST_STEPS = 10, MOST_SETBACKS = 2 };
    Vec3 best = gather->seed, turn = zero3();
    Mask converged = mask_if(false);
    Floats least_miss = splat(FAR);
    Ints setbacks = splat_int(0);
    for (int step = 0; step < MOST_STEPS && any(active); step++) {
        *steps += active & 1;
        AimedChain next;
        Mask whole = aim_chain(scene, gather, normalise(add(best, turn)), NULL, active, &next);
        if (step == 0)
            active = whole &= passes_photon(map, &next.path.ray, gather->ends.origin, gather->ends.target);
        Mask done = whole & is_on_target(&next),
             better = whole & (next.miss < least_miss) & is_finite(total(next.turn));
        if (any(done)) COPY_LANES(solved, &next, done);
        converged |= done & (next.distance > 0.0f);
        best = pick3(better, next.traced, best), least_miss = pick(better, next.miss, least_miss);
        turn = pick3(better, next.turn, scale(turn, splat(0.4f)));
        setbacks += mask_not(better) & 1;
        active = and_not(active & (setbacks <= MOST_SETBACKS), done);
    }
    return converged;
}

/* What the chain spreads a steradian over, beside a straight line. */
KILN_FN Floats spread_of(const ChainEnds *ends, const AimedChain *chain) {
    Vec3 sight = sub(ends->target, ends->origin);
    return chain_area(&chain->jacobian, chain->distance) / dot(sight, sight);
}

/* Traces solved chains once more, for their transmittance, and because the last step may have crossed the
 * edge of a triangle, to a chain that is not there. A flat face has no such edges. Returns those that are
 * confirmed. */
KILN_FN Mask confirm_gather(const Scene *scene, Gather *gather, const volatile int *cancel, Mask active,
                            AimedChain *solved) {
    Mask doubtful =
        active & (mask_if(has_media(scene)) | (absolute(spread_of(&gather->ends, solved) - 1.0f) > 0.5f));
    if (!any(doubtful)) return active;
    AimedChain again;
    Mask confirmed = aim_chain(scene, gather, aimed_direction(solved), cancel, doubtful, &again);
    confirmed &= is_on_target(&again) & (again.distance > 0.0f) &
                 (again.jacobian.determinant * solved->jacobian.determinant > 0.0f);
    COPY_LANES(solved, &again, doubtful);
    return and_not(active, doubtful) | confirmed;
}

#endif
