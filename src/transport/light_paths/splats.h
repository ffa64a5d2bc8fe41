/* Adds the light that light paths bring to the camera, wherever in the image it lands. */
#ifndef KILN_TRANSPORT_LIGHT_PATHS_SPLATS_H
#define KILN_TRANSPORT_LIGHT_PATHS_SPLATS_H

#include "base/light_pilot.h"
#include "transport/light_path_weights.h"
#include "transport/shadow_ray.h"
#include "transport/splat.h"

/* Light on its way to the camera. */
typedef struct {
    Ray ray;      /* its throughput is what a pixel would get from this path, if it were the only one */
    Vec2 at;      /* in the image */
    Floats ratio; /* K x E, at a light_path_rate of 1 */
    Mask is_astray;
    MediumStack medium_stack;
} Connection;

KILN_FN Floats light_share(const Task *task, Floats ratio) {
    return 1.0f - camera_weight(task->light_path_rate * ratio);
}

/* A connection whose MIS weight is small faces Russian roulette. */
KILN_FN Floats connection_chance(const Task *task, Floats ratio) { return 4.0f * light_share(task, ratio); }

/* Takes the transmittance along a connection's ray, and the medium stack at its end. Returns those that get
 * there. */
KILN_FN Mask trace_connection(const Scene *scene, Connection *connection, const volatile int *cancel,
                              Mask active, Mask *too_nested) {
    ShadowFlight shadow = new_shadow(&connection->ray, &connection->medium_stack);
    shadow.overshoot = splat(-1);
    active = trace_shadow(scene, &shadow, cancel, active, too_nested);
    connection->ray = shadow.ray, connection->medium_stack = shadow.medium_stack;
    return active & (shadow.ray.bounces <= scene->emission.most_bounces);
}

/* Whether the filter of any pixel reaches a place in the image. */
KILN_FN Mask is_in_frame(const Task *task, Vec2 at) {
    const Camera *camera = &task->view.camera;
    const float *radius = camera->filter.radius;
    float width = (float)camera->size[0], height = (float)camera->size[1];
    Floats x = absolute(at.x - width / 2), y = absolute(at.y - height / 2);
    return (x < (width - 1) / 2 + radius[0]) & (y < (height - 1) / 2 + radius[1]);
}

/* The pixels along one axis whose filter reaches a place. Of many, an evenly spaced few stand for the rest.
 */
typedef struct {
    Ints first, end;
    int stride;
} PixelRun;

KILN_FN PixelRun pixels_reached(const Camera *camera, int axis, Floats at, Floats u) {
    const float most_pixels = 2;
    float radius = camera->filter.radius[axis];
    int stride = (int)ceilf(2 * radius / most_pixels);
    PixelRun run = {to_ints(positive_part(round_down(at + 0.5f - radius))) + to_ints(u * (float)stride),
                    min_int(to_ints(round_down(at + 0.5f + radius)), splat_int(camera->size[axis])), stride};
    return run;
}

KILN_FN void splat_filtered(Film *film, Ray *ray, Vec2 at, Mask active) {
    const Camera *camera = &film->task->view.camera;
    Vec2 u = uniform2(&ray->random);
    PixelRun columns = pixels_reached(camera, 0, at.x, u.x), rows = pixels_reached(camera, 1, at.y, u.y);
    for (Ints y = rows.first; team_any(active & (y < rows.end)); y += rows.stride) {
        Floats across = filter_density(&camera->filter, 1, at.y - 0.5f - to_floats(y)) *
                        (float)(rows.stride * columns.stride);
        for (Ints x = columns.first; team_any(active & (x < columns.end)); x += columns.stride) {
            Floats weight = across * filter_density(&camera->filter, 0, at.x - 0.5f - to_floats(x));
            film_splat(film, x, y, ray->bounces, spectrum_scale(ray->throughput, weight),
                       uniform(&ray->random), active & (x < columns.end) & (y < rows.end));
        }
    }
}

/* For the pilot run: see base/light_pilot.h. */
KILN_FN void score_pilot_value(Film *film, Ints bin, Floats value, Mask active) {
    film_score(film, TALLY_PILOT_LIGHT, bin, &value, 1, splat_int(0), active);
}

KILN_FN void count_light_steps(Film *film, Floats steps, Mask active) {
    if (film->task->pilot_block) score_pilot_value(film, splat_int(LIGHT_PILOT_STEPS), steps, active);
}

KILN_FN void score_light_pilot(Film *film, const Connection *connection, Mask active) {
    const Task *task = film->task;
    const int32_t *size = task->view.camera.size;
    float pixels = (float)size[0] * (float)size[1];
    Ints column =
        to_ints(clamp(connection->at.x * (LIGHT_PILOT_SIDE / (float)size[0]), 0, LIGHT_PILOT_SIDE - 1));
    Ints row =
        to_ints(clamp(connection->at.y * (LIGHT_PILOT_SIDE / (float)size[1]), 0, LIGHT_PILOT_SIDE - 1));
    Ints bin = (row * LIGHT_PILOT_SIDE + column) * LIGHT_PILOT_VALUES;
    Floats value = spectrum_sum(connection->ray.throughput) / pixels;
    score_pilot_value(film, bin + LIGHT_PILOT_MEAN, value, active);
    score_pilot_value(film, bin + LIGHT_PILOT_ASTRAY, value, active & connection->is_astray);
    Floats ratio = at_most(connection->ratio * pixels, 1e6f); /* of a camera sample's value to this one's */
    for (int i = 0; i < LIGHT_PILOT_RATES; i++) {
        float rate = light_pilot_rate(i);
        Floats share = camera_weight(rate * ratio);
        Floats spread = square(share) * ratio + (rate > 0 ? square(1.0f - share) / rate : splat(0));
        score_pilot_value(film, bin + LIGHT_PILOT_SQUARES + i, square(value) * spread, active);
    }
}

/* For connections that have reached the camera. */
KILN_STAGE void score_connections(Film *film, Connection *connection, Mask active) {
    const Task *task = film->task;
    if (task->pilot_block) {
        score_light_pilot(film, connection, active);
        return;
    }
    Ray *ray = &connection->ray;
    ray->throughput =
        spectrum_scale(ray->throughput, light_share(task, connection->ratio) * task->per_light_path);
    splat_filtered(film, ray, connection->at, active);
}

#endif
