/* What happens to a shadow ray at a surface: it crosses a null interface, or arrives at its lamp. */
#ifndef KILN_TRANSPORT_SHADOW_CROSSING_H
#define KILN_TRANSPORT_SHADOW_CROSSING_H

#include "transport/geometry/interface.h"

/* A shadow ray ends a rounding error short of its lamp, and a thin layer can lie within that. So one that
 * ends at a precise lamp is lengthened to pass it, and arrives when it meets it. Returns by how much the ray
 * then overshoots the lamp, or -1 if it ends at none. */
KILN_STAGE Floats extend_past_lamp(const Geometry *geometry, Ray *ray, const Residual *residual,
                                   Mask active) {
    const float flattest = 1000; /* 1 / cos */
    /* More than lights/ leaves between a shadow ray and a lamp, apart from the lamp's own ray offset. */
    Floats gap = 20 * ROUNDING * (total(absolute3(ray->origin)) + ray->length) +
                 4.0f * total(absolute3(residual->origin));
    Floats skipped = positive_part(ray->length - flattest * gap);
    Line line = line_of(ray, residual);
    line.origin = point_on(&line, widened(skipped));
    PreciseSearch search =
        start_precise_search(line, widened(ray->length - skipped + flattest * gap), active);
    search.needed_flags = SHAPE_EMITS;
    search_precisely(geometry, &search);
    active &= search.hit.shape >= 0;
    if (!any(active)) return splat(-1);
    Surface lamp;
    describe_precise_hit(geometry, ray, &search.hit, point_on(&line, search.length), active, active, &lamp);
    Floats distance = skipped + narrowed(search.length);
    Floats overshoot = (gap + 4.0f * lamp.point.ray_offset) * per_cosine_at(&lamp.point, ray->direction);
    active &= absolute(distance - ray->length) < overshoot;
    ray->length = pick(active, distance + overshoot, ray->length);
    return pick(active, overshoot, splat(-1));
}

typedef struct {
    Mask crossed, arrived;
    Mask too_nested; /* they crossed into more media than the stack holds */
} ShadowFate;

/* Takes the shadow rays that hit a null interface or a false intersection across it. `uncut_length` is the
 * ray's length before it was cut at the hit. It keeps its end, which lies only just short of a light, or
 * `overshoot` past it. */
KILN_STAGE ShadowFate cross_null_interface(const Scene *scene, Ray *ray, MediumStack *medium_stack, Hit *hit,
                                           Floats uncut_length, Floats overshoot, Mask active) {
    const Geometry *geometry = &scene->geometry;
    Mask near_lamp = active & (overshoot > 0.0f) & (uncut_length - ray->length < 2.0f * overshoot);
    active = near_lamp | has_flag(GATHER_INT_FIELD(geometry->shapes, flags, hit->shape, active),
                                  geometry->has_false_intersections ? SHAPE_NULL | SHAPE_GLASS : SHAPE_NULL);
    ShadowFate fate = {active, mask_if(false), mask_if(false)};
    if (!any(active)) return fate;
    Interface interface;
    describe_interface(scene, ray, medium_stack, hit, active, &interface);
    near_lamp &= interface.precise;
    if (any(near_lamp)) fate.arrived = near_lamp & (interface.lamp.shape >= 0);
    active = and_not(active, fate.arrived);
    Mask false_intersection =
        is_false_intersection(scene, &interface, active & (ray->bounces < scene->max_bounces));
    fate.crossed = active &= false_intersection | has_flag(interface.surface.flags, SHAPE_NULL);
    ray->bounces = pick_int(false_intersection, ray->bounces + 1, ray->bounces);

    const SurfacePoint *point = &interface.surface.point;
    Vec3 origin = offset_origin(point, ray->direction);
    Vec3 rest = along(sub(ray->origin, origin), ray->direction, uncut_length);
    Mask ahead = dot(rest, point->normal) * pick(interface.in_front, splat(-1), splat(1)) > 0.0f;
    /* Between precise faces, a ray stays on its line. */
    Mask aims = and_not(uncut_length < 0.5f * FAR, interface.precise & (overshoot > 0.0f));
    ray->origin = pick3(active, origin, ray->origin);
    fate.too_nested = leave_interface_in(scene, &interface, ray, medium_stack, active);
    ray->direction = pick3(active & aims & ahead, normalise(rest), ray->direction);
    ray->length =
        pick(active, pick(aims, zero_unless(ahead, length(rest)), uncut_length - ray->length), ray->length);
    return fate;
}

#endif
