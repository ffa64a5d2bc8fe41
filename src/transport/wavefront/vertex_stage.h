/* Samples the lights from vertices in media, and starts their sun subpaths and equiangular samples. */
#ifndef KILN_TRANSPORT_WAVEFRONT_VERTEX_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_VERTEX_STAGE_H

#include "transport/variance/equiangular.h"
#include "transport/wavefront/tracer.h"

/* Queues a shadow ray to a distant light, if it survives light_sample_roulette. */
KILN_FN void offer_shadow_ray(Tracer *tracer, Ray ray, const MediumStack *medium_stack, Floats light_size,
                              Ints cell_word, Floats visited, Mask active) {
    active = drop_nonfinite(&tracer->film, &ray, splat(0), active);
    active = light_sample_roulette(tracer->scene, &ray, light_size, cell_word, visited, active);
    if (team_any(active)) send_shadow(tracer, &ray, medium_stack, active);
}

KILN_FN Ray vertex_shadow_ray(const Scene *scene, VolumeVertex *vertex, const Phase *phase,
                              const LightSample *light, bool distant) {
    Floats factor = light_sample_factor(scene, phase, vertex->ray.direction, vertex->subpath_ratio,
                                        light->direction, light->pdf, distant);
    if (has_light_paths(scene)) {
        Floats pdf = phase_eval(phase, versine_between(vertex->ray.direction, light->direction));
        factor *= camera_share(scene, camera_end_times(vertex->camera_end, pdf, splat(1)),
                               sampled_light_end(scene, light, vertex->ray.origin), pdf, vertex->ray.bounces);
    }
    return ray_to_light(&vertex->ray, light, factor);
}

/* Starts `rate` subpaths on average. */
KILN_FN void send_subpaths(Tracer *tracer, VolumeVertex *vertex, Floats rate, Mask active) {
    Floats count = rate + uniform(&vertex->ray.random);
    active &= vertex->ray.bounces < tracer->scene->max_bounces;
    for (; team_any(active & (count >= 1.0f)); count -= 1.0f) {
        Subpath subpath = new_subpath(vertex);
        PUSH(&tracer->subpaths, &subpath, active & (count >= 1.0f));
    }
}

KILN_FN void send_equiangular(Tracer *tracer, VolumeVertex *vertex, Mask active) {
    VolumeVertex sample = *vertex;
    sample.ray.random = random_fork(&vertex->ray.random);
    LightSample light;
    Mask placed = place_equiangular(tracer->scene, &sample, &light, active);
    placed &= drop_nonfinite(&tracer->film, &sample.ray, splat(0), active & has_light(sample.ray.throughput));
    ShadowFlight shadow = new_shadow(&sample.ray, &sample.medium_stack);
    set_shadow_threshold(tracer->scene, &shadow);
    shadow.onward = light.direction, shadow.onward_length = light.distance;
    PUSH(&tracer->shadows, &shadow, placed);
}

KILN_FN void send_local_shadow_ray(Tracer *tracer, VolumeVertex *vertex, const Phase *phase, Mask active) {
    const Scene *scene = tracer->scene;
    Ints node;
    LightSample light =
        sample_local_light(scene, vertex->ray.origin, uniform2(&vertex->ray.random), active, &node);
    Ray ray = vertex_shadow_ray(scene, vertex, phase, &light, false);
    if (takes_equiangular(tracer)) leave_to_equiangular(scene, vertex, node, &ray, active);
    send_shadow(tracer, &ray, &vertex->medium_stack, active & has_light(light.weight));
}

KILN_STAGE void send_manifold_samples_in_media(Tracer *tracer, const VolumeVertex *vertex, Mask active) {
    ManifoldSample sample;
    Floats visited = visit_chance(tracer->scene, vertex->cell_word, vertex->ray.bounces);
    active = manifold_sample_in_medium(tracer->scene, vertex, visited, active, &sample);
    send_manifold_sample(tracer, &sample, active);
}

KILN_LOOP_STAGE void vertex_stage(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    VolumeVertex vertex;
    Mask active = POP(&tracer->vertices, &vertex);
    film_count_steps(&tracer->film, vertex.ray.tag, splat_int(1), active);
    if (takes_equiangular(tracer)) {
        send_equiangular(tracer, &vertex, active);
        active &= vertex.medium != NO_COLLISION;
        if (!team_any(active)) return;
    }
    if (has_manifolds(scene)) send_manifold_samples_in_media(tracer, &vertex, active);
    Phase phase = scatterer_of(&scene->media, vertex.medium, active).phase;
    if (has_local_lights(scene)) send_local_shadow_ray(tracer, &vertex, &phase, active);
    if (scene->lights.distant_count) {
        Floats visited = visit_chance(scene, vertex.cell_word, vertex.ray.bounces);
        LightSample light = sample_distant_light(&scene->lights, uniform2(&vertex.ray.random), active);
        Floats size = spectrum_max(light.weight);
        offer_shadow_ray(tracer, vertex_shadow_ray(scene, &vertex, &phase, &light, true),
                         &vertex.medium_stack, size, vertex.cell_word, visited,
                         active & has_light(light.weight));
        send_subpaths(tracer, &vertex, subpath_rate(scene, &vertex.ray, vertex.cell_word) / visited, active);
    }
}

#endif
