/* Traces a work item's light paths, and connects each of their receivers to the camera (light tracing). A
 * lane whose path has ended starts another. Connections wait in a queue for their shadow rays. */
#ifndef KILN_TRANSPORT_WAVEFRONT_LIGHT_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_LIGHT_STAGE_H

#include "transport/wavefront/gather_stage.h"

KILN_STAGE void connection_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    Film *film = &tracer->film;
    Connection connection;
    Mask taken = POP(&tracer->connections, &connection), too_nested = mask_if(false);
    Mask seen = trace_connection(scene, &connection, film->cancel, taken, &too_nested);
    check_nesting(film, too_nested);
    seen &= drop_nonfinite(film, &connection.ray, connection.ratio, taken);
    if (scene->geometry.has_sides)
        connection.is_astray |= connection.medium_stack.inside[0] != tracer->task->view.region;
    count_light_steps(film, splat(1), taken);
    score_connections(film, &connection, seen);
}

/* Projects a point through a random place of the lens. Returns the lanes in which it is in the frame. */
KILN_FN Mask look_at(const Task *task, Vec3 point, Random *random, ImagePoint *image) {
    *image = project_point(&task->view.camera, point, uniform2(random));
    return image->is_ahead & is_in_frame(task, image->at);
}

/* For connections whose ray has its origin and its flux. */
KILN_FN void send_connection(Tracer *tracer, Connection *connection, const ImagePoint *image,
                             Response response, Mask active) {
    const Task *task = tracer->task;
    Ray *ray = &connection->ray;
    Floats area = footprint_area(camera_footprint(&task->view.camera, image->direction), image->distance);
    connection->at = image->at, connection->ratio = area * response.ratio_per_area;
    ray->direction = negate(image->direction), ray->length = image->distance;
    ray->throughput = spectrum_scale(spectrum_mul(ray->throughput, response.intensity), 1.0f / area);
    active &= has_light(ray->throughput);
    if (!task->pilot_block)
        active = russian_roulette(ray, connection_chance(task, connection->ratio), active);
    PUSH(&tracer->connections, connection, active);
    if (tracer->connections.count >= TEAM_SIZE) connection_stage(tracer);
}

KILN_FN Connection connection_of(LightPath *light) {
    Path *path = &light->path;
    Connection connection = {path->ray, vec2(splat(0), splat(0)), splat(0), light->is_astray,
                             path->medium_stack};
    connection.ray.random = random_fork(&path->ray.random);
    connection.ray.throughput = spectrum_scale(path->ray.throughput, light->power);
    return connection;
}

KILN_FN void connect_to_camera(Tracer *tracer, LightPath *light, const LightVertex *vertex, Mask active) {
    ImagePoint image;
    active &= look_at(tracer->task, vertex->position, &light->path.ray.random, &image);
    if (!team_any(active)) return;
    Response response = respond_toward(&light->path.ray, vertex, negate(image.direction), active);
    Connection connection = connection_of(light);
    Ray *ray = &connection.ray;
    ray->direction = negate(image.direction);
    Mask on_surface = active & vertex->on_surface, too_nested = mask_if(false);
    if (any(on_surface)) {
        ray->origin = pick3(on_surface, offset_origin(&vertex->surface.point, ray->direction), ray->origin);
        too_nested =
            leave_interface_in(tracer->scene, &vertex->interface, ray, &connection.medium_stack, on_surface);
    }
    check_nesting(&tracer->film, too_nested);
    send_connection(tracer, &connection, &image, response, active);
}

KILN_STAGE void keep_photons(Tracer *tracer, LightPath *light, const LightVertex *vertex, Ints medium,
                             Mask active) {
    StoredPhoton photon = {vertex->position,  light->path.hit, medium,
                           vertex->light_end, vertex->light,   connection_of(light)};
    store_photon(tracer, &photon, active);
}

/* For paths that have just started. */
KILN_STAGE void connect_lamps(Tracer *tracer, LightPath *light, Mask active) {
    const Source *source = &light->source;
    active &= (source->node > 0) & (source->end.per_radiance > 0.0f) &
              (uniform(&light->path.ray.random) < GLINT_RATE);
    if (!team_any(active)) return;
    StoredPhoton photon;
    memset(&photon, 0, sizeof photon);
    photon.position = source->position, photon.light = source->end;
    photon.medium =
        pick_int(has_flag(source->flags, SHAPE_TWO_SIDED), splat_int(ON_TWO_SIDED_LAMP), splat_int(ON_LAMP));
    Ray *ray = &photon.connection.ray;
    ray->direction = source->normal, ray->length = source->ray_offset;
    ray->throughput = spectrum_scale(light->path.ray.throughput, light->power * (1 / GLINT_RATE));
    if (tracer->task->view.gather_map) store_photon(tracer, &photon, active);

    ImagePoint image;
    active &= look_at(tracer->task, source->position, &light->path.ray.random, &image);
    if (!team_any(active)) return;
    Response response = lamp_response(&photon, negate(image.direction));
    SurfacePoint point = {source->position, source->normal, source->ray_offset};
    ray->origin = offset_origin(&point, negate(image.direction));
    ray->random = random_fork(&light->path.ray.random);
    /* A lamp that names its media has the path's medium only on the path's side. */
    photon.connection.medium_stack = light->path.medium_stack;
    Mask same_side =
        dot(light->path.ray.direction, source->normal) * dot(image.direction, source->normal) < 0.0f;
    ray->throughput = spectrum_scale(ray->throughput, pick(photon.medium == ON_LAMP, splat(1), splat(2)));
    if (tracer->task
            ->pilot_block) { /* stratified camera rays suit all but a lamp that is smaller than a pixel */
        Floats area =
            footprint_area(camera_footprint(&tracer->task->view.camera, image.direction), image.distance);
        active &= area * glint_light_end(photon.light) > GLINT_RATE;
    }
    send_connection(tracer, &photon.connection, &image, response, active & same_side);
}

/* Sets up the vertices at the end of the paths' flights. Those `passing` cross a null interface. */
KILN_FN void reach_vertex(const Scene *scene, LightPath *light, Ints medium, Mask active, LightVertex *vertex,
                          Mask *passing) {
    Path *path = &light->path;
    Ray *ray = &path->ray;
    vertex->in_medium = active & (medium != NO_COLLISION);
    vertex->on_surface = and_not(active, vertex->in_medium) & (path->hit.shape >= 0);
    *passing = mask_if(false);
    if (has_media(scene) && any(vertex->in_medium)) {
        Scatterer scatterer = scatterer_of(&scene->media, medium, vertex->in_medium);
        move_to_collision(scene, ray, &path->medium_stack, &scatterer, vertex->in_medium);
        vertex->phase = scatterer.phase;
    }
    vertex->position = ray->origin;
    if (!any(vertex->on_surface)) return;
    Interface *interface = &vertex->interface;
    describe_interface(scene, ray, &path->medium_stack, &path->hit, vertex->on_surface, interface);
    if (scene->geometry.has_sides && stack_depth(scene))
        light->is_astray |= vertex->on_surface & (interface->before[0] != path->medium_stack.inside[0]);
    Mask scatters = scatters_at(scene, path, interface, vertex->on_surface, passing);
    *passing &= vertex->on_surface;
    set_up_vertex(scene, path, interface, scatters, &vertex->surface);
    vertex->on_surface = scatters & is_reversible(&interface->surface, &vertex->surface, ray->direction);
    vertex->position = pick3(scatters, interface->surface.point.position, vertex->position);
    ray->bounces += scatters & 1;
}

/* Takes each path to its next vertex, and through it. Returns those that go on. */
KILN_STAGE Mask advance_light_paths(Tracer *tracer, LightPath *light, Mask taken) {
    const Scene *scene = tracer->scene;
    Path *path = &light->path;
    Ray *ray = &path->ray;
    Ints medium = sample_free_flight(scene, path, tracer->film.cancel, taken);
    LightVertex vertex;
    Mask passing;
    reach_vertex(scene, light, medium, taken, &vertex, &passing);
    Mask receives = vertex.in_medium;
    if (any(vertex.on_surface)) receives |= vertex.on_surface & has_nonspecular_lobe(&vertex.surface.bsdf);
    receives &= (ray->bounces <= scene->emission.most_bounces) & has_light(ray->throughput);
    vertex.light = light_end_at(scene, light, vertex.position, receives & (light->light_end == 0.0f));
    vertex.light_end = light->light_end;
    connect_to_camera(tracer, light, &vertex, receives);
    if (tracer->task->view.gather_map)
        keep_photons(tracer, light, &vertex, medium,
                     receives & (ray->bounces < scene->emission.most_bounces));

    Mask short_enough = ray->bounces < scene->emission.most_bounces, going = passing,
         too_nested = mask_if(false);
    if (any(vertex.on_surface))
        going |= turn_on_surface(scene, light, &vertex, vertex.on_surface & short_enough);
    if (any(going)) {
        ray->origin = pick3(going, next_origin(path, &vertex.interface.surface, going), ray->origin);
        too_nested = leave_interface_in(scene, &vertex.interface, ray, &path->medium_stack, going);
    }
    check_nesting(&tracer->film, too_nested);
    if (has_media(scene) && any(vertex.in_medium))
        going |= turn_in_medium(light, &vertex, vertex.in_medium & short_enough);
    count_light_steps(&tracer->film, splat(3), taken);
    return going & drop_nonfinite(&tracer->film, ray, splat(0), going);
}

/* Starts the paths of these numbers in the `idle` lanes. Returns those that have any light. */
KILN_STAGE Mask restart_light_paths(Tracer *tracer, LightPath *light, Ints number, Mask idle) {
    const Task *task = tracer->task;
    Random item = light_item_random(task, STREAM_LIGHT_PATHS);
    LightPath fresh;
    memset(&fresh, 0, sizeof fresh);
    fresh.path.ray.random = random_child(item, (Bits)number);
    fresh.path.sobol.scramble = item.counter ^ item.key;
    fresh.path.sobol.reversed_index = reverse_bits((Bits)number);
    Mask too_nested = mask_if(false);
    Mask lit =
        emit_light_paths(tracer->scene, task->view.region, tracer->film.cancel, idle, &fresh, &too_nested);
    check_nesting(&tracer->film, too_nested);
    connect_lamps(tracer, &fresh, lit);
    COPY_LANES(light, &fresh, idle);
    return lit;
}

KILN_STAGE void trace_light_paths(Tracer *tracer) {
    LightPath light;
    memset(&light, 0, sizeof light);
    tracer->workspace->sample_weights[0] = tracer->task->weight; /* for the pilot run's tally */
    Ints number = team_places();
    Mask active = mask_if(false);
    while (tracer->film.outcome == TRACE_FINISHED) {
        Mask idle = and_not(number < tracer->task->light_paths, active);
        if (!team_any(active | idle)) break;
        if (4 * team_count(idle) >= team_count(active)) {
            active |= restart_light_paths(tracer, &light, number, idle);
            number += idle & TEAM_SIZE;
        }
        active = advance_light_paths(tracer, &light, active);
        check_cancel(&tracer->film);
    }
    if (tracer->photon_count) gather_photons(tracer);
    run_gathers(tracer, 1);
    if (tracer->connections.count) connection_stage(tracer);
}

#endif
