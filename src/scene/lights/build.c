#include "scene/lights/build.h"

#include "scene/camera.h"
#include "scene/caustics.h"
#include "scene/geometry/bounds.h"
#include "scene/lights/builder.h"
#include "scene/materials/traits.h"

static bool has_no_size(const LightSpec *light) {
    return (light->type == LIGHT_POINT || is_parallel_sun(light)) && brightness(light->colour) > 0;
}

static bool has_sizeless_light(const Description *description) {
    for (size_t i = 0; i < description->light_count; i++)
        if (has_no_size(&description->lights[i])) return true;
    return false;
}

/* Rounding moves a chain's vertices by a share of the distance that it spans. That spoils the Jacobian of so
 * small a bulb by about a percent. */
static bool is_tiny_bulb(const Tables *tables, const Shape *shape, const LightSpec *light) {
    const double least_size = 2e-4; /* over its distance from the sensors */
    if (light->type != LIGHT_POINT || shape_form(shape) == FORM_PLANE) return false;
    Triple position = triple_sub(light->vector, tables->origin);
    double size = triple_length(bounds_size(shape->bounds));
    return triple_length(triple_sub(position, bounds_centre(shape->bounds))) < 2 * size &&
           size < least_size * farthest_sensor(tables, position);
}

/* Why a light of no size cannot be found by way of a specular shape, or NULL if it can. */
static const char *cause_of_loss(const SamplingSpec *sampling, const Tables *tables, const Shape *shape,
                                 const LightSpec *light) {
    if (sampling->integrator == INTEGRATOR_PLAIN) return "the plain integrator has no manifold sampling";
    if (!allowed_techniques(sampling, TECHNIQUE_MANIFOLD_SAMPLING)) return "manifold sampling is turned off";
    return is_tiny_bulb(tables, shape, light) ? "that is too small for single precision" : NULL;
}

/* Light that comes by way of a specular surface needs one more bounce before the camera can see it. */
static bool check_point_caustics(const Description *description, const Tables *tables, const Scene *scene,
                                 KilnError *error) {
    const SamplingSpec *sampling = &description->sampling;
    if (sampling->omit_point_caustics || sampling->max_bounces < 2) return true;
    for (size_t i = 0; i < description->shape_count; i++) {
        const Shape *shape = &scene->geometry.shapes[i];
        for (size_t k = 0; is_specular_shape(scene, shape) && k < description->light_count; k++) {
            const LightSpec *light = &description->lights[k];
            const char *cause = has_no_size(light) ? cause_of_loss(sampling, tables, shape, light) : NULL;
            if (!cause) continue;
            return refuse(
                error, light->place,
                "this light of no size cannot be found by way of the specular surface at %s:%d, since %s, so "
                "light "
                "would be lost; give the light a size (%s), or set sampling.omit_point_caustics: true",
                description->shapes[i].place.file, description->shapes[i].place.line, cause,
                light->type == LIGHT_SUN ? "an angle of 0.0001 or more" : "a small sphere with emission");
        }
    }
    return true;
}

/* Where rough glass overlaps, only a shadow ray can bring a light of no size through the hidden faces. */
static void allow_false_intersections(const Description *description, Geometry *geometry) {
    if (!has_sizeless_light(description) || description->explicit_sides || geometry->stack_depth == 0) return;
    for (size_t i = 0; i < description->shape_count; i++)
        if (geometry->shapes[i].flags & SHAPE_GLASS &&
            !material_has(&description->materials[description->shapes[i].material], TRAIT_SPECULAR))
            geometry->has_false_intersections = geometry->has_null_interfaces = true;
}

/* See transport/variance/window_sampling.h. */
static void mark_windows(const Description *description, Tables *tables, Scene *scene) {
    const float widest = 0.002f; /* versine: a material finds a disc of 7 degrees well enough */
    const Sun *chosen = NULL;
    for (const Sun *sun = scene->lights.suns; sun < scene->lights.suns + scene->lights.sun_count; sun++)
        if (sun->versine > 0 && sun->versine < widest &&
            (!chosen || sun->pdf * sun->versine > chosen->pdf * chosen->versine))
            chosen = sun;
    bool any_window = false;
    for (size_t i = 0; chosen && i < description->shape_count; i++) {
        Shape *shape = (Shape *)&scene->geometry.shapes[i];
        if (!(shape->flags & SHAPE_GLASS) ||
            !material_has(&description->materials[shape->material], TRAIT_SPECULAR) ||
            description->shapes[i].type == SHAPE_SPHERE || shape->flags & SHAPE_HAS_NORMALS)
            continue;
        shape->flags |= SHAPE_WINDOW;
        any_window = true;
    }
    if (any_window) tables_link(tables, &scene->lights.sun_behind_windows, chosen);
}

bool build_lights(const Description *description, Tables *tables, Scene *scene, KilnError *error) {
    scene->lights.omit_point_caustics = description->sampling.omit_point_caustics;
    if (!check_point_caustics(description, tables, scene, error) ||
        !build_distant_lights(description, tables, &scene->lights, error))
        return false;
    allow_false_intersections(description, &scene->geometry);
    if (allowed_techniques(&description->sampling, TECHNIQUE_WINDOW_SAMPLING))
        mark_windows(description, tables, scene);
    return build_local_lights(description, tables, scene, error);
}
