#include "scene/caustics.h"

#include "scene/camera.h"
#include "scene/geometry/bounds.h"

/* Paths find a larger light sooner than manifold sampling does. */
static const double SMALL_LIGHT = 0.005; /* steradians */

/* An index of 1 makes glass specular however rough it is, and takes away a coat that has no glass around it.
 */
bool is_specular_shape(const Scene *scene, const Shape *shape) {
    if (shape->flags & SHAPE_NULL) return false;
    const Material *material = &scene->materials.items[shape->material];
    if (material->traits & TRAIT_DIELECTRIC && material->ior == 1) {
        if (material->traits & TRAIT_REFRACTS) return true;
        if (scene->geometry.stack_depth == 0) return false;
    }
    return material->traits & TRAIT_SPECULAR;
}

/* Whether texels that are that much brighter than the mean hold a hundredth of the map's light. */
static bool has_bright_spots(const EnvironmentMap *map) {
    double share = 0, least = 4 * M_PI / SMALL_LIGHT / map->width / map->height;
    for (size_t row = 0; map->chance > 0 && row < (size_t)map->height; row++) {
        const float *cdf = map->columns.cdf + row * (size_t)(map->width + 1);
        for (int column = 0; column < map->width; column++) {
            double chance =
                (double)(map->rows.cdf[row + 1] - map->rows.cdf[row]) * (cdf[column + 1] - cdf[column]);
            share += chance > least ? chance : 0;
        }
    }
    return share > 0.01;
}

bool has_small_distant_light(const Lights *lights) {
    for (const Sun *sun = lights->suns; sun < lights->suns + lights->sun_count; sun++)
        if (sun->versine > 0 && 2 * M_PI * sun->versine < SMALL_LIGHT) return true;
    for (int32_t i = 0; i < lights->map_count; i++)
        if (has_bright_spots(&lights->maps[i])) return true;
    return false;
}

static bool has_point_caustics(const Lights *lights) {
    bool found = false;
    for (int32_t i = 0; i < lights->sun_count; i++) found |= lights->suns[i].versine == 0;
    for (int32_t i = 0; i < lights->local_count; i++) found |= lights->emitters[i].shape < 0;
    return found && !lights->omit_point_caustics;
}

static double distance_to(const Shape *shape, Triple point) {
    if (shape_form(shape) != FORM_PLANE)
        return triple_length(triple_sub(bounds_centre(shape->bounds), point));
    Triple local = affine_point(widen_transform(&shape->to_local), point);
    return fabs(local.z) * triple_length(affine_column(widen_transform(&shape->to_world), 2));
}

/* A chain from the sensor's side may go past a lamp to a specular shape, and back. */
static bool has_small_lamp(const Tables *tables, const Lights *lights, const Shape *specular) {
    for (int32_t i = 0; i < lights->local_count; i++) {
        const LightNode *lamp = &lights->nodes[lights->local_count + i];
        Triple centre = widen_float3(lamp->centre);
        double distance = farthest_sensor(tables, centre) + 2 * distance_to(specular, centre);
        if (lights->emitters[i].shape >= 0 && M_PI * lamp->squared_radius < SMALL_LIGHT * distance * distance)
            return true;
    }
    return false;
}

bool has_sharp_caustics(const Tables *tables, const Scene *scene) {
    enum { MOST_SHAPES = 64 }; /* that are tried with every lamp */
    const Geometry *geometry = &scene->geometry;
    int tried = 0;
    if (scene->max_bounces < 2) return false;
    for (int32_t i = 0; i < geometry->shape_count && tried < MOST_SHAPES; i++) {
        if (!is_specular_shape(scene, &geometry->shapes[i])) continue;
        if (!tried++ && (has_small_distant_light(&scene->lights) || has_point_caustics(&scene->lights)))
            return true;
        if (has_small_lamp(tables, &scene->lights, &geometry->shapes[i])) return true;
    }
    return false;
}
