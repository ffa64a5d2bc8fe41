/* All that a ray meets at the end of a flight: one face or, among the shapes that are traced in double
 * precision, every face that coincides with it. The ray crosses all of them or none. */
#ifndef KILN_TRANSPORT_GEOMETRY_INTERFACE_H
#define KILN_TRANSPORT_GEOMETRY_INTERFACE_H

#include "transport/features.h"
#include "transport/geometry/precise_search.h"
#include "transport/geometry/shading.h"

typedef struct {
    Surface surface;                                       /* of the face that scatters the light */
    Mask in_front;                                         /* the ray met its front */
    Mask too_nested;                                       /* beyond it, a ray's medium stack overflows */
    Ints before[MAX_STACK_DEPTH], beyond[MAX_STACK_DEPTH]; /* as in MediumStack */

    /* The rest is set only in a scene with precise shapes. */
    Mask precise;
    Hit lamp;         /* a face that emits toward the ray, which may be another one */
    Line line;        /* starts just short of the first face */
    Floats thickness; /* from there to just past the last */
} Interface;

/* How far along a ray of `length` a point must be from a precise face, to be surely on one side of it. */
KILN_FN Floats precise_offset(const Geometry *geometry, Ints shape, const SurfacePoint *point, Floats length,
                              Floats per_cosine, Mask active) {
    const float share = 1e-8f; /* of the ray offset in single precision, which has 29 bits fewer */
    Floats least = GATHER_FIELD(geometry->shapes, least_offset, shape, active);
    return (share * (point->ray_offset + 0.2f * ROUNDING * length) + least) * per_cosine + 0x1p-47f * length;
}

KILN_FN Floats per_cosine_at(const SurfacePoint *point, Vec3 direction) {
    return 1.0f / maximum(absolute(dot(point->normal, direction)), splat(1e-7f));
}

/* As describe_hit. The lanes of `precise` hit at `point`, and the others at the end of the ray. */
KILN_STAGE void describe_precise_hit(const Geometry *geometry, const Ray *ray, const Hit *hit,
                                     DoubleVec3 position, Mask precise, Mask active, Surface *surface) {
    Vec3 guess = pick3(precise, narrowed3(position), along(ray->origin, ray->direction, ray->length)),
         local = guess;
    while (any(precise)) {
        int32_t index = first_value(hit->shape, precise);
        const DoubleTransform *to_local = &geometry->precise_maps[geometry->shapes[index].precise_map];
        local = pick3(hit->shape == index, narrowed3(transform_double_point(to_local, position)), local);
        precise = and_not(precise, hit->shape == index);
    }
    describe_point(geometry, guess, &local, hit, active, surface);
}

/* Finds the faces that coincide with the one that was hit, and makes `hit` the one that scatters. */
KILN_STAGE void find_coincident_faces(const Geometry *geometry, const Ray *ray, const Residual *residual,
                                      Hit *hit, Mask active, Interface *interface, Crossings *crossings) {
    const float flattest = 1e4f; /* 1 / cos, so that a grazing ray does not gather faces from afar */
    Mask precise = interface->precise;
    Line line = line_of(ray, residual);
    Doubles length = precise_length(ray, residual);
    describe_precise_hit(geometry, ray, hit, point_on(&line, length), precise, active, &interface->surface);
    const SurfacePoint *point = &interface->surface.point;
    Floats per_cosine = per_cosine_at(point, ray->direction);
    Floats ray_offset = precise_offset(geometry, hit->shape, point, ray->length, per_cosine, precise);
    start_crossings(crossings, 2.0f * ray_offset, minimum(per_cosine, splat(flattest)));
    Floats tolerance = GATHER_FIELD(geometry->shapes, tolerance, hit->shape, precise);

    line.origin = point_on(&line, max_double(length - widened(ray_offset), splat_double(0)));
    PreciseSearch search =
        start_precise_search(line, widened(crossings->reach + tolerance * crossings->per_cosine), precise);
    search.crossings = crossings;
    search_precisely(geometry, &search);
    interface->line = line;
    interface->thickness = crossings->last * (1 + ROUNDING) + ray_offset;
    interface->lamp = crossings->lamp.hit;

    const RankedFace *scatterer = &crossings->scatterer;
    Mask differs = (scatterer->rank > 0) &
                   ((scatterer->hit.shape != hit->shape) | (scatterer->hit.primitive != hit->primitive));
    if (!any(differs)) return;
    hit->shape = pick_int(differs, scatterer->hit.shape, hit->shape);
    hit->primitive = pick_int(differs, scatterer->hit.primitive, hit->primitive);
    describe_precise_hit(geometry, ray, hit, point_on(&line, widened(scatterer->distance)), precise, active,
                         &interface->surface);
}

/* The medium stacks on both sides. `crossings` is read in the lanes of `precise`. */
KILN_FN void find_sides(const Geometry *geometry, const MediumStack *stack, Ints shape, Crossings *crossings,
                        Mask precise, Mask active, Interface *interface) {
    const Surface *surface = &interface->surface;
    Ints key = surface->region;
    MediumStack beyond;
    beyond.inside[0] = stack->inside[0]; /* explicit sides use this slot alone */
    for (int slot = 0; slot < geometry->stack_depth; slot++)
        interface->before[slot] = beyond.inside[slot] = stack->inside[slot];
    if (any(precise)) interface->too_nested = apply_crossings(geometry, crossings, &beyond, precise);
    Mask sided = active & has_flag(surface->flags, SHAPE_HAS_SIDES);
    Mask single = and_not(active, precise | sided) & (key != 0);
    if (any(sided)) {
        sided = and_not(sided, precise & has_flag(surface->flags, SHAPE_NULL));
        Ints front = GATHER_INT_FIELD(geometry->shapes, front_region, shape, sided);
        interface->before[0] =
            pick_int(sided, pick_int(interface->in_front, front, key), interface->before[0]);
        beyond.inside[0] = pick_int(sided, pick_int(interface->in_front, key, front), beyond.inside[0]);
    }
    if (any(single)) {
        leave_region(geometry, &beyond, key, and_not(single, interface->in_front));
        interface->too_nested |= enter_region(geometry, &beyond, key, single & interface->in_front);
    }
    for (int slot = 0; slot < geometry->stack_depth; slot++) interface->beyond[slot] = beyond.inside[slot];
}

/* The interface at the end of the ray. Where faces coincide, `hit` becomes the one that scatters. */
KILN_FN void describe_interface(const Scene *scene, const Ray *ray, const MediumStack *stack, Hit *hit,
                                Mask active, Interface *interface) {
    const Geometry *geometry = &scene->geometry;
    Crossings crossings;
    interface->too_nested = interface->precise = mask_if(false);
    if (has_precise_shapes(scene))
        interface->precise =
            has_flag(GATHER_INT_FIELD(geometry->shapes, flags, hit->shape, active), SHAPE_PRECISE);
    if (has_precise_shapes(scene) && any(interface->precise))
        find_coincident_faces(geometry, ray, &stack->residual, hit, active, interface, &crossings);
    else
        describe_hit(geometry, ray, hit, active, &interface->surface);
    interface->in_front = dot(ray->direction, interface->surface.point.normal) < 0.0f;
    if (stack_depth(scene))
        find_sides(geometry, stack, hit->shape, &crossings, interface->precise, active, interface);
}

/* The index of refraction behind a surface of index `ior`, or of its coat, over that in front of it. */
KILN_FN Floats relative_index(const Scene *scene, const Interface *interface, Floats ior, Mask active) {
    const Geometry *geometry = &scene->geometry;
    if (stack_depth(scene) == 0) return ior;
    Ints own = interface->surface.region, around = splat_int(0); /* the key of the prevailing glass */
    Mask refracts = has_flag(own, REGION_REFRACTS), leaving = and_not(refracts, interface->in_front);
    for (int slot = 0; slot < geometry->stack_depth; slot++) {
        Ints key = pick_int(leaving, interface->beyond[slot], interface->before[slot]);
        around = max_int(around, pick_int(has_flag(key, REGION_REFRACTS), key, splat_int(0)));
    }
    Floats outer = GATHER_FIELD(geometry->regions, ior, around >> REGION_SHIFT, active);
    return pick(refracts & (around >= own), splat(1), ior / outer);
}

/* A false intersection (Schmidt and Budge, 2002) is a face of glass with the same index on both sides.
 * Crossing it counts as a bounce, but shadow rays can cross it too. */
KILN_FN Mask is_false_intersection(const Scene *scene, const Interface *interface, Mask active) {
    active &=
        mask_if(scene->geometry.has_false_intersections) & has_flag(interface->surface.flags, SHAPE_GLASS);
    if (!any(active)) return active;
    Floats ior = GATHER_FIELD(scene->materials.items, ior, interface->surface.material, active);
    return active & (relative_index(scene, interface, ior, active) == 1.0f);
}

/* Sets the medium stack of a ray that leaves the interface, in all lanes. Returns the active ones
 * whose stack then overflows. */
KILN_FN Mask leave_interface(const Scene *scene, const Interface *interface, const Ray *ray,
                             MediumStack *stack, Mask active) {
    Mask crosses = (dot(ray->direction, interface->surface.point.normal) < 0.0f) == interface->in_front;
    for (int slot = 0; slot < stack_depth(scene); slot++)
        stack->inside[slot] = pick_int(crosses, interface->beyond[slot], interface->before[slot]);
    if (has_residuals(scene)) {
        Vec3 residual = zero3();
        if (any(active & interface->precise)) {
            DoubleVec3 start =
                point_on(&interface->line, widened(zero_unless(crosses, interface->thickness)));
            Vec3 rest = residual_of(start, ray->origin), normal = interface->surface.point.normal;
            /* The residual is rounded too, and that must not take the ray back through a face. */
            Floats error = 0.4f * ROUNDING * dot(absolute3(normal), absolute3(rest));
            rest = along(rest, normal, pick(crosses == interface->in_front, -error, error));
            residual = pick3(interface->precise, rest, residual);
        }
        stack->residual.origin = residual, stack->residual.length = splat(0);
    }
    return active & crosses & interface->too_nested;
}

/* The same, but the other lanes keep their stack. */
KILN_FN Mask leave_interface_in(const Scene *scene, const Interface *interface, const Ray *ray,
                                MediumStack *stack, Mask active) {
    MediumStack left = *stack;
    Mask too_nested = leave_interface(scene, interface, ray, &left, active);
    for (int slot = 0; slot < stack_depth(scene); slot++)
        stack->inside[slot] = pick_int(active, left.inside[slot], stack->inside[slot]);
    stack->residual.origin = pick3(active, left.residual.origin, stack->residual.origin);
    return too_nested;
}

#endif
