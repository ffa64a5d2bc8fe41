/* Connects a light path to the camera through mirrors and glass, by manifold sampling. That finds caustics
 * which are seen through other specular surfaces. The walk starts at the lens and aims at the light path's
 * receiver, so the chain has exactly the weights that a camera path would. Its seeds are importons: camera
 * rays that were traced beforehand and landed nearby. */
#ifndef KILN_TRANSPORT_LIGHT_PATHS_CAMERA_CHAINS_H
#define KILN_TRANSPORT_LIGHT_PATHS_CAMERA_CHAINS_H

#include "transport/light_paths/scattering.h"
#include "transport/light_paths/splats.h"
#include "transport/variance/manifold_search.h"

#define LEAST_CAMERA_CHAIN_RATE (1.0f / 64)

typedef struct {
    /* With the ray that came to the receiver, until a chain is found; and then as it reaches the camera. */
    Connection connection;
    Hit hit;
    Ints medium; /* NO_COLLISION for a surface */
    Floats light_end;
    LightEnd light;
    Vec2 lens;
    ChainSearch search;
} CameraChain;

/* How densely the camera sees a place through chains, beside a surface in plain sight that is as far away.
 * `area` is what the whole image would cover there. */
KILN_FN Floats importon_density(const Scene *scene, const PhotonMap *map, const CameraChain *chain,
                                Floats area, Mask active) {
    Ints first = chain->search.photon_leaf;
    Floats radius = GATHER_FIELD(map->leaves, radius, first >> PHOTON_LEAF_SHIFT, active);
    Floats cross_section = 2.0f * square(radius); /* of a square with that half diagonal */
    Mask in_medium = active & (chain->medium != NO_COLLISION);
    if (has_media(scene) && any(in_medium))
        cross_section *=
            pick(in_medium,
                 at_most(0.75f * radius *
                             spectrum_max(scatterer_of(&scene->media, chain->medium, in_medium).sigma_t),
                         1),
                 splat(1));
    return area * (1 << PHOTON_LEAF_SHIFT) / (map->sent * cross_section) *
           caustic_importance(map, first, chain->search.ends.target, active);
}

/* For chains that have their receiver. Returns those that go on to a walk. */
KILN_FN Mask start_camera_chain(const Scene *scene, const Task *task, CameraChain *chain, Vec3 position,
                                Floats worth, Mask active, Mask *too_nested) {
    const Camera *camera = &task->view.camera;
    const PhotonMap *map = importon_map_of(scene, &task->view);
    Ray *ray = &chain->connection.ray;
    ChainEnds *ends = &chain->search.ends;
    chain->lens = uniform2(&ray->random);
    ends->origin = lens_position(camera, chain->lens), ends->target = position;
    ends->bounces = ray->bounces, ends->lobes = random_bits(&ray->random);
    chain->search.photon_leaf = photon_leaf(map, position, active);

    Vec3 offset = sub(position, ends->origin);
    Floats area = map->pixel_angle * dot(offset, offset);
    Floats chance = at_most(
        importon_density(scene, map, chain, area * (float)camera->size[0] * (float)camera->size[1], active),
        1);
    if (!task->pilot_block)
        chance *= at_most(connection_chance(task, CAMERA_CHAIN_EFFICIENCY * area * worth), 1);
    active = russian_roulette(ray, at_least(chance, LEAST_CAMERA_CHAIN_RATE), active);
    if (!any(active)) return active;
    if (stack_depth(scene)) {
        Ray start = *ray;
        start.origin = ends->origin,
        start.direction = normalise(pick3(active, offset, splat3(scene->lights.main_direction)));
        ends->medium_stack = medium_stack_at_camera(&scene->geometry, &task->view, &start, too_nested);
    }
    start_chain_search(map, &chain->search, &ray->random, active);
    return active;
}

KILN_FN void restore_vertex(const Scene *scene, const CameraChain *chain, Mask active, LightVertex *vertex) {
    vertex->in_medium = active & (chain->medium != NO_COLLISION),
    vertex->on_surface = and_not(active, vertex->in_medium);
    vertex->light_end = chain->light_end, vertex->light = chain->light;
    if (has_media(scene)) vertex->phase = scatterer_of(&scene->media, chain->medium, vertex->in_medium).phase;
    if (!any(vertex->on_surface)) return;
    Path path;
    memset(&path, 0, sizeof path);
    path.ray = chain->connection.ray, path.hit = chain->hit;
    describe_interface(scene, &path.ray, &chain->connection.medium_stack, &path.hit, vertex->on_surface,
                       &vertex->interface);
    set_up_vertex(scene, &path, &vertex->interface, vertex->on_surface, &vertex->surface);
}

/* For chains whose first walk has converged: makes their connections, before the division by the chance of
 * finding them. Returns those that have any light. */
KILN_STAGE Mask evaluate_camera_chain(const Scene *scene, const Task *task, CameraChain *chain,
                                      const volatile int *cancel, Mask active, Connection *connection,
                                      Mask *too_nested) {
    const Camera *camera = &task->view.camera;
    const ChainEnds *ends = &chain->search.ends;
    const FoundChain *found = &chain->search.found;
    *connection = chain->connection;
    Ray *ray = &connection->ray;
    ray->random = random_fork(&chain->connection.ray.random);
    Vec3 offset = sub(ends->target, ends->origin);
    Footprint footprint = camera_footprint(camera, found->direction);
    Floats past_start = 2.0f * footprint.width / footprint.widening + length(offset);
    ImagePoint image = project_point(camera, along(ends->origin, found->direction, past_start), chain->lens);
    active &= image.is_ahead & is_in_frame(task, image.at) & (found->length <= LONGEST_CAMERA_CHAIN);
    if (!any(active)) return active;

    Path path = chain_along(ends, found->direction, random_fork(&ray->random));
    trace_chain(scene, ends, found->length, cancel, &path, active);
    Floats per_distance;
    Vec3 last = toward_target(ends, path.ray.origin, &per_distance);
    ChainJacobian jacobian = chain_jacobian(&path, per_distance);
    Floats distance = 1.0f / per_distance,
           area = chain_weight_area(&path, &jacobian, footprint.widening, distance, offset);
    active &= (path.chain.length == found->length) & (area > 0.0f);
    LightVertex vertex;
    restore_vertex(scene, chain, active, &vertex);
    Response response = respond_toward(ray, &vertex, negate(last), active);
    connection->at = image.at, connection->ratio = area * response.ratio_per_area;
    ray->throughput =
        spectrum_scale(spectrum_mul(spectrum_mul(ray->throughput, path.ray.throughput), response.intensity),
                       1.0f / chain_footprint(&jacobian, footprint.widening, distance));
    ray->origin = path.ray.origin, ray->direction = last, ray->length = distance,
    ray->bounces = path.ray.bounces;
    if (any(vertex.on_surface)) { /* the last leg ends just clear of the surface */
        const SurfacePoint *point = &vertex.surface.point;
        Floats clearance = (point->ray_offset + 2 * ROUNDING * distance) / absolute(dot(last, point->normal));
        ray->length = positive_part(distance - zero_unless(vertex.on_surface, clearance));
    }
    active &= has_light(ray->throughput);
    if (!task->pilot_block)
        active = russian_roulette(ray, connection_chance(task, connection->ratio), active);
    connection->medium_stack = path.medium_stack;
    active = trace_connection(scene, connection, cancel, active, too_nested);
    if (scene->geometry.has_sides)
        connection->is_astray |= vertex.in_medium & (connection->medium_stack.inside[0] !=
                                                     chain->connection.medium_stack.inside[0]);
    return active;
}

#endif
