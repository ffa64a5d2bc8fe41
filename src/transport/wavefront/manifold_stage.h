/* Takes manifold samples through their walks, until so many lanes are idle that packing the rest pays. */
#ifndef KILN_TRANSPORT_WAVEFRONT_MANIFOLD_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_MANIFOLD_STAGE_H

#include "transport/wavefront/tracer.h"

KILN_STAGE void manifold_stage(Tracer *tracer) {
    enum { MOST_ROUNDS = 16, STEPS_PER_ROUND = 4 };
    const Scene *scene = tracer->scene;
    Film *film = &tracer->film;
    ManifoldSample sample;
    Mask taken = POP(&tracer->manifolds, &sample), live = taken;
    Mask converged = mask_if(false), again = mask_if(false), too_nested = mask_if(false);
    Ints steps = splat_int(0);
    for (int round = 0; round < MOST_ROUNDS && 2 * team_count(live) > team_count(taken); round++) {
        steps += (live & 1) * STEPS_PER_ROUND;
        live = chain_search_step(scene, &scene->photon_map, &sample.search, &sample.ray.random, live,
                                 &converged, &again);
    }
    film_count_steps(film, sample.ray.tag, steps, taken);
    Spectrum found = spectrum_scale(sample.ray.throughput, inverse_chance(&sample.search));
    film_add(film, sample.ray.tag, sample.ray.bounces, found, again);
    film_count(film, TALLY_PILOT_MANIFOLD_STEPS, sample.ray.tag, to_floats(steps), taken);
    film_count(film, TALLY_PILOT_MANIFOLD_SQUARES, sample.ray.tag,
               square(spectrum_sum(found) * tag_share(sample.ray.tag)), again);
    if (team_any(converged)) {
        Ray light;
        Mask lit = evaluate_chain(scene, tracer->task, &sample, film->cancel, converged, &light, &too_nested);
        check_nesting(film, too_nested);
        lit &= drop_nonfinite(film, &light, splat(0), converged);
        keep_chain(&sample, &light, lit);
        start_trial(&scene->photon_map, &sample.search, &sample.ray.random, lit);
        live |= lit;
    }
    PUSH(&tracer->manifolds, &sample, live);
}

#endif
