/* Traces a work item's light paths, and connects each of their receivers to the camera (light tracing). A
 * lane whose path has ended starts another. Connections wait in a queue for their shadow rays. */
#ifndef KILN_TRANSPORT_WAVEFRONT_LIGHT_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_LIGHT_STAGE_H

#include "transport/wavefront/manifold_stage.h"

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

KILN_FN void connect_to_camera(Tracer *tracer, LightPath *light, const LightVertex *vertex, Mask active) {
    const Scene *scene = tracer->scene;
    const Task *task = tracer->task;
    const Camera *camera = &task->view.camera;
    Ray *arriving = &light->path.ray;
    Vec2 lens = uniform2(&arriving->random);
    Vec3 origin = vertex->position;
    const SurfacePoint *point = &vertex->surface.point;
    ImagePoint image = project_point(camera, origin, lens);
    active &= image.is_ahead & is_in_frame(task, image.at);
    if (!team_any(active)) return;
    Response response = respond_toward(arriving, vertex, negate(image.direction), active);
    Floats area = footprint_area(camera_footprint(camera, image.direction), image.distance);

    Connection connection = {*arriving, image.at, area * response.ratio_per_area, light->is_astray,
                             light->path.medium_stack};
    Ray *ray = &connection.ray;
    ray->random = random_fork(&arriving->random);
    ray->throughput = spectrum_scale(spectrum_mul(ray->throughput, response.intensity), light->power / area);
    active &= has_light(ray->throughput);
    if (!task->pilot_block) active = russian_roulette(ray, connection_chance(task, connection.ratio), active);
    ray->direction = negate(image.direction), ray->length = image.distance;
    Mask on_surface = active & vertex->on_surface, too_nested = mask_if(false);
    if (any(on_surface)) {
        ray->origin = pick3(on_surface, offset_origin(point, ray->direction), ray->origin);
        too_nested = leave_interface_in(scene, &vertex->interface, ray, &connection.medium_stack, on_surface);
    }
    check_nesting(&tracer->film, too_nested);
    PUSH(&tracer->connections, &connection, active);
}

KILN_STAGE void send_camera_chains(Tracer *tracer, LightPath *light, const LightVertex *vertex, Ints medium,
                                   Mask active) {
    Path *path = &light->path;
    CameraChain chain;
    memset(&chain, 0, sizeof chain);
    Ray *ray = &chain.connection.ray;
    *ray = path->ray;
    ray->random = random_fork(&path->ray.random);
    ray->throughput = spectrum_scale(ray->throughput, light->power);
    chain.connection.is_astray = light->is_astray, chain.connection.medium_stack = path->medium_stack;
    chain.hit = path->hit, chain.medium = medium, chain.light_end = vertex->light_end,
    chain.light = vertex->light;
    BsdfValue typical = {grey(splat(0)), splat(0.25f)};
    Floats worth = response_of(typical, splat(1), splat(1), vertex->light_end, vertex->light).ratio_per_area;
    Mask too_nested = mask_if(false);
    active =
        start_camera_chain(tracer->scene, tracer->task, &chain, vertex->position, worth, active, &too_nested);
    check_nesting(&tracer->film, too_nested & active);
    PUSH(&tracer->camera_chains, &chain, active);
}

KILN_STAGE void camera_chain_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    const PhotonMap *map = importon_map_of(scene, &tracer->task->view);
    Film *film = &tracer->film;
    CameraChain chain;
    Mask taken = POP(&tracer->camera_chains, &chain);
    Connection connection = chain.connection;
    SearchOutcome outcome = run_searches(scene, map, &chain.search, &chain.connection.ray.random, taken);
    count_light_steps(film, to_floats(outcome.steps), taken);
    connection.ray.random = random_fork(&chain.connection.ray.random);
    connection.ray.throughput = spectrum_scale(connection.ray.throughput, inverse_chance(&chain.search));
    if (team_any(outcome.again)) score_connections(film, &connection, outcome.again);
    if (team_any(outcome.converged)) {
        Mask too_nested = mask_if(false);
        Mask lit = evaluate_camera_chain(scene, tracer->task, &chain, film->cancel, outcome.converged,
                                         &connection, &too_nested);
        check_nesting(film, too_nested);
        lit = drop_nonfinite(film, &connection.ray, connection.ratio, lit);
        COPY_LANES(&chain.connection, &connection, lit);
        start_trial(map, &chain.search, &chain.connection.ray.random, lit);
        outcome.live |= lit;
    }
    PUSH(&tracer->camera_chains, &chain, outcome.live);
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
    if (tracer->task->view.importon_map)
        send_camera_chains(tracer, light, &vertex, medium,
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
    enum { STREAM_LIGHT_PATHS = 0x11947 };
    const Task *task = tracer->task;
    Random pass = {splat_bits(task->stream[1]), splat_bits(task->stream[0])};
    Random item =
        random_child(random_child(pass, splat_bits(STREAM_LIGHT_PATHS)), splat_bits(task->light_item));
    LightPath fresh;
    memset(&fresh, 0, sizeof fresh);
    fresh.path.ray.random = random_child(item, (Bits)number);
    fresh.path.sobol.scramble = item.counter ^ item.key;
    fresh.path.sobol.reversed_index = reverse_bits((Bits)number);
    Mask too_nested = mask_if(false);
    Mask lit =
        emit_light_paths(tracer->scene, task->view.region, tracer->film.cancel, idle, &fresh, &too_nested);
    check_nesting(&tracer->film, too_nested);
    COPY_LANES(light, &fresh, idle);
    return lit;
}

/* Until fewer than `least` are waiting. */
KILN_FN void run_camera_chains(Tracer *tracer, int least) {
    for (check_cancel(&tracer->film);
         tracer->camera_chains.count >= least && tracer->film.outcome == TRACE_FINISHED;
         check_cancel(&tracer->film))
        camera_chain_stage(tracer);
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
        if (tracer->connections.count >= TEAM_SIZE) connection_stage(tracer);
        run_camera_chains(tracer, TEAM_SIZE);
    }
    run_camera_chains(tracer, 1);
    if (tracer->connections.count) connection_stage(tracer);
}

#endif
