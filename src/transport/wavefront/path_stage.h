/* Flies paths, and scatters them in media until they reach a surface or leave the scene. */
#ifndef KILN_TRANSPORT_WAVEFRONT_PATH_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_PATH_STAGE_H

#include "transport/variance/equiangular.h"
#include "transport/variance/first_collision_splitting.h"
#include "transport/variance/guided_collision.h"
#include "transport/variance/splitting.h"
#include "transport/wavefront/flight_batch.h"

KILN_FN void restart_paths(const Scene *scene, PathFlight *flying, Mask active) {
    Path *path = &flying->path;
    find_surface(scene, &path->ray, &path->medium_stack, splat(FAR), &path->hit, active);
    start_flight(scene, COLLIDE, &path->ray, path->hit, &path->medium_stack, &flying->flight, active);
}

KILN_FN void start_waiting_paths(Tracer *tracer, PathFlight *flying, Mask live) {
    const Scene *scene = tracer->scene;
    Path *path = &flying->path;
    Mask active = live & is_unstarted(scene, &flying->flight);
    if (!team_any(active)) return;
    Mask undrawn = active & (flying->flight.depth == 0.0f); /* forced collisions come with their depths */
    if (has_media(scene)) draw_depth(scene, &flying->flight, flight_number(scene, path, 0, active), undrawn);
    find_surface(scene, &path->ray, &path->medium_stack, splat(FAR), &path->hit, active);
    if (takes_equiangular(tracer)) {
        Mask sampled = active;
        VolumeVertex sample = equiangular_of_flight(scene, path, &sampled);
        PUSH(&tracer->vertices, &sample, sampled);
    }
    start_flight(scene, COLLIDE, &path->ray, path->hit, &path->medium_stack, &flying->flight, active);
}

KILN_FN void send_vertex(Tracer *tracer, PathFlight *flying, Mask active) {
    const Scene *scene = tracer->scene;
    if (!scene->lights.distant_count && !has_local_lights(scene)) return;
    Path *path = &flying->path;
    active &= uniform(&path->ray.random) < visit_chance(scene, flying->flight.cell_word, path->ray.bounces);
    if (!team_any(active)) return;
    VolumeVertex vertex = {path->ray,
                           flying->flight.medium,
                           flying->flight.cell_word,
                           path->subpath_ratio,
                           path->medium_stack,
                           has_light_paths(scene) ? camera_end_at(path, path->ray.origin, splat(1), active)
                                                  : splat(0)};
    vertex.ray.random = random_fork(&path->ray.random);
    PUSH(&tracer->vertices, &vertex, active);
}

/* The queue must still take back the batch in hand, and the paths that wait at surfaces. */
KILN_FN bool has_room_for_copies(const Tracer *tracer) {
    return queue_room(&tracer->paths) >= BATCH + 2 * TEAM_SIZE;
}

KILN_FN SplitOutcome split_paths(Tracer *tracer, PathFlight *flying, int round, Mask collided) {
    const Media *media = &tracer->scene->media;
    Mask has_room = mask_if(has_room_for_copies(tracer));
    Mask first = split_first_collision(media, &tracer->film, flying, has_room, collided);
    SplitOutcome outcome = {mask_if(false), mask_if(false)};
    if (media->importance_map_count && round % STEPS_PER_WINDOW_CHECK == 0)
        outcome = apply_weight_window(media, flying, has_room, and_not(collided, first));
    outcome.split |= first;
    if (!team_any(outcome.split)) return outcome;
    PathFlight copy = split_copy(flying, outcome.split);
    PUSH_PATH(tracer, paths, &copy, outcome.split);
    return outcome;
}

/* A guided path is queued in flight, since one that is not yet started would get an equiangular sample. */
KILN_STAGE Mask guided_scatter(Tracer *tracer, PathFlight *flying, Phase phase, Mask active) {
    const Scene *scene = tracer->scene;
    const Ray *ray = &flying->path.ray;
    Guidance guidance;
    read_guidance(&scene->guiding, ray->origin, splat_int(GUIDING_MEDIA), spectrum_max(ray->throughput),
                  has_room_for_copies(tracer), active, &guidance);
    if (team_any(guidance.rate > 0.0f)) {
        PathFlight guided;
        Mask started = mask_if(false);
        memset(&guided, 0, sizeof guided);
        if (any(guidance.rate > 0.0f))
            started = guide_from_collision(scene, &guidance, flying, &phase, &guided);
        if (any(started)) restart_paths(scene, &guided, started);
        PUSH_PATH(tracer, paths, &guided, started);
    }
    return scatter_beside_guided(scene, &tracer->film, &guidance, flying, &phase, active);
}

/* One event in a medium, from the collision to the next direction. Returns the paths that go on. */
KILN_FN Mask scatter(Tracer *tracer, PathFlight *flying, Mask active) {
    const Scene *scene = tracer->scene;
    Path *path = &flying->path;
    Ray *ray = &path->ray;
    observe(tracer->task, EVENT_COLLISION, ray, active);
    Scatterer scatterer = scatterer_of(&scene->media, flying->flight.medium, active);
    film_count_path(&tracer->film, TALLY_PILOT_COLLIDED, ray->tag, active & (ray->bounces == 0));
    Mask emits = collision_emits(scene, ray, &scatterer, active);
    if (team_any(emits))
        film_add(&tracer->film, ray->tag, ray->bounces, spectrum_mul(ray->throughput, scatterer.source),
                 emits);
    active &= ray->bounces < scene->max_bounces;

    move_to_collision(scene, ray, &path->medium_stack, &scatterer, active);
    send_vertex(tracer, flying, active);
    if (has_guiding(scene)) {
        PathFlight copy = *flying;
        active = guided_scatter(tracer, &copy, scatterer.phase, active);
        *flying = copy;
        return active;
    }
    active = survive_collision(ray, active);
    scatter_with_subpaths(scene, path, &scatterer.phase, flying->flight.cell_word, active);
    return active;
}

/* Passes on the paths whose flight ended without a collision. */
KILN_FN void arrive(Tracer *tracer, Path *path, Mask active) {
    Mask escaped = active & (path->hit.shape < 0);
    if (team_any(escaped)) {
        observe(tracer->task, EVENT_ESCAPE, &path->ray, escaped);
        Spectrum light =
            has_light_paths(tracer->scene)
                ? shared_distant_radiance(tracer->scene, path, escaped)
                : distant_radiance(&tracer->scene->lights, path->ray.direction, path->inverse_pdf, escaped);
        film_add(&tracer->film, path->ray.tag, path->ray.bounces, spectrum_mul(path->ray.throughput, light),
                 escaped);
    }
    if (has_shapes(tracer->scene)) PUSH_PATH(tracer, arrivals, path, and_not(active, escaped));
}

KILN_LOOP_STAGE void path_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    PathFlight paths[PACKETS];
    Mask taken[PACKETS], arrived[PACKETS];
    FlightBatch batch;
    batch_begin(&batch, &tracer->paths);
    FOR_EACH_PACKET (k, &batch) {
        PathFlight *w = &paths[k];
        taken[k] = POP_PATH(tracer, paths, w), arrived[k] = mask_if(false);
        batch_join(&batch, k, &w->path.ray, &w->flight, &w->path.medium_stack, taken[k]);
        start_waiting_paths(tracer, w, taken[k]);
    }
    do {
        batch_step(scene, COLLIDE, &batch);
        Mask turned[PACKETS];
        FOR_EACH_PACKET (k, &batch) {
            Mask ended = batch_ended(&batch, k);
            Mask collided = ended & (paths[k].flight.medium != NO_COLLISION) & mask_if(has_media(scene));
            arrived[k] |= and_not(ended, collided);
            batch.live[k] = and_not(batch.live[k], ended);
            turned[k] = collided;
            if (!has_media(scene) || !team_any(collided)) continue;
            SplitOutcome outcome = split_paths(tracer, &paths[k], batch.rounds, collided);
            turned[k] = scatter(tracer, &paths[k], and_not(collided, outcome.split | outcome.dropped));
            batch.live[k] |= turned[k] | outcome.split;
        }
        FOR_EACH_PACKET (k, &batch)
            if (any(turned[k])) restart_paths(scene, &paths[k], turned[k]);
    } while (batch_goes_on(&batch) && queue_room(&tracer->vertices) >= BATCH);
    FOR_EACH_PACKET (k, &batch) {
        Path *path = &paths[k].path;
        check_endless(&tracer->film, path, batch.live[k]);
        film_count_steps(&tracer->film, path->ray.tag, batch.step_counts[k], taken[k]);
        Mask sound =
            drop_nonfinite(&tracer->film, &path->ray,
                           path->inverse_pdf + path->subpath_ratio + paths[k].flight.depth, taken[k]);
        arrive(tracer, path, arrived[k] & sound);
        PUSH_PATH(tracer, paths, &paths[k], batch.live[k] & sound);
    }
}

#endif
