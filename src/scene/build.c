#include "scene/build.h"

#include "scene/camera.h"
#include "scene/geometry/build.h"
#include "scene/lights/build.h"
#include "scene/materials/build.h"
#include "scene/media/build.h"
#include "scene/rounding.h"

/* A point of a shape, a volume or a light: the image of its own origin, or of a mesh's first vertex. */
static Triple anchor_of(const Description *description, size_t index) {
    size_t first_light = description->shape_count + description->volume_count;
    if (index >= first_light) {
        const LightSpec *light = &description->lights[index - first_light];
        return light->type == LIGHT_POINT ? light->vector : triple(INFINITY, INFINITY, INFINITY);
    }
    if (index >= description->shape_count) {
        const VolumeSpec *volume = &description->volumes[index - description->shape_count];
        return affine_point(volume->to_world, volume->ball_count ? volume->balls->center : triple(0, 0, 0));
    }
    const ShapeSpec *shape = &description->shapes[index];
    const float *vertex = shape->mesh && shape->mesh->vertex_count ? shape->mesh->positions : (float[3]){0};
    return affine_point(shape->to_world, triple(vertex[0], vertex[1], vertex[2]));
}

/* Single precision is finest near the origin, so that goes where the camera is looking: on its axis, level
 * with the nearest object. */
static Triple choose_origin(const Description *description) {
    Triple eye = affine_column(description->camera.to_world, 3);
    Triple ahead = triple_unit(affine_column(description->camera.to_world, 2));
    double nearest = INFINITY, depth = 0;
    for (size_t i = 0; i < description->shape_count + description->volume_count + description->light_count;
         i++) {
        Triple offset = triple_sub(anchor_of(description, i), eye);
        if (triple_length(offset) >= nearest) continue;
        nearest = triple_length(offset);
        depth = fmax(0, triple_dot(offset, ahead));
    }
    return triple_add(eye, triple_scale(ahead, depth));
}

static bool has_one_sun(const Description *description, const Scene *scene) {
    const double small_angle = 5; /* degrees */
    for (size_t i = 0; i < description->light_count; i++) {
        const LightSpec *light = &description->lights[i];
        if (light->map || (light->type == LIGHT_SUN && light->angle > small_angle)) return false;
    }
    return scene->lights.distant_count == 1;
}

static void note_lone_volume(Tables *tables, Scene *scene) {
    Media *media = &scene->media;
    media->lone = media->node_count == 1 && media->nodes->volume == 0 && !scene->geometry.region_depth;
    if (!media->lone) return;
    media->lone_volume = media->volumes[0];
    media->lone_medium = media->table[media->lone_volume.medium];
    Grid *grid = &media->lone_volume.grid;
    tables_link(tables, &grid->bricks, grid->bricks);
    tables_link(tables, &grid->cells, grid->cells);
    tables_link(tables, &grid->corners, grid->corners);
}

bool scene_build(const Description *description, BuildOptions options, BuiltScene *built, KilnError *error) {
    *built = (BuiltScene){.tables.origin = choose_origin(description)};
    Tables *tables = &built->tables;
    Scene *scene = built->scene = arena_take(&tables->arena, 1, sizeof *scene);
    scene->camera = build_camera(&description->camera, &description->image, tables);
    scene->max_bounces = description->sampling.max_bounces;
    if (!build_materials(description, tables, scene, error) ||
        !build_geometry(description, options, tables, scene, error) ||
        !build_lights(description, tables, scene, error) ||
        !build_media(description, options, tables, scene, error) ||
        !check_interiors(description, built, error))
        return false;
    note_lone_volume(tables, scene);
    scene->dense_extinction = least_dense_extinction(description, scene);
    scene->one_sun = has_one_sun(description, scene);
    return true;
}

void scene_free(BuiltScene *built) {
    if (built->scene) free_geometry(built->scene);
    tables_free(&built->tables);
    built->scene = NULL;
}
