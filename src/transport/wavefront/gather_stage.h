/* Stores a batch of photons, sends gather rays past them, and solves the pairs that meet. A batch is so small
 * that testing every photon against a ray costs less than tracing that ray. */
#ifndef KILN_TRANSPORT_WAVEFRONT_GATHER_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_GATHER_STAGE_H

#include "transport/wavefront/tracer.h"

enum { STEPS_PER_CHAIN = 2 }; /* its cost, for the pilot run */

enum { STREAM_LIGHT_PATHS = 0x11947, STREAM_GATHER_RAYS = 0x6a73e };

/* With the halves of the pass's name swapped, so that these streams are none of its pixels'. */
KILN_FN Random light_item_random(const Task *task, uint32_t stream) {
    Random pass = {splat_bits(task->stream[1]), splat_bits(task->stream[0])};
    return random_child(random_child(pass, splat_bits(stream)), splat_bits(task->light_item));
}

/* Takes each gather through one attempt: its first, or a trial. */
KILN_STAGE void gather_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    const Task *task = tracer->task;
    const GatherMap *map = gather_map_of(scene, &task->view);
    Film *film = &tracer->film;
    Gather gather;
    Mask taken = POP(&tracer->gathers, &gather), in_trial = taken & (gather.trials > 0), possible = taken;
    Connection *kept = &gather.photon.connection;
    if (any(in_trial)) {
        gather.seed =
            pick3(in_trial, direction_in_ellipse(&gather.ellipse, uniform2(&kept->ray.random)), gather.seed);
        possible = and_not(taken, in_trial & (gather_rays_toward(&task->view.camera, map, &gather,
                                                                 gather.seed, in_trial) == 0.0f));
    }
    AimedChain solved;
    memset(&solved, 0, sizeof solved);
    Ints steps = splat_int(1);
    Mask converged = solve_gather(scene, map, &gather, possible, &solved, &steps);
    count_light_steps(film, to_floats(steps * STEPS_PER_CHAIN), taken);

    /* A chain so cramped that rounding hides it from the trials would keep them going for ever. */
    Mask again =
        in_trial &
        ((converged & (length(sub(aimed_direction(&solved), gather.ellipse.centre)) < solved.tolerance)) |
         (gather.trials >= MOST_GATHER_TRIALS));
    Floats failures = to_floats(gather.trials - 1) * gather.trial_weight;
    Mask first = and_not(converged, in_trial), live = and_not(in_trial, again);
    if (team_any(first)) {
        first = confirm_gather(scene, &gather, film->cancel, first, &solved);
        Ellipse ellipse = gather_ellipse(map, &gather.ends, &solved);
        COPY_LANES(&gather.ellipse, &ellipse, first);
        Connection connection;
        Mask too_nested = mask_if(false);
        Mask lit = connect_gather(scene, task, &gather, &solved, film->cancel,
                                  first & is_in_ellipse(&ellipse, gather.seed), &connection, &too_nested);
        check_nesting(film, too_nested);
        lit = drop_nonfinite(film, &connection.ray, connection.ratio, lit);
        COPY_LANES(kept, &connection, lit);
        Floats chance = trial_chance(&gather.ends, &solved);
        Mask tried = lit & (uniform(&kept->ray.random) < chance);
        gather.trial_weight = pick(tried, 1.0f / chance, gather.trial_weight);
        live |= tried, again |= and_not(lit, tried);
    }
    if (team_any(again)) {
        Connection connection = *kept;
        connection.ray.throughput =
            spectrum_scale(connection.ray.throughput, 1.0f + zero_unless(in_trial, failures));
        score_connections(film, &connection, again);
    }
    gather.trials += 1;
    PUSH(&tracer->gathers, &gather, live);
}

/* Until fewer than `least` are waiting. */
KILN_FN void run_gathers(Tracer *tracer, int least) {
    while (tracer->gathers.count >= least) {
        gather_stage(tracer);
        check_cancel(&tracer->film);
        if (tracer->film.outcome != TRACE_FINISHED) tracer->gathers.count = 0;
    }
}

KILN_FN Floats photon_word(const Tracer *tracer, int word, int photon) {
    return floats_of_bits(splat_bits(tracer->workspace->photons[word][photon]));
}

/* Queues the gathers of one photon. Where it would get more than one on average, they face Russian roulette.
 */
KILN_STAGE void pair_with_photon(Tracer *tracer, Gather *gather, Path *path, Floats gather_rays, int photon,
                                 Mask active) {
    UNROLLED for (int i = 0; i < WORDS(StoredPhoton); i++) {
        Floats word = photon_word(tracer, i, photon);
        memcpy((Floats *)&gather->photon + i, &word, sizeof word);
    }
    Ray *ray = &gather->photon.connection.ray;
    Vec3 position = gather->ends.target = gather->photon.position;
    ray->random = random_fork(&path->ray.random);
    Floats distance = length(sub(position, path->ray.origin));
    ChainJacobian jacobian = chain_jacobian(path, 1.0f / distance);
    active &= ray->bounces + path->ray.bounces <= tracer->scene->emission.most_bounces;
    active = russian_roulette(ray,
                              1.0f / expected_gathers(gather_rays, chain_area(&jacobian, distance),
                                                      sub(position, gather->ends.origin)),
                              active);
    PUSH(&tracer->gathers, gather, active);
    run_gathers(tracer, TEAM_SIZE);
}

/* Follows the gather rays of these numbers, and pairs each of their legs with the photons that it passes. */
KILN_STAGE void trace_gather_rays(Tracer *tracer, Random random, Ints number, Mask active) {
    const Scene *scene = tracer->scene;
    const View *view = &tracer->task->view;
    const GatherMap *map = gather_map_of(scene, view);
    Gather gather;
    memset(&gather, 0, sizeof gather);
    Floats u = at_most((to_floats(number) + uniform(&random)) / (float)map->rays, BELOW_ONE);
    Ints cell = sample_discrete(&map->cells, splat_int(0), u, active).index;
    Vec2 within = uniform2(&random);
    Vec2 at = vec2(map->corner[0] + (to_floats(cell % GATHER_MAP_SIDE) + within.x) * map->cell[0],
                   map->corner[1] + (to_floats(cell / GATHER_MAP_SIDE) + within.y) * map->cell[1]);
    gather.lens = uniform2(&random);
    Mask too_nested = mask_if(false);
    active &=
        start_gather_ray(scene, view, at, gather.lens, &random, &gather.ends, &gather.seed, &too_nested);
    check_nesting(&tracer->film, too_nested & active);
    Floats gather_rays = first_path_ends(scene, view, at, gather.seed, 1, active).gather_rays;
    Path path = chain_along(&gather.ends, gather.seed, random);
    for (int vertices = 1; vertices <= LONGEST_CAMERA_CHAIN; vertices++) {
        gather.length = splat_int(vertices);
        count_light_steps(&tracer->film, splat(STEPS_PER_CHAIN), active);
        trace_chain(scene, &gather.ends, gather.length, NULL, &path, active);
        active &= path.chain.length == vertices;
        if (!team_any(active)) return;
        Ray leg = path.ray;
        Vec3 lens = gather.ends.origin;
        for (int photon = 0; photon < tracer->photon_count; photon++) {
            Vec3 position = vec3(photon_word(tracer, 0, photon), photon_word(tracer, 1, photon),
                                 photon_word(tracer, 2, photon));
            Mask passes = active & passes_photon(map, &leg, lens, position);
            if (team_any(passes)) pair_with_photon(tracer, &gather, &path, gather_rays, photon, passes);
        }
    }
}

/* Gathers the photons that are stored, and forgets them. */
KILN_STAGE void gather_photons(Tracer *tracer) {
    Random batch = random_child(light_item_random(tracer->task, STREAM_GATHER_RAYS),
                                splat_bits(tracer->photon_batches++));
    int rays = gather_map_of(tracer->scene, &tracer->task->view)->rays;
    team_meet();
    for (int first = 0; first < rays; first += TEAM_SIZE)
        trace_gather_rays(tracer, random_child(batch, (Bits)(first + team_places())), first + team_places(),
                          first + team_places() < rays);
    team_meet();
    tracer->photon_count = 0;
}

/* A batch that is full is gathered. */
KILN_STAGE void store_photon(Tracer *tracer, const StoredPhoton *photon, Mask active) {
    Packing packing = team_packing(active);
    UNROLLED for (int i = 0; i < WORDS(StoredPhoton); i++) {
        Bits word;
        memcpy(&word, (const Bits *)photon + i, sizeof word);
        team_store(&tracer->workspace->photons[i][tracer->photon_count], word, packing);
    }
    tracer->photon_count += team_count(active);
    if (tracer->photon_count >= BATCH_PHOTONS) gather_photons(tracer);
}

#endif
