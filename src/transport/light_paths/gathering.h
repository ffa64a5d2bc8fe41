/* Unbiased photon gathering (Qin and others, 2015) joins light paths to the camera through mirrors and glass.
 * It finds the caustics that are seen through other specular surfaces. A photon is a receiver of a light
 * path.
 *
 * Gather rays follow specular chains from the camera. Where one passes close to a photon, Newton's method
 * turns it until it hits the photon, so nothing is blurred. The chain's light is divided by the chance of all
 * the gather rays that would have led to it. They lie in a small ellipse, whose area is known. Trials within
 * it are counted until one leads to the chain again, which makes up for the part that does not. */
#ifndef KILN_TRANSPORT_LIGHT_PATHS_GATHERING_H
#define KILN_TRANSPORT_LIGHT_PATHS_GATHERING_H

#include "transport/light_paths/gather_walk.h"
#include "transport/light_paths/scattering.h"

enum { MOST_GATHER_TRIALS = 1 << 16 };

/* Sets the ends and the first direction of the gather ray through `at`. Returns the lanes that have one. */
KILN_FN Mask start_gather_ray(const Scene *scene, const View *view, Vec2 at, Vec2 lens, Random *random,
                              ChainEnds *ends, Vec3 *direction, Mask *too_nested) {
    Ray ray;
    memset(&ray, 0, sizeof ray);
    Mask has_ray =
        camera_ray(&view->camera, at, lens, &ray.origin, &ray.direction) & is_principal(&view->camera, at);
    if (stack_depth(scene))
        ends->medium_stack = medium_stack_at_camera(&scene->geometry, view, &ray, too_nested);
    ends->origin = lens_position(&view->camera, lens), ends->lobes = random_bits(random);
    *direction = ray.direction;
    return has_ray;
}

/* Where in the image a ray from the lens goes. */
KILN_FN ImagePoint project_direction(const Camera *camera, const Gather *gather, Vec3 direction) {
    const ChainEnds *ends = &gather->ends;
    Footprint footprint = camera_footprint(camera, direction);
    Floats past_start = 2.0f * footprint.width / footprint.widening + length(sub(ends->target, ends->origin));
    return project_point(camera, along(ends->origin, direction, past_start), gather->lens);
}

/* The gather rays of a batch that take a direction, per steradian. */
KILN_FN Floats gather_rays_toward(const Camera *camera, const GatherMap *map, const Gather *gather,
                                  Vec3 direction, Mask active) {
    ImagePoint image = project_direction(camera, gather, direction);
    Floats density = gather_density(map, image.at, active & image.is_ahead);
    return zero_unless(density > 0.0f,
                       (float)map->rays * density / square(camera_footprint(camera, direction).widening));
}

/* The rays that would pass the photon if the Jacobian J were constant, and that are not too far off: the
 * ellipse's matrix is J^T J distance^2 / radius^2 + 1 / widest^2, and its axes are Cholesky's factor of that.
 */
KILN_FN Ellipse gather_ellipse(const GatherMap *map, const ChainEnds *ends, const AimedChain *solved) {
    Floats per_radius = solved->distance / (map->angle * length(sub(ends->target, ends->origin)));
    Vec3 x = scale(solved->jacobian.columns[0], per_radius),
         y = scale(solved->jacobian.columns[1], per_radius);
    float least = 1 / (WIDEST_GATHER * WIDEST_GATHER * map->angle * map->angle);
    Floats xx = dot(x, x), yy = dot(y, y), first = square_root(xx + least);
    Floats determinant =
        square(solved->jacobian.determinant * square(per_radius)) + least * (xx + yy + least);
    Frame frame = frame_around(solved->traced);
    Ellipse ellipse = {aimed_direction(solved),
                       {along(scale(frame.x, first), frame.y, dot(x, y) / first),
                        scale(frame.y, square_root(determinant) / first)}};
    return ellipse;
}

KILN_FN Mask is_in_ellipse(const Ellipse *ellipse, Vec3 direction) {
    Vec3 offset = sub(direction, ellipse->centre);
    return square(dot(offset, ellipse->axes[0])) + square(dot(offset, ellipse->axes[1])) < 1.0f;
}

/* A chain that hardly spreads the view is smooth too, and its first trial mostly succeeds. So the trials face
 * Russian roulette. */
KILN_FN Floats trial_chance(const ChainEnds *ends, const AimedChain *solved) {
    const float least = 0.1f;
    return clamp(least * spread_of(ends, solved), least, 1);
}

/* In the plane across its centre. */
KILN_FN Floats ellipse_area(const Ellipse *ellipse) {
    return PI / length(cross(ellipse->axes[0], ellipse->axes[1]));
}

KILN_FN Vec3 direction_in_ellipse(const Ellipse *ellipse, Vec2 u) {
    const Vec3 *axes = ellipse->axes;
    Vec3 across = cross(axes[0], axes[1]);
    Floats sine, cosine, radius = square_root(u.x) / dot(across, across);
    sine_cosine(u.y, &sine, &cosine);
    Vec3 offset =
        along(scale(cross(axes[1], across), radius * cosine), cross(across, axes[0]), radius * sine);
    return normalise(along(offset, ellipse->centre, safe_root(1.0f - dot(offset, offset))));
}

KILN_FN void restore_vertex(const Scene *scene, const StoredPhoton *photon, Mask active,
                            LightVertex *vertex) {
    vertex->in_medium = active & (photon->medium > NO_COLLISION),
    vertex->on_surface = active & (photon->medium == NO_COLLISION);
    vertex->light_end = photon->light_end, vertex->light = photon->light;
    if (has_media(scene))
        vertex->phase = scatterer_of(&scene->media, photon->medium, vertex->in_medium).phase;
    if (!any(vertex->on_surface)) return;
    Path path;
    memset(&path, 0, sizeof path);
    path.ray = photon->connection.ray, path.hit = photon->hit;
    describe_interface(scene, &path.ray, &photon->connection.medium_stack, &path.hit, vertex->on_surface,
                       &vertex->interface);
    set_up_vertex(scene, &path, &vertex->interface, vertex->on_surface, &vertex->surface);
}

KILN_FN Response lamp_response(const StoredPhoton *photon, Vec3 toward) {
    Floats cosine = dot(photon->connection.ray.direction, toward);
    Floats spread = pick(photon->medium == ON_LAMP, positive_part(cosine), 0.5f * absolute(cosine));
    Response response = {grey(spread * (1 / PI)),
                         -first_camera_end(splat(1), cosine) * glint_light_end(photon->light)};
    return response;
}

/* For gathers whose chain is confirmed, and that have their ellipse: makes their connections, which
 * lack only the count of trials. Returns those that have any light. */
KILN_STAGE Mask connect_gather(const Scene *scene, const Task *task, Gather *gather, AimedChain *solved,
                               const volatile int *cancel, Mask active, Connection *connection,
                               Mask *too_nested) {
    const Camera *camera = &task->view.camera;
    const ChainEnds *ends = &gather->ends;
    *connection = gather->photon.connection;
    Ray *ray = &connection->ray;
    ray->random = random_fork(&gather->photon.connection.ray.random);
    ImagePoint image = project_direction(camera, gather, aimed_direction(solved));
    Floats rays = gather_rays_toward(camera, gather_map_of(scene, &task->view), gather, gather->seed, active);
    active &= image.is_ahead & is_in_frame(task, image.at) & (rays > 0.0f);
    if (!any(active)) return active;
    Path *path = &solved->path;
    Vec3 last = normalise(sub(ends->target, path->ray.origin));
    PathEnds first = first_path_ends(scene, &task->view, image.at, aimed_direction(solved), 1, active);
    Floats area =
        chain_weight_area(path, &first, &solved->jacobian, solved->distance, sub(ends->target, ends->origin));
    LightVertex vertex;
    restore_vertex(scene, &gather->photon, active &= area > 0.0f, &vertex);
    Response response = respond_toward(ray, &vertex, negate(last), active);
    Mask on_lamp = gather->photon.medium < NO_COLLISION;
    Response glint = lamp_response(&gather->photon, negate(last));
    COPY_LANES(&response, &glint, on_lamp);
    SurfacePoint end = {ends->target, ray->direction, zero_unless(on_lamp, ray->length)};
    if (any(vertex.on_surface)) end = pick_point(vertex.on_surface, vertex.surface.point, end);
    connection->at = image.at, connection->ratio = area * response.ratio_per_area;
    Floats footprint = chain_area(&solved->jacobian, solved->distance) * square(first.footprint.widening);
    Floats gathers = rays * ellipse_area(&gather->ellipse) / dot(gather->seed, aimed_direction(solved));
    ray->throughput =
        spectrum_scale(spectrum_mul(spectrum_mul(ray->throughput, path->ray.throughput), response.intensity),
                       1.0f / (footprint * gathers));
    ray->origin = path->ray.origin, ray->direction = last,
    ray->bounces = path->ray.bounces + gather->photon.connection.ray.bounces;
    Floats clearance = (end.ray_offset + 2 * ROUNDING * solved->distance) / absolute(dot(last, end.normal));
    ray->length = positive_part(length(sub(ends->target, ray->origin)) -
                                zero_unless(vertex.on_surface | on_lamp, clearance));
    active &= has_light(ray->throughput) & (ray->bounces <= scene->emission.most_bounces);
    if (!task->pilot_block)
        active = russian_roulette(ray, connection_chance(task, connection->ratio), active);
    connection->medium_stack = path->medium_stack;
    active = trace_connection(scene, connection, cancel, active, too_nested);
    if (scene->geometry.has_sides)
        connection->is_astray |= vertex.in_medium & (connection->medium_stack.inside[0] !=
                                                     gather->photon.connection.medium_stack.inside[0]);
    return active;
}

#endif
