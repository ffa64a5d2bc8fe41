/* Scatters the paths that have reached a surface, and queues their shadow rays. */
#ifndef KILN_TRANSPORT_WAVEFRONT_SURFACE_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_SURFACE_STAGE_H

#include "transport/guided_surface_event.h"
#include "transport/wavefront/tracer.h"

KILN_STAGE void send_manifold_samples(Tracer *tracer, const Path *path, Mask active) {
    ManifoldSample sample;
    active = manifold_sample_at_surface(tracer->scene, path, active, &sample);
    send_manifold_sample(tracer, &sample, active);
}

KILN_STAGE Mask scatter_with_guiding(Tracer *tracer, Path *path, Mask active, Spectrum *emitted,
                                     ShadowRay *distant, ShadowRay *local, Mask *too_nested) {
    /* The queue must still take back this packet, and the paths that wait at surfaces. */
    bool has_room = queue_room(&tracer->paths) >= tracer->arrivals.count + 2 * TEAM_SIZE;
    GuidedPath guided;
    Mask going_on = guided_surface_event(tracer->scene, &tracer->film, path, active, has_room, emitted,
                                         distant, local, &guided, too_nested);
    if (team_any(guided.active))
        send_path(tracer, &guided.path,
                  drop_nonfinite(&tracer->film, &guided.path.ray, guided.path.inverse_pdf, guided.active));
    return going_on;
}

KILN_LOOP_STAGE void surface_stage(Tracer *tracer) {
    Path path;
    Mask active = POP_PATH(tracer, arrivals, &path), too_nested = mask_if(false);
    observe(tracer->task, EVENT_SURFACE, &path.ray, active);
    if (has_manifolds(tracer->scene)) send_manifold_samples(tracer, &path, active);
    Ints bounces = path.ray.bounces;
    Spectrum emitted;
    ShadowRay distant, local;
    Mask going_on =
        has_guiding(tracer->scene)
            ? scatter_with_guiding(tracer, &path, active, &emitted, &distant, &local, &too_nested)
            : surface_event(tracer->scene, &path, active, &emitted, &distant, &local, &too_nested);
    check_nesting(&tracer->film, too_nested & active);
    going_on &= drop_nonfinite(&tracer->film, &path.ray, path.inverse_pdf, active);
    check_endless(&tracer->film, &path, going_on);
    film_count_steps(&tracer->film, path.ray.tag, splat_int(3), active);
    film_count_path(&tracer->film, TALLY_PILOT_REBOUNDED, path.ray.tag,
                    active & (bounces == 1) & (path.surface_bounces >= 2));
    film_add(&tracer->film, path.ray.tag, bounces, emitted, active);
    if (team_any(distant.active)) send_shadow(tracer, &distant.ray, &distant.medium_stack, distant.active);
    if (team_any(local.active)) send_shadow(tracer, &local.ray, &local.medium_stack, local.active);
    send_path(tracer, &path, going_on);
}

#endif
