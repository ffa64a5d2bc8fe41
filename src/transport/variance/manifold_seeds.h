/* The directions that manifold walks start from. They need no density, since trials measure the chance of
 * each chain, and the seeds that go anywhere can reach every one. */
#ifndef KILN_TRANSPORT_VARIANCE_MANIFOLD_SEEDS_H
#define KILN_TRANSPORT_VARIANCE_MANIFOLD_SEEDS_H

#include "transport/variance/manifold_walk.h"

/* The other seeds are aimed at a specular shape, near the light, or anywhere, a third each. */
#define SEEDS_FROM_PHOTONS 0.8f
enum { PHOTON_CELL_SIZES = 6 }; /* a seed's photon is drawn from a cell of 1, 2, 4... leaves */

/* The first photon of the leaf that holds a point. */
KILN_FN Ints photon_leaf(const PhotonMap *map, Vec3 at, Mask active) {
    Ints node = splat_int(1);
    for (int level = 0; level < map->levels; level++) {
        Ints axis = GATHER_INT_FIELD(map->splits, axis, node, active);
        Mask above =
            pick(axis == 0, at.x, pick(axis == 1, at.y, at.z)) >= GATHER_FIELD(map->splits, at, node, active);
        node = 2 * node + pick_int(above, splat_int(1), splat_int(0));
    }
    return (node - (1 << map->levels)) << PHOTON_LEAF_SHIFT;
}

/* How much a receiver at `at` needs manifold sampling, from 0 to 1: little if the nearest photons are far
 * off. */
KILN_FN Floats caustic_importance(const PhotonMap *map, Ints first_photon, Vec3 at, Mask active) {
    if (!map->is_complete) return splat(1);
    Ints leaf = first_photon >> PHOTON_LEAF_SHIFT;
    Words ball = GATHER_WORDS(map->leaves, centre, leaf, active);
    Floats nearness = 2.0f * ball.word[3] / length(sub(at, vec3_of_words(ball, 0)));
    return GATHER_FIELD(map->leaves, rate, leaf, active) * pick(nearness < 1.0f, square(nearness), splat(1));
}

/* A point in the bounds of a specular shape. There must be one. */
KILN_FN Vec3 point_among_shapes(const PhotonMap *map, Random *random, Mask active) {
    Ints shape = to_ints(uniform(random) * (float)map->shape_count);
    Vec2 u = uniform2(random);
    Vec3 low = GATHER_FIELD3(map->shape_bounds, low, shape, active);
    return add(low, mul(sub(GATHER_FIELD3(map->shape_bounds, high, shape, active), low),
                        vec3(u.x, u.y, uniform(random))));
}

/* A photon from a cell around the leaf. */
KILN_FN Ints nearby_photon(Ints leaf, Ints levels, Random *random) {
    return leaf ^ ((Ints)random_bits(random) & ((splat_int(1 << PHOTON_LEAF_SHIFT) << levels) - 1));
}

/* Toward the last vertex of a photon that landed nearby or, where photons are sparse, back along its way. A
 * `blended` seed lies on the line through two of those, to reach the chains that no photon has taken. */
KILN_FN Vec3 seed_from_photon(const PhotonMap *map, Ints leaf, Vec3 from, Mask blended, Random *random,
                              Mask active) {
    const float parallel_share = 0.2f;
    Ints levels = min_int(to_ints(uniform(random) * (float)PHOTON_CELL_SIZES), splat_int(map->levels));
    Ints index = nearby_photon(leaf, levels, random);
    Vec3 vertex = GATHER_FIELD3(map->photons, vertex, index, active);
    Vec3 other = GATHER_FIELD3(map->photons, vertex, nearby_photon(leaf, levels, random), active);
    Floats share = uniform(random) - 0.5f;
    vertex = along(vertex, sub(other, vertex), zero_unless(blended, 1.2f * share * absolute(share)));
    from =
        pick3(uniform(random) < parallel_share, GATHER_FIELD3(map->photons, position, index, active), from);
    return sub(vertex, from);
}

KILN_STAGE Seed draw_seed(const PhotonMap *map, const ChainEnds *ends, Ints leaf, Random *random,
                          Mask active) {
    const float widest = 0.6f; /* radians from the light; most of those seeds are far closer */
    const float blended_share = 0.4f, inexact_reach = 2.5f, reach_in_cone = 10;
    float photons = map->photons ? SEEDS_FROM_PHOTONS : 0;
    Floats kind = (uniform(random) - photons) * (3 / (1 - photons)), per_distance;
    Vec2 u = uniform2(random);
    Vec3 anywhere = polar_direction(2.0f * u.x, u.y);
    Vec3 at_light = along(toward_target(ends, ends->origin, &per_distance), anywhere,
                          widest * square(square(uniform(random))));
    Vec3 seed = pick3(kind >= 2.0f, at_light, add(anywhere, ends->normal));
    Mask in_cone = ends->cone > 0.0f;
    seed = pick3(in_cone, along(ends->normal, anywhere, ends->cone * square_root(uniform(random))), seed);
    active = and_not(active, in_cone);
    Mask at_shape = active & (kind < 1.0f) & mask_if(map->shape_count), at_photon = active & (kind < 0.0f);
    Mask exact = at_photon & (uniform(random) >= blended_share);
    if (map->shape_count)
        seed = pick3(at_shape, sub(point_among_shapes(map, random, at_shape), ends->origin), seed);
    if (map->photons)
        seed = pick3(at_photon, seed_from_photon(map, leaf, ends->origin, mask_not(exact), random, at_photon),
                     seed);
    Seed drawn = {normalise(seed),
                  pick(exact, splat(1), pick(in_cone, splat(reach_in_cone), splat(inexact_reach)))};
    return drawn;
}

#endif
