#include "scene/lights/build.h"

#include "scene/caustics.h"
#include "scene/lights/builder.h"
#include "scene/materials/traits.h"

static const LightSpec *find_sizeless_light(const Description *description) {
    for (size_t i = 0; i < description->light_count; i++) {
        const LightSpec *light = &description->lights[i];
        bool sizeless = light->type == LIGHT_POINT || is_parallel_sun(light);
        if (sizeless && brightness(light->colour) > 0) return light;
    }
    return NULL;
}

/* Only manifold sampling finds a light of no size by way of a specular surface. Such light needs one more
 * bounce before the camera can see it. */
static bool check_point_caustics(const Description *description, const Scene *scene, KilnError *error) {
    const SamplingSpec *sampling = &description->sampling;
    const LightSpec *light = find_sizeless_light(description);
    if (!light || sampling->omit_point_caustics || sampling->max_bounces < 2 ||
        allowed_techniques(sampling, TECHNIQUE_MANIFOLD_SAMPLING))
        return true;
    for (size_t i = 0; i < description->shape_count; i++) {
        const Place *place = &description->shapes[i].place;
        if (!is_specular_shape(scene, &scene->geometry.shapes[i])) continue;
        return refuse(error, light->place,
                      "only manifold sampling can find this light of no size by way of the specular surface "
                      "at %s:%d, and %s, so light "
                      "would be lost; give the light a size (%s), or set sampling.omit_point_caustics: true",
                      place->file, place->line,
                      sampling->integrator == INTEGRATOR_PLAIN ? "the plain integrator does not use it"
                                                               : "sampling.techniques turns it off",
                      light->type == LIGHT_SUN ? "an angle of 0.0001 or more"
                                               : "a small sphere with emission");
    }
    return true;
}

/* Where rough glass overlaps, only a shadow ray can bring a light of no size through the hidden faces. */
static void allow_false_intersections(const Description *description, Geometry *geometry) {
    if (!find_sizeless_light(description) || description->explicit_sides || geometry->stack_depth == 0)
        return;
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
    if (!check_point_caustics(description, scene, error) ||
        !build_distant_lights(description, tables, &scene->lights, error))
        return false;
    allow_false_intersections(description, &scene->geometry);
    if (allowed_techniques(&description->sampling, TECHNIQUE_WINDOW_SAMPLING))
        mark_windows(description, tables, scene);
    return build_local_lights(description, tables, scene, error);
}
