/* Starts paths at the camera. The samples of a work item are numbered pixel by pixel. */
#ifndef KILN_TRANSPORT_WAVEFRONT_CAMERA_STAGE_H
#define KILN_TRANSPORT_WAVEFRONT_CAMERA_STAGE_H

#include "transport/camera.h"
#include "transport/geometry/camera_regions.h"
#include "transport/layers.h"
#include "transport/plain.h"
#include "transport/variance/direct_beam.h"
#include "transport/variance/forced_collisions.h"
#include "transport/wavefront/tracer.h"

KILN_FN int samples_for(const Task *task, int pixel, int spp) {
    Tile tile = task->tile;
    return planned_samples(&task->plan, tile.x + pixel % tile.width, tile.y + pixel / tile.width, spp);
}

KILN_FN void count_samples(Tracer *tracer) {
    const Task *task = tracer->task;
    Workspace *workspace = tracer->workspace;
    int pixels = task->slice_spp ? task->tile.width * task->tile.height : 0;
    Ints places = team_places();
    FOR_EACH_LANE (lane, mask_if(true)) {
        for (int pixel = LANE(places, lane); pixel < pixels; pixel += TEAM_SIZE) {
            workspace->sample_counts[pixel] = samples_for(task, pixel, task->slice_spp);
            BlockPlan plan = plan_at(&task->plan, task->tile.x + pixel % task->tile.width,
                                     task->tile.y + pixel / task->tile.width);
            workspace->owed_splits[pixel] = task->pilot_block ? 1 : plan.splits;
            workspace->forcings[pixel] = plan.forcing;
            workspace->sample_weights[pixel] = task->weight / workspace->sample_counts[pixel];
        }
    }
    team_meet();
    for (int pixel = 0; pixel < pixels; pixel++) tracer->sample_count += workspace->sample_counts[pixel];
}

/* Takes the next samples: each one's pixel in the tile, and its number among the pixel's in this slice. */
KILN_FN Mask next_samples(Tracer *tracer, Ints *pixel, Ints *number) {
    const int32_t *counts = tracer->workspace->sample_counts;
    Ints sample = tracer->next_sample + team_places();
    Mask active = sample < tracer->sample_count;
    int at = tracer->pixel, start = tracer->pixel_start;
    *pixel = splat_int(at), *number = sample - start;
    while (any(active & (sample >= start + counts[at]))) {
        start += counts[at++];
        *pixel = pick_int(sample >= start, splat_int(at), *pixel);
        *number = pick_int(sample >= start, sample - start, *number);
    }
    tracer->pixel = at, tracer->pixel_start = start, tracer->next_sample += TEAM_SIZE;
    return active;
}

/* Names a sample's random numbers by seed, pass, pixel, slice and number. The slices of a pass continue one
 * scrambled Sobol sequence. */
KILN_FN void seed_path(const Tracer *tracer, Path *path, Ints x, Ints y, Ints number, Mask active) {
    const Task *task = tracer->task;
    Random pass = {splat_bits(task->stream[0]), splat_bits(task->stream[1])};
    Random pixel = random_child(pass, task->first_pixel + (Bits)y * task->frame_width + (Bits)x);
    path->ray.random = random_child(random_skip(pixel, splat_bits(task->slice)), (Bits)number);
    path->sobol.scramble = pixel.counter ^ pixel.key;
    Ints full_count = splat_int(0);
    if (task->slice && task->slice_spp == task->full_slice_spp) {
        full_count = gather_int(tracer->workspace->sample_counts, path->ray.tag, active);
    } else if (task->slice) {
        FOR_EACH_LANE (lane, active)
            LANE(full_count, lane) = samples_for(task, LANE(path->ray.tag, lane), task->full_slice_spp);
    }
    path->sobol.reversed_index = reverse_bits((Bits)full_count * task->slice + (Bits)number);
}

KILN_STAGE void send_direct_beam(Tracer *tracer, Path *path, Mask active) {
    Ray ray = path->ray;
    ray.throughput = split_direct_beam(tracer->scene, path, active);
    active &= has_light(ray.throughput);
    if (!team_any(active)) return;
    ray.length = splat(FAR), ray.random = random_child(ray.random, splat_bits(STREAM_DIRECT_BEAM));
    active = russian_roulette(&ray, direct_beam_chance(tracer->scene, ray.direction, ray.throughput, active),
                              active);
    ShadowFlight shadow = new_shadow(&ray, &path->medium_stack);
    PUSH(&tracer->shadows, &shadow, active);
}

KILN_STAGE void send_forced_paths(Tracer *tracer, Path path, Ints forcing, Mask active) {
    PathFlight flying = {new_flight(), path},
               forced = force_collision(tracer->scene, &flying, forcing, active);
    PUSH_PATH(tracer, paths, &forced, active);
    PUSH_PATH(tracer, paths, &flying, active);
}

KILN_STAGE void look_for_glints(Tracer *tracer, Path *path, PixelReceiver pixel, Mask active) {
    open_chain_at_lens(&tracer->task->view.camera, pixel.lens, path);
    ManifoldSample sample;
    active = manifold_sample_at_lens(tracer->scene, tracer->task, path, pixel, active, &sample);
    send_manifold_sample(tracer, &sample, active);
}

KILN_LOOP_STAGE void camera_stage(Tracer *tracer) {
    const Task *task = tracer->task;
    const Camera *camera = &task->view.camera;
    Path path;
    memset(&path, 0, offsetof(Path, chain));
    if (has_long_records(tracer->scene)) memset(&path.chain, 0, sizeof path - offsetof(Path, chain));
    Ints number;
    Mask active = next_samples(tracer, &path.ray.tag, &number);
    Ints row = to_ints((to_floats(path.ray.tag) + 0.5f) / (float)task->tile.width);
    Ints x = task->tile.x + path.ray.tag - row * task->tile.width, y = task->tile.y + row;
    seed_path(tracer, &path, x, y, number, active);

    Vec2 u = stratified_pair(tracer->scene, &path, splat_int(PAIR_PIXEL)), at;
    if (task->pilot_block)
        at = vec2((to_floats(x) + u.x) * (float)task->pilot_block,
                  (to_floats(y) + u.y) * (float)task->pilot_block);
    else
        at = vec2(to_floats(x) + 0.5f + sample_filter(&camera->filter, 0, u.x),
                  to_floats(y) + 0.5f + sample_filter(&camera->filter, 1, u.y));
    Vec2 lens = camera->aperture > 0 ? stratified_pair(tracer->scene, &path, splat_int(PAIR_LENS)) : u;
    film_count_steps(&tracer->film, path.ray.tag, splat_int(1), active);
    active &= camera_ray(camera, at, lens, &path.ray.origin, &path.ray.direction);
    path.ray.throughput = grey(splat(1));
    if (has_light_paths(tracer->scene))
        start_path_ends(tracer->scene, &task->view, task->light_path_rate, at, lens, &path, active);
    if (stack_depth(tracer->scene)) {
        Mask too_nested = mask_if(false);
        path.medium_stack =
            medium_stack_at_camera(&tracer->scene->geometry, &task->view, &path.ray, &too_nested);
        check_nesting(&tracer->film, too_nested & active);
    }
    Ints forcing = splat_int(0);
    if (has_media(tracer->scene)) {
        forcing = gather_int(tracer->workspace->forcings, path.ray.tag, active);
        path.ray.tag += gather_int(tracer->workspace->owed_splits, path.ray.tag, active) * ONE_OWED;
    }
    observe_camera(task, &path.ray, number, active);
    if (task->layout.tallies & LAYER_TALLIES) score_layers(tracer->scene, &tracer->film, path, active);
    active &= mask_if(!task->view.is_dark);
    if (is_plain(tracer->scene)) {
        trace_plain(tracer->scene, &tracer->film, &path, active);
    } else {
        float side = task->pilot_block ? (float)task->pilot_block : 1;
        PixelReceiver pixel = {vec2((to_floats(x) + 0.5f) * side, (to_floats(y) + 0.5f) * side), lens};
        if (finds_glints(tracer->scene, task)) look_for_glints(tracer, &path, pixel, active);
        if (has_media(tracer->scene) && uses(tracer->scene, TECHNIQUE_DIRECT_BEAM))
            send_direct_beam(tracer, &path, active);
        if (team_any(forcing > 0)) send_forced_paths(tracer, path, forcing, active & (forcing > 0));
        send_path(tracer, &path, active & (forcing == 0));
    }
}

#endif
