/* Which closed shapes a ray is in, and so its medium and index of refraction. */
#ifndef KILN_TRANSPORT_GEOMETRY_REGIONS_H
#define KILN_TRANSPORT_GEOMETRY_REGIONS_H

#include "transport/geometry/intersect.h"
#include "transport/geometry/shading.h"
#include "transport/scene.h"

/* Returns the lanes that had no room. A key may be held twice, where a mesh overlaps itself. */
KILN_FN Mask enter_region(const Geometry *geometry, Regions *regions, Ints key, Mask active) {
    Mask held = mask_if(false);
    for (int slot = 0; slot < geometry->region_depth; slot++) {
        Mask vacant = active & (regions->inside[slot] == 0);
        held |= regions->inside[slot] == key;
        regions->inside[slot] = pick_int(vacant, key, regions->inside[slot]);
        active = and_not(active, vacant);
    }
    return and_not(active, held);
}

KILN_FN void leave_region(const Geometry *geometry, Regions *regions, Ints key, Mask active) {
    for (int slot = 0; slot < geometry->region_depth; slot++) {
        Mask found = active & (regions->inside[slot] == key);
        regions->inside[slot] = pick_int(found, splat_int(0), regions->inside[slot]);
        active = and_not(active, found);
    }
}

/* For rays that meet no surface however far they go. Such a ray is in no bounded region; if it seems to be,
 * rounding let it out through an edge unseen, and it would otherwise walk in an endless medium. */
KILN_FN void leave_bounded_regions(const Geometry *geometry, Regions *regions, Mask escaping) {
    for (int slot = 0; slot < geometry->region_depth; slot++)
        regions->inside[slot] = pick_int(and_not(escaping, has_flag(regions->inside[slot], REGION_UNBOUNDED)),
                                         splat_int(0), regions->inside[slot]);
}

/* The description's index of the medium, or -1. */
KILN_FN Ints regions_medium(const Geometry *geometry, const Regions *regions, Mask active) {
    Ints key = splat_int(0);
    for (int slot = 0; slot < geometry->region_depth; slot++) key = max_int(key, regions->inside[slot]);
    return pick_int(active, GATHER_INT_FIELD(geometry->regions, medium, key >> REGION_SHIFT, active),
                    splat_int(-1));
}

/* The key of the prevailing glass, with one entry for `except` left out. */
KILN_FN Ints glass_around(const Geometry *geometry, const Regions *regions, Ints except) {
    Ints glass = splat_int(0);
    for (int slot = 0; slot < geometry->region_depth; slot++) {
        Ints key = regions->inside[slot];
        Mask counts = (key != except) & has_flag(key, REGION_REFRACTS);
        except = pick_int(key == except, splat_int(0), except);
        glass = max_int(glass, pick_int(counts, key, splat_int(0)));
    }
    return glass;
}

/* The index of refraction behind a surface of index `ior` and region `own`, or of its coat, over that before
 * it. */
KILN_FN Floats relative_index(const Geometry *geometry, const Regions *regions, Ints own, Floats ior,
                              Mask from_behind, Mask active) {
    if (geometry->region_depth == 0 || geometry->pbrt_rules) return ior;
    Mask refracts = has_flag(own, REGION_REFRACTS);
    Ints around = glass_around(geometry, regions, pick_int(refracts & from_behind, own, splat_int(0)));
    Floats outer = GATHER_FIELD(geometry->regions, ior, around >> REGION_SHIFT, active);
    return pick(refracts & (around >= own), splat(1), ior / outer);
}

/* Glass between equal indices turns nothing. Crossing it counts as a bounce, but connections can do so. */
KILN_FN Mask is_joint(const Scene *scene, const Regions *regions, const Surface *surface, Mask in_front,
                      Mask active) {
    active &= mask_if(scene->geometry.has_joints) & has_flag(surface->flags, SHAPE_GLASS);
    if (!any(active)) return active;
    Floats ior = GATHER_FIELD(scene->materials.items, ior, surface->material, active);
    return active & (relative_index(&scene->geometry, regions, surface->region, ior, mask_not(in_front),
                                    active) == 1.0f);
}

/* Updates the regions of rays that arrived at a shape and leave it, each on the side given. Returns the lanes
 * that are now in more regions than can be held. */
KILN_FN Mask pass_surface(const Geometry *geometry, Regions *regions, Ints shape, const Surface *surface,
                          Mask came_in_front, Mask leaves_in_front, Mask active) {
    if (geometry->region_depth == 0) return mask_if(false);
    Ints key = surface->region;
    if (geometry->pbrt_rules) {
        Mask sided = active & has_flag(surface->flags, SHAPE_HAS_SIDES);
        key = pick_int(leaves_in_front, GATHER_INT_FIELD(geometry->shapes, front_region, shape, sided), key);
        regions->inside[0] = pick_int(sided, key, regions->inside[0]);
        return mask_if(false);
    }
    leave_region(geometry, regions, key, and_not(active & (key != 0) & leaves_in_front, came_in_front));
    return enter_region(geometry, regions, key,
                        and_not(active & (key != 0) & came_in_front, leaves_in_front));
}

/* Takes the shadow rays that hit a bare boundary or a joint across it, and returns those lanes. `reach` is
 * the ray's length before it was cut at the hit. It keeps its end, which lies only just short of a light.
 * `fault` gains the lanes that are in more regions than can be held. */
KILN_STAGE Mask cross_bare_boundary(const Scene *scene, Ray *ray, Regions *regions, const Hit *hit,
                                    Floats reach, Mask active, Mask *fault) {
    const Geometry *geometry = &scene->geometry;
    active &= hit->shape >= 0;
    active &= has_flag(GATHER_INT_FIELD(geometry->shapes, flags, hit->shape, active),
                       geometry->has_joints ? SHAPE_BARE | SHAPE_GLASS : SHAPE_BARE);
    if (!any(active)) return active;
    Surface surface;
    describe_hit(geometry, ray, hit, active, &surface);
    Mask inward = dot(surface.spot.normal, ray->direction) < 0.0f;
    Mask joint = is_joint(scene, regions, &surface, inward, active & (ray->bounces < scene->max_bounces));
    active &= joint | has_flag(surface.flags, SHAPE_BARE);
    ray->bounces = pick_int(joint, ray->bounces + 1, ray->bounces);
    *fault |= pass_surface(geometry, regions, hit->shape, &surface, inward, mask_not(inward), active);
    Vec3 origin = leave_spot(&surface.spot, ray->direction);
    Vec3 rest = along(sub(ray->origin, origin), ray->direction, reach);
    Mask ends = reach < 0.5f * FAR;
    Mask ahead = dot(rest, surface.spot.normal) * pick(inward, splat(-1), splat(1)) > 0.0f;
    ray->origin = pick3(active, origin, ray->origin);
    ray->direction = pick3(active & ends & ahead, normalise(rest), ray->direction);
    ray->length = pick(active, pick(ends, zero_unless(ahead, length(rest)), reach), ray->length);
    return active;
}

/* How many times a mesh encloses each point: the crossings outward less those inward, along any ray. */
KILN_STAGE Ints mesh_winding(const Geometry *geometry, int32_t shape, Vec3 point) {
    Ray ray;
    Hit hit = hit_on(-1, splat_int(0));
    Ints winding = splat_int(0);
    ray.origin = point;
    ray.direction =
        vec3(splat(0.31622777f), splat(0.83666003f), splat(0.44721360f)); /* along no usual face */
    for (Mask going = mask_if(true);;) {
        ray.length = splat(FAR);
        intersect(geometry, &ray, going, &hit);
        going &= hit.shape >= 0;
        if (!any(going)) return winding;
        Surface surface;
        describe_hit(geometry, &ray, &hit, going, &surface);
        Ints step = pick_int(dot(surface.spot.normal, ray.direction) > 0.0f, splat_int(1), splat_int(-1));
        winding += pick_int(going & (hit.shape == shape), step, splat_int(0));
        ray.origin = leave_spot(&surface.spot, ray.direction);
    }
}

KILN_FN Mask analytic_holds(const Shape *shape, Vec3 point) {
    if (shape->flags & SHAPE_CLOSE) return power_at(&shape->to_local, shape->power, point) < 0.0f;
    Vec3 p = transform_point(&shape->to_local, point);
    if (form_of(shape) == FORM_SPHERE) return dot(p, p) < 1.0f;
    if (form_of(shape) == FORM_BOX) return minimum(smallest(p), 1.0f - largest(p)) > 0.0f;
    return p.z < 0.0f;
}

/* `fault` gains the lanes that are in more regions than can be held. */
KILN_FN Regions regions_at_camera(const Geometry *geometry, Vec3 origin, Mask *fault) {
    Regions regions;
    for (int slot = 0; slot < MAX_REGIONS; slot++) regions.inside[slot] = splat_int(0);
    regions.inside[0] = splat_int(geometry->camera_region);
    for (int32_t i = 0; i < geometry->around_camera_count; i++) {
        int32_t index = geometry->around_camera[i];
        const Shape *shape = &geometry->shapes[index];
        Ints winding = form_of(shape) >= FORM_INSTANCE
                           ? mesh_winding(geometry, index, origin)
                           : pick_int(analytic_holds(shape, origin), splat_int(1), splat_int(0));
        for (int32_t times = 0; any(winding > times); times++)
            *fault |= enter_region(geometry, &regions, splat_int(shape->region), winding > times);
    }
    return regions;
}

#endif
