/* Which closed shapes hold the start of a ray from a camera or a light. */
#ifndef KILN_TRANSPORT_GEOMETRY_CAMERA_REGIONS_H
#define KILN_TRANSPORT_GEOMETRY_CAMERA_REGIONS_H

#include "transport/geometry/intersect.h"
#include "transport/geometry/precise_search.h"
#include "transport/geometry/shading.h"
#include "transport/view.h"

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
        Ints step = pick_int(dot(surface.point.normal, ray.direction) > 0.0f, splat_int(1), splat_int(-1));
        winding += pick_int(going & (hit.shape == shape), step, splat_int(0));
        ray.origin = offset_origin(&surface.point, ray.direction);
    }
}

KILN_FN Mask analytic_holds(const Shape *shape, Vec3 point) {
    if (shape->flags & SHAPE_CLOSE) return power_at(&shape->to_local, shape->power, point) < 0.0f;
    Vec3 p = transform_point(&shape->to_local, point);
    if (form_of(shape) == FORM_SPHERE) return dot(p, p) < 1.0f;
    if (form_of(shape) == FORM_BOX) return minimum(smallest(p), 1.0f - largest(p)) > 0.0f;
    return p.z < 0.0f;
}

KILN_FN Ints winding_around(const Geometry *geometry, int32_t index, const Ray *ray,
                            const Residual *residual) {
    const Shape *shape = &geometry->shapes[index];
    if (shape->flags & SHAPE_PRECISE) return precise_winding(geometry, index, line_of(ray, residual));
    if (form_of(shape) >= FORM_INSTANCE) return mesh_winding(geometry, index, ray->origin);
    return pick_int(analytic_holds(shape, ray->origin), splat_int(1), splat_int(0));
}

/* Only the listed shapes are tried. `fault` gains the lanes whose medium stack overflows. */
KILN_FN MediumStack medium_stack_at(const Geometry *geometry, int32_t region, const int32_t *shapes,
                                    int32_t count, const Ray *ray, Mask *fault) {
    MediumStack stack;
    memset(&stack, 0, sizeof stack);
    stack.inside[0] = splat_int(region);
    for (int32_t i = 0; i < count; i++) {
        int32_t index = shapes[i];
        const Shape *shape = &geometry->shapes[index];
        Ints winding = winding_around(geometry, index, ray, &stack.residual);
        for (int32_t times = 0; any(winding > times); times++)
            *fault |= enter_region(geometry, &stack, splat_int(shape->region), winding > times);
    }
    return stack;
}

KILN_FN MediumStack medium_stack_at_camera(const Geometry *geometry, const View *view, const Ray *ray,
                                           Mask *fault) {
    return medium_stack_at(geometry, view->region, geometry->around_camera, geometry->around_camera_count,
                           ray, fault);
}

#endif
