/* Takes a flight through the medium that it starts in, and finds the volumes along it. */
#ifndef KILN_TRANSPORT_MEDIA_VOLUMES_H
#define KILN_TRANSPORT_MEDIA_VOLUMES_H

#include "transport/geometry/regions.h"
#include "transport/media/ball.h"

#include "transport/media/grid_step.h"
#include "transport/scene.h"

/* The calls into geometry get copies, here and in the stages: a GPU keeps a record in registers only if no
 * address within it is passed on, or indexed at run time. */
KILN_FN Ints medium_within(const Scene *scene, Regions regions, Mask active) {
    return regions_medium(&scene->geometry, &regions, active);
}

/* How far a ray flies before it is within the margin of the surface that it hits. */
KILN_STAGE Floats length_to_margin(const Geometry *geometry, Ray ray, Hit hit, Mask active) {
    Surface surface;
    describe_hit(geometry, &ray, &hit, active, &surface);
    Floats cosine = maximum(absolute(dot(surface.spot.normal, ray.direction)), splat(1e-9f));
    return pick(active, positive_part(ray.length - surface.spot.margin / cosine), ray.length);
}

/* A ray that leaves a surface skips the medium within its margin. In a dense medium a ray that nears one must
 * skip the same, or light would get in more easily than out. */
KILN_LOOP_STAGE void cross_interior(const Scene *scene, FlightMode mode, Ray *ray, Hit hit,
                                    const Regions *regions, Track *track, Mask active) {
    const Media *media = &scene->media;
    Ints medium = medium_within(scene, *regions, active);
    active &= medium >= 0;
    if (!any(active)) return;
    Rgb sigma_t = GATHER_FIELD3(media->table, sigma_t, medium, active);
    Mask dense = active & (hit.shape >= 0) & (largest(sigma_t) >= scene->dense_extinction);
    Floats end = any(dense) ? length_to_margin(&scene->geometry, *ray, hit, dense) : ray->length;
    if (mode == COLLIDE && !has_volumes(media)) {
        /* Nothing can cut this flight short, so a medium that only absorbs needs no random collision. */
        Scatterer scatterer = scatterer_of(media, medium, active);
        Mask absorbing = active & (largest(add(scatterer.albedo, scatterer.glow)) == 0.0f);
        if (any(absorbing)) cross_uniform(media, ATTENUATE, sigma_t, splat(0), end, ray, NULL, absorbing);
        active = and_not(active, absorbing);
    }
    Mask collided = cross_uniform(media, mode, sigma_t, splat(0), end, ray, &track->depth, active);
    record_collision(track, medium, splat_int(0), collided);
    renew_depth(track, ray, collided);
}

/* The optical depth from a point of a volume toward the sun, where one direction can stand for all light. */
KILN_FN Ints analytic_guide(const Scene *scene, const Volume *volume, Rgb sigma_t, Vec3 at) {
    if (!scene->one_sun) return splat_int(0);
    Vec3 heading = transform_vector(&volume->to_local, splat3(scene->lights.main_direction));
    Span span = clip_uniform(span_to(splat(FAR)), volume->type, at, heading);
    if (volume->type != DENSITY_BALL) return guide_of_shade(smallest(sigma_t) * (span.leave - span.enter));
    Approach a = closest_approach(at, heading);
    Floats mass = ball_mass(a, span.leave - a.distance) - ball_mass(a, span.enter - a.distance);
    return guide_of_shade(smallest(sigma_t) * mass);
}

/* Every volume but a grid is crossed in one go. */
KILN_LOOP_STAGE void cross_analytic(const Scene *scene, FlightMode mode, const Volume *volume, Vec3 from,
                                    Vec3 heading, Ray *ray, Track *track, Mask active) {
    const Media *media = &scene->media;
    Span span = clip_analytic(volume, ray->origin, from, heading, ray->length);
    active &= span.enter < span.leave;
    if (!any(active)) return;
    Rgb sigma_t = splat3(medium_of(media, volume->medium)->sigma_t);
    Mask collided =
        volume->type == DENSITY_BALL
            ? cross_ball(media, mode, sigma_t, closest_approach(from, heading), span, ray, track, active)
            : cross_uniform(media, mode, sigma_t, span.enter, span.leave, ray, &track->depth, active);
    if (!any(collided)) return;
    Ints guide = analytic_guide(scene, volume, sigma_t, along(from, heading, ray->length));
    record_collision(track, splat_int(volume->medium), guide | volume->dimness_map, collided);
    renew_depth(track, ray, collided);
}

KILN_FN Mask may_meet(const Scene *scene, const Volume *volume, const Regions *regions, Mask active) {
    if (!is_confined(volume)) return active;
    return region_depth(scene) ? active & (medium_within(scene, *regions, active) == volume->confined_to)
                               : mask_if(false);
}

KILN_FN void meet_volume(const Scene *scene, FlightMode mode, int index, Ray *ray, const Regions *regions,
                         Track *track, Mask active) {
    const Volume *volume = volume_of(&scene->media, index);
    active = may_meet(scene, volume, regions, active);
    Vec3 from = transform_point(&volume->to_local, ray->origin);
    Vec3 heading = transform_vector(&volume->to_local, ray->direction);
    if (is_grid(volume))
        enter_grid(&volume->grid, index, from, heading, ray->length, track, active);
    else
        cross_analytic(scene, mode, volume, from, heading, ray, track, active);
}

/* Walks the volume tree until each lane is in a grid or has seen every volume. */
KILN_FN void seek_volumes(const Scene *scene, FlightMode mode, Ray *ray, const Regions *regions, Track *track,
                          Mask active) {
    const Media *media = &scene->media;
    for (;;) {
        active &= (track->grid == NO_VOLUME) & (track->node < media->node_count);
        if (!any(active)) return;
        int index =
            has_lone_volume(media) ? 0 : lowest_value(pick_int(active, track->node, splat_int(INT32_MAX)));
        const VolumeNode *node = media->nodes + index;
        int volume = has_lone_volume(media) ? 0 : node->volume,
            skip = has_lone_volume(media) ? 1 : node->skip;
        Mask here = active & (track->node == index), entered = here;
        if (volume >= 0) {
            meet_volume(scene, mode, volume, ray, regions, track, here);
        } else {
            Span span = clip_box(span_to(ray->length), ray->origin, ray->direction, node->low, node->high);
            entered &= span.enter <= span.leave;
        }
        Ints next = pick_int(entered, splat_int(index + 1), splat_int(skip));
        track->node = pick_int(here, next, track->node);
        if (has_lone_volume(media)) return;
    }
}

#endif
