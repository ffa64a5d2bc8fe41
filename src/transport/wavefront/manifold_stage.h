/* Takes manifold samples through their walks, until so many lanes are idle that packing the rest pays. */
#ifndef KILN_TRANSPORT_WAVEFRONT_MANIFOLD_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_MANIFOLD_STAGE_H

#include "transport/wavefront/tracer.h"

typedef struct {
    Mask live, converged, again; /* as in chain_search_step */
    Ints steps;
} SearchOutcome;

KILN_STAGE SearchOutcome run_searches(const Scene *scene, const PhotonMap *map, ChainSearch *search,
                                      Random *random, Mask taken) {
    enum { MOST_ROUNDS = 16, STEPS_PER_ROUND = 4 };
    SearchOutcome outcome = {taken, mask_if(false), mask_if(false), splat_int(0)};
    for (int round = 0; round < MOST_ROUNDS && 2 * team_count(outcome.live) > team_count(taken); round++) {
        outcome.steps += (outcome.live & 1) * STEPS_PER_ROUND;
        outcome.live =
            chain_search_step(scene, map, search, random, outcome.live, &outcome.converged, &outcome.again);
    }
    return outcome;
}

KILN_STAGE void manifold_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    Film *film = &tracer->film;
    ManifoldSample sample;
    Mask taken = POP(&tracer->manifolds, &sample), too_nested = mask_if(false);
    SearchOutcome outcome =
        run_searches(scene, &scene->photon_map, &sample.search, &sample.ray.random, taken);
    Mask live = outcome.live, converged = outcome.converged;
    film_count_steps(film, sample.ray.tag, outcome.steps, taken);
    film_add(film, sample.ray.tag, sample.ray.bounces,
             spectrum_scale(sample.ray.throughput, inverse_chance(&sample.search)), outcome.again);
    if (team_any(converged)) {
        Ray light;
        Mask lit = evaluate_chain(scene, &sample, film->cancel, converged, &light, &too_nested);
        check_nesting(film, too_nested);
        lit &= drop_nonfinite(film, &light, splat(0), converged);
        keep_chain(&sample, &light, lit);
        start_trial(&scene->photon_map, &sample.search, &sample.ray.random, lit);
        live |= lit;
    }
    PUSH(&tracer->manifolds, &sample, live);
}

#endif
