/* Branches from the light's side. A branch's directions are drawn as a chain that starts at a distant light,
 * and flown in reverse, so that the unlikely turn is its first and not its last. See docs/method.md.
 *
 * The chain is a product of rotations. A branch keeps only the product, and undoes one factor at each turn
 * by drawing that factor's random numbers again. */
#ifndef KILN_TRANSPORT_BRANCH_H
#define KILN_TRANSPORT_BRANCH_H

#include "transport/volume_event.h"

/* A unit quaternion. It stands for the direction that it takes +z to. */
typedef struct {
    Floats w, x, y, z;
} Rotation;

typedef struct {
    Track track;
    Ray ray; /* its weight includes the light's */
    Rotation chain;
    Random links;    /* names each link's random numbers */
    Ints link_count; /* still in the chain; 0 at the last vertex, and -1 before the chain is drawn */
    Floats branch_odds, light_pdf;
    Floats light_size; /* the largest channel of the light's weight */
    Regions regions;
} Branch;

KILN_FN Vec3 chain_direction(Rotation q) {
    return normalise(vec3(2.0f * (q.x * q.z + q.w * q.y), 2.0f * (q.y * q.z - q.w * q.x),
                          q.w * q.w + q.z * q.z - q.x * q.x - q.y * q.y));
}

/* The rotation that takes +z to `d`: the shortest one, or that after a half turn where +z is nearly opposite.
 */
KILN_FN Rotation chain_from(Vec3 d) {
    Mask upper = d.z >= 0.0f;
    Floats big = 1.0f + absolute(d.z), norm = 1.0f / square_root(2.0f * big);
    Rotation q = {-d.y * norm, big * norm, splat(0), d.x * norm};
    Rotation shortest = {big * norm, -d.y * norm, d.x * norm, splat(0)};
    q.w = pick(upper, shortest.w, q.w), q.x = pick(upper, shortest.x, q.x);
    q.y = pick(upper, shortest.y, q.y), q.z = pick(upper, shortest.z, q.z);
    return q;
}

/* Adds (sense 1) or removes (sense -1) link number `link`: a turn drawn from the guide lobe. */
KILN_FN void apply_link(const Scene *scene, Branch *branch, Ints link, float sense, Mask active) {
    Random random = random_skip(branch->links, 2 * (Bits)link);
    Vec2 u = uniform2(&random);
    Floats half_versine = zero_unless(active, 0.5f * lobe_sample(splat(scene->media.guide_g), u.x));
    Floats w = safe_root(1.0f - half_versine), across = sense * square_root(half_versine), sine, cosine;
    sine_cosine(u.y, &sine, &cosine);
    Floats x = across * cosine, y = across * sine;
    Rotation q = branch->chain;
    Rotation product = {q.w * w - q.x * x - q.y * y, q.w * x + q.x * w - q.z * y, q.w * y + q.y * w + q.z * x,
                        q.z * w + q.x * y - q.y * x};
    branch->chain = product;
}

/* Picks the light and draws the chain, whose length m has the chance (1 - r) r^(m - 1). Returns the branches
 * that fit within the limit on bounces. */
KILN_LOOP_STAGE Mask draw_chain(const Scene *scene, Branch *branch, Mask active) {
    Ray *ray = &branch->ray;
    LightSample light = sample_distant_light(&scene->lights, uniform2(&ray->random), active);
    Ints count = 1 + to_ints(free_depth(uniform(&ray->random)) / -logarithm(splat(BRANCH_GROWTH)));
    Random links = random_fork(&ray->random);
    Rotation root = chain_from(light.direction), *chain = &branch->chain;
    chain->w = pick(active, root.w, chain->w), chain->x = pick(active, root.x, chain->x);
    chain->y = pick(active, root.y, chain->y), chain->z = pick(active, root.z, chain->z);
    branch->links.counter = pick_bits(active, links.counter, branch->links.counter);
    branch->links.key = pick_bits(active, links.key, branch->links.key);
    branch->link_count = pick_int(active, count, branch->link_count);
    branch->light_pdf = pick(active, light.pdf, branch->light_pdf);
    branch->light_size = pick(active, largest(light.weight), branch->light_size);
    ray->weight = pick3(active, mul(ray->weight, light.weight), ray->weight);

    active &= (count <= scene->max_bounces - ray->bounces) & (largest(ray->weight) > 0.0f);
    for (int link = 0; any(active & (count > link)); link++)
        apply_link(scene, branch, splat_int(link), 1, active & (count > link));
    return active;
}

/* Turns a branch into its chain's last direction, which leaves the chain. Returns those that go on. */
KILN_FN Mask turn_branch(const Scene *scene, Branch *branch, const Phase *phase, Mask active) {
    Ray *ray = &branch->ray;
    Vec3 next = chain_direction(branch->chain);
    Floats versine = versine_between(ray->direction, next);
    Floats rivals = rival_branches(scene, branch->branch_odds, versine);
    Floats odds =
        odds_after_turn(scene, ray, branch->track.guide, rivals, 1.0f / phase_value(phase, versine));
    branch->branch_odds = pick(active, odds, branch->branch_odds);
    ray->direction = pick3(active, next, ray->direction);
    branch->link_count = pick_int(active, branch->link_count - 1, branch->link_count);
    apply_link(scene, branch, branch->link_count, -1, active);
    /* What the branch can bring: each turn to come multiplies S by about r. */
    Floats promise = largest(ray->weight) * glimmer(branch->track.guide) / (branch->light_size * odds);
    promise *=
        rough_power_of_two(to_floats(branch->link_count) * (logarithm(splat(BRANCH_GROWTH)) * -1.442695f));
    return survive(ray, maximum(promise * (1 / BRANCH_WORTH), splat(LEAST_CHANCE)), active);
}

#endif
