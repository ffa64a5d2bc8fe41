/* Traces shadow rays, and adds the light that gets through to the film. */
#ifndef KILN_TRANSPORT_WAVEFRONT_SHADOW_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_SHADOW_STAGE_H

#include "transport/variance/equiangular.h"
#include "transport/wavefront/flight_batch.h"

KILN_LOOP_STAGE void shadow_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    ShadowFlight shadows[PACKETS];
    Mask taken[PACKETS], through[PACKETS];
    FlightBatch batch;
    batch_begin(&batch, &tracer->shadows);
    FOR_EACH_PACKET (k, &batch) {
        ShadowFlight *s = &shadows[k];
        taken[k] = POP(&tracer->shadows, s), through[k] = mask_if(false);
        Mask fresh = taken[k] & is_unstarted(scene, &s->flight);
        Mask live = and_not(taken[k], fresh) | start_shadows(scene, s, fresh);
        batch_join(&batch, k, &s->ray, &s->flight, &s->medium_stack, live);
    }
    do {
        batch_step(scene, ATTENUATE, &batch);
        FOR_EACH_PACKET (k, &batch) {
            ShadowFlight *s = &shadows[k];
            Mask ended = batch_ended(&batch, k);
            through[k] |= ended;
            batch.live[k] = shadow_ray_roulette(s, and_not(batch.live[k], ended));
        }
    } while (batch_goes_on(&batch));
    FOR_EACH_PACKET (k, &batch) {
        ShadowFlight *s = &shadows[k];
        Mask sound = drop_nonfinite(&tracer->film, &s->ray, s->flight.depth, taken[k]);
        through[k] &= sound, batch.live[k] &= sound;
        if (has_null_interfaces(scene)) {
            Mask too_nested = mask_if(false);
            batch.live[k] |= end_leg(scene, s, &through[k], &too_nested);
            check_nesting(&tracer->film, too_nested);
        }
        if (has_equiangular(scene)) {
            Mask turning = through[k] & (s->onward_length >= 0.0f);
            batch.live[k] |= turn_to_light(scene, s, turning);
            through[k] = and_not(through[k], turning);
        }
        film_count_steps(&tracer->film, s->ray.tag, batch.step_counts[k], taken[k]);
        if (has_guiding(scene) && film_has(&tracer->film, TALLY_PATH_RECORDS))
            film_record(&tracer->film, tag_pixel(s->ray.tag), s->ray.bounces, RECORD_SAMPLED_LIGHT,
                        spectrum_sum(s->ray.throughput), through[k]);
        observe(tracer->task, EVENT_LIGHT, &s->ray, through[k]);
        film_add(&tracer->film, s->ray.tag, s->ray.bounces, s->ray.throughput, through[k]);
        PUSH(&tracer->shadows, s, batch.live[k]);
    }
}

#endif
