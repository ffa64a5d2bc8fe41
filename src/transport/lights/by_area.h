/* Samples a point of a local light by its area alone, for a vertex that sees the light by way of other
 * surfaces, and so from any side. */
#ifndef KILN_TRANSPORT_LIGHTS_BY_AREA_H
#define KILN_TRANSPORT_LIGHTS_BY_AREA_H

#include "transport/geometry/curvature.h"
#include "transport/lights/lights.h"

typedef struct {
    Ints shape; /* -1 for a point light, which has no area */
    SurfacePoint point;
    Floats area; /* one over the density, the choice of light included; of a point light, one over that
                    choice's chance */
    Ints node;   /* in the light tree */
} LightPoint;

KILN_FN Vec3 box_faces(const Emitter *emitter) {
    return vec3(splat(2 * emitter->area[0]), splat(2 * emitter->area[1]), splat(2 * emitter->area[2]));
}

KILN_FN SurfacePoint point_by_area(const Geometry *geometry, const Shape *shape, const Emitter *emitter,
                                   Vec2 u, Mask active) {
    if (form_of(shape) >= FORM_INSTANCE) return mesh_point(geometry, shape, emitter, u, active);
    if (form_of(shape) == FORM_BOX) return box_point(shape, box_faces(emitter), zero3(), mask_if(true), u);
    if (form_of(shape) != FORM_SPHERE) return flat_point(shape, u);
    Vec3 normal = polar_direction(2.0f * u.x, u.y);
    SurfacePoint local = {normal, normal, splat(ROUNDING)};
    return point_on_shape(shape, local);
}

/* One over the density of point_by_area, at a point with that normal. */
KILN_FN Floats area_at(const Shape *shape, const Emitter *emitter, Vec3 normal) {
    if (form_of(shape) == FORM_BOX) return total(box_faces(emitter));
    if (form_of(shape) == FORM_SPHERE) return 4 * PI * emitter->area[0] / sphere_stretch(shape, normal);
    return splat(emitter->area[0]);
}

/* The light is chosen for a vertex at `from`. */
KILN_STAGE LightPoint sample_light_point(const Scene *scene, Vec3 from, Vec2 u, Mask active) {
    const Lights *lights = &scene->lights;
    LightContext context = context_at(from);
    DiscreteSample chosen = choose_local_light(lights, &context, u.x, active);
    LightPoint light = {splat_int(-1), {from, from, splat(0)}, 1.0f / chosen.chance, chosen.index};
    if (lights->has_spheres) light.point.position = light_sphere(lights, chosen.index, active).centre;
    while (any(active)) {
        int32_t node = first_value(chosen.index, active);
        Mask same = active & (chosen.index == node);
        active = and_not(active, same);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        if (emitter->shape < 0) continue;
        const Shape *shape = &scene->geometry.shapes[emitter->shape];
        SurfacePoint point = point_by_area(&scene->geometry, shape, emitter, vec2(chosen.rest, u.y), same);
        light.shape = pick_int(same, splat_int(emitter->shape), light.shape);
        light.point = pick_point(same, point, light.point);
        light.area = pick(same, area_at(shape, emitter, point.normal) / chosen.chance, light.area);
    }
    return light;
}

/* Whether a point is on the far side of a sphere or box that stops shadow rays. They cannot tell that
 * themselves if it is as small as their rounding error. */
KILN_FN Mask is_on_far_side(const Geometry *geometry, const Shape *shape, const SurfacePoint *point,
                            Vec3 from) {
    bool convex = form_of(shape) == FORM_SPHERE || form_of(shape) == FORM_BOX;
    if (!convex || shape->flags & (geometry->has_false_intersections ? SHAPE_NULL | SHAPE_GLASS : SHAPE_NULL))
        return mask_if(false);
    Vec3 local = transform_point(&shape->to_local, from); /* either form lies within 2 of its own origin */
    Mask outside = dot(local, local) > 4.0f;
    return outside & (dot(sub(from, point->position), point->normal) < 0.0f);
}

/* The point as a light sample for `from`. */
KILN_STAGE LightSample light_point_from(const Scene *scene, const LightPoint *light, Vec3 from, Mask active) {
    LightSample sample = no_light();
    Mask point = active & (light->shape < 0);
    if (any(point)) {
        DiscreteSample chosen = {light->node, 1.0f / light->area, splat(0)};
        sample = pick_light(point, sample_chosen_light(scene, from, chosen, splat(0), point), sample);
        active = and_not(active, point);
    }
    while (any(active)) {
        int32_t index = first_value(light->shape, active);
        Mask same = active & (light->shape == index);
        const Shape *shape = &scene->geometry.shapes[index];
        Mask seen = and_not(same, is_on_far_side(&scene->geometry, shape, &light->point, from));
        sample = pick_light(seen, sample_toward(shape, from, light->point, light->area), sample);
        active = and_not(active, same);
    }
    return sample;
}

/* The density per unit area with which sample_light_point gives a point of an emitting surface. */
KILN_STAGE Floats light_point_pdf(const Scene *scene, const Surface *surface, Vec3 from, Mask active) {
    const Lights *lights = &scene->lights;
    Floats pdf = splat(0);
    active &= (surface->emitter > 0) & mask_if(lights->local_count); /* the audit's scene has none */
    for (Mask rest = active; any(rest);) {
        int32_t node = first_value(surface->emitter, rest);
        const Emitter *emitter = &lights->emitters[node - lights->local_count];
        Mask same = rest & (surface->emitter == node);
        pdf = pick(same,
                   1.0f / area_at(&scene->geometry.shapes[emitter->shape], emitter, surface->point.normal),
                   pdf);
        rest = and_not(rest, same);
    }
    return pdf * local_light_chance(lights, surface->emitter, from, active);
}

#endif
