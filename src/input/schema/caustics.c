#include "input/schema/schema.h"

static bool has_no_size(const LightSpec *light) {
    return triple_max(light->colour) > 0 &&
           (light->type == LIGHT_POINT || (light->type == LIGHT_SUN && light->angle == 0));
}

static bool is_smooth(const MaterialSpec *material) {
    if (material->type == MATERIAL_NONE || material->type == MATERIAL_DIFFUSE) return false;
    bool is_coat = material->type == MATERIAL_COATED || material->type == MATERIAL_LAYERED;
    if (is_coat && material->ior == 1) return false; /* it reflects nothing */
    return material->alpha[0] == 0 && material->alpha[1] == 0;
}

bool check_point_caustics(const Description *job, KilnError *error) {
    if (job->sampling.omit_point_caustics || job->sampling.max_bounces == 0) return true;
    size_t l = 0, m = 0;
    while (l < job->light_count && !has_no_size(&job->lights[l])) l++;
    while (m < job->material_count && !is_smooth(&job->materials[m])) m++;
    if (l == job->light_count || m == job->material_count) return true;
    refuse(
        error, job->lights[l].place,
        "this light has no size, so no path can find it by way of a smooth mirror, glass or coat, and that "
        "light would be lost; give the light a size (%s), or accept the loss with "
        "--set sampling.omit_point_caustics=true",
        job->lights[l].type == LIGHT_SUN ? "an 'angle' above 0" : "a small sphere with 'emission'");
    return refuse(error, job->materials[m].place, "this is the first smooth material");
}
