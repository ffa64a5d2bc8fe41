#include "scene/techniques.h"

#include "scene/camera.h"
#include "scene/caustics.h"
#include "scene/geometry/bounds.h"
#include "scene/lights/emission.h"

static double scattering_of(const MediumSpec *medium) {
    return fmax(medium->sigma_t.x * medium->albedo.x,
                fmax(medium->sigma_t.y * medium->albedo.y, medium->sigma_t.z * medium->albedo.z));
}

static bool scatters(const Description *description, int medium) {
    return medium != NO_MEDIUM && scattering_of(&description->media[medium]) > 0;
}

static Bounds bounds_of_media(const Description *description, const BuiltScene *built) {
    const Scene *scene = built->scene;
    const Bounds everywhere = {{-FAR, -FAR, -FAR}, {FAR, FAR, FAR}};
    for (size_t i = 0; i < built->tables.viewpoint_count; i++)
        if (scatters(description, built->tables.viewpoints[i].sensor->camera.medium)) return everywhere;
    Bounds bounds = no_bounds();
    if (scene->media.node_count) {
        bounds_add(&bounds, bounds_of_point(scene->media.nodes->low));
        bounds_add(&bounds, bounds_of_point(scene->media.nodes->high));
    }
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *shape = &description->shapes[i];
        if (shape->has_sides && scatters(description, shape->exterior)) return everywhere;
        if (scatters(description, shape->interior)) bounds_add(&bounds, scene->geometry.shapes[i].bounds);
    }
    return bounds;
}

/* Collisions near a lamp add a relative variance of about sigma_s d^2 / radius, where it is seen from d away.
 */
static bool needs_equiangular(const Description *description, const BuiltScene *built) {
    const double most_variance = 20;
    const Lights *lights = &built->scene->lights;
    double sigma_s = 0;
    for (size_t i = 0; i < description->medium_count; i++)
        sigma_s = fmax(sigma_s, scattering_of(&description->media[i]));
    if (sigma_s == 0) return false;
    Bounds media = bounds_of_media(description, built);
    for (int32_t i = 0; i < lights->local_count; i++) {
        const LightNode *light = &lights->nodes[lights->local_count + i];
        double reach = fmin(1 / sigma_s, farthest_sensor(&built->tables, widen_float3(light->centre)));
        if (bounds_overlap(bounds_of_point(light->centre), media) &&
            sigma_s * reach * reach >= most_variance * sqrt((double)light->squared_radius))
            return true;
    }
    return false;
}

static bool has_grid(const Media *media) {
    for (const VolumeNode *node = media->nodes; node < media->nodes + media->node_count; node++)
        if (node->volume >= 0 && media->volumes[node->volume].type == DENSITY_GRID) return true;
    return false;
}

Techniques choose_techniques(const Description *description, const BuiltScene *built) {
    const Scene *scene = built->scene;
    const Media *media = &scene->media;
    Techniques useful = TECHNIQUE_STRATIFICATION | TECHNIQUE_SAMPLE_ALLOCATION;
    if (media->node_count || scene->geometry.stack_depth)
        useful |=
            TECHNIQUE_SHADOW_ROULETTE | TECHNIQUE_FIRST_COLLISION_SPLITTING | TECHNIQUE_FORCED_COLLISIONS;
    if (scene->lights.distant_count && media->has_proposal) useful |= TECHNIQUE_SUN_SUBPATHS;
    if (scene->lights.distant_count && (scene->one_sun ? media->node_count : has_grid(media)))
        useful |= TECHNIQUE_LIGHT_DEPTH_CACHE;
    if (media->importance_map_count)
        useful |= TECHNIQUE_SPLITTING;
    else if (scene->geometry.shape_count)
        useful |= TECHNIQUE_PATH_GUIDING;
    if (needs_equiangular(description, built)) useful |= TECHNIQUE_EQUIANGULAR;
    if (scene->lights.sun_behind_windows) useful |= TECHNIQUE_WINDOW_SAMPLING;
    if (description->medium_count && has_small_distant_light(&scene->lights)) useful |= TECHNIQUE_DIRECT_BEAM;
    if (has_sharp_caustics(&built->tables, scene)) useful |= TECHNIQUE_MANIFOLD_SAMPLING;
    if (can_emit(scene, allowed_techniques(&description->sampling, useful))) useful |= TECHNIQUE_LIGHT_PATHS;
    return allowed_techniques(&description->sampling, useful);
}
