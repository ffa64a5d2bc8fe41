#include "scene/materials/build.h"

/* Single precision cannot resolve a narrower lobe. */
static const double LEAST_ALPHA = 1e-4;

bool material_is_smooth(const MaterialSpec *spec) {
    if (spec->type == MATERIAL_NONE || spec->type == MATERIAL_DIFFUSE) return false;
    return spec->type == MATERIAL_MIRROR || fmax(spec->alpha[0], spec->alpha[1]) < LEAST_ALPHA;
}

bool build_materials(const Description *description, Tables *tables, Scene *scene, KilnError *error) {
    Material *items =
        tables_add(tables, &scene->materials.items, description->material_count, sizeof *items, error);
    if (!items) return false;
    for (size_t i = 0; i < description->material_count; i++) {
        const MaterialSpec *spec = &description->materials[i];
        items[i].model = spec->type == MATERIAL_NONE ? MODEL_NONE : MODEL_DIFFUSE;
        items[i].albedo = narrow_triple(spec->albedo.colour);
        items[i].ior = (float)spec->ior;
    }
    return true;
}
