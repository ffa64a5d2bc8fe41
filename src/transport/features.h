/* What a scene makes use of. Registers and the instruction cache limit a GPU, so there transport is also
 * compiled for the commonest kinds of scene. KILN_SCENE_KIND then turns these questions into constants, and
 * the compiler drops what that kind never needs. */
#ifndef KILN_TRANSPORT_FEATURES_H
#define KILN_TRANSPORT_FEATURES_H

#include "transport/scene.h"

/* A cloud is one grey grid that does not repeat, lit from afar, with no interiors or null interfaces. */
typedef enum {
    ANY_SCENE,
    CLOUD_ALONE,
    CLOUD_AND_SHAPES,
    SHAPES_ALONE,
    PLAIN_INTEGRATOR,
    SCENE_KINDS
} SceneKind;

#ifndef KILN_SCENE_KIND
#define KILN_SCENE_KIND ANY_SCENE
#endif

enum {
    ONLY_CLOUDS = KILN_SCENE_KIND == CLOUD_ALONE || KILN_SCENE_KIND == CLOUD_AND_SHAPES,
    ONLY_SHAPES = KILN_SCENE_KIND == SHAPES_ALONE
};

KILN_FN int stack_depth(const Scene *scene) {
    return ONLY_CLOUDS || ONLY_SHAPES ? 0 : scene->geometry.stack_depth;
}
KILN_FN bool has_shapes(const Scene *scene) {
    return KILN_SCENE_KIND != CLOUD_ALONE && scene->geometry.shape_count;
}
KILN_FN bool has_null_interfaces(const Scene *scene) {
    return !ONLY_CLOUDS && scene->geometry.has_null_interfaces;
}
KILN_FN bool has_precise_shapes(const Scene *scene) {
    return !ONLY_CLOUDS && !ONLY_SHAPES && scene->geometry.has_precise_shapes;
}
KILN_FN bool has_residuals(const Scene *scene) {
    return has_precise_shapes(scene) || (!ONLY_CLOUDS && !ONLY_SHAPES && scene->media.has_precise_volumes);
}
KILN_FN bool has_local_lights(const Scene *scene) { return !ONLY_CLOUDS && scene->lights.local_count; }
/* On a GPU, the plain integrator has a kernel to itself, so that it costs the others no registers. */
KILN_FN bool is_plain(const Scene *scene) {
#ifdef __CUDACC__
    return KILN_SCENE_KIND == PLAIN_INTEGRATOR;
#else
    return scene->is_plain;
#endif
}
KILN_FN bool uses(const Scene *scene, Techniques technique) { return scene->techniques & technique; }
KILN_FN bool has_equiangular(const Scene *scene) {
    return !ONLY_CLOUDS && !ONLY_SHAPES && uses(scene, TECHNIQUE_EQUIANGULAR);
}
KILN_FN bool has_manifolds(const Scene *scene) {
    return !ONLY_CLOUDS && !ONLY_SHAPES && !is_plain(scene) && uses(scene, TECHNIQUE_MANIFOLD_SAMPLING);
}
KILN_FN bool has_light_paths(const Scene *scene) {
    return !ONLY_CLOUDS && !ONLY_SHAPES && !is_plain(scene) && uses(scene, TECHNIQUE_LIGHT_PATHS);
}
KILN_FN bool has_guiding(const Scene *scene) { return !ONLY_CLOUDS && !ONLY_SHAPES && scene->guiding.nodes; }
KILN_FN bool has_volumes(const Media *media) { return ONLY_CLOUDS || (!ONLY_SHAPES && media->node_count); }
KILN_FN bool has_media(const Scene *scene) { return has_volumes(&scene->media) || stack_depth(scene); }
KILN_FN bool has_lone_volume(const Media *media) { return ONLY_CLOUDS || media->lone; }
KILN_FN bool is_coloured(const Media *media) { return !ONLY_CLOUDS && media->coloured; }
KILN_FN bool is_grid(const Volume *volume) { return ONLY_CLOUDS || volume->type == DENSITY_GRID; }
KILN_FN bool is_confined(const Volume *volume) { return !ONLY_CLOUDS && volume->confined_to >= 0; }
KILN_FN bool repeats_along(const Grid *grid, int axis) { return !ONLY_CLOUDS && grid->periodic[axis]; }
KILN_FN bool is_periodic(const Grid *grid) {
    return repeats_along(grid, 0) || repeats_along(grid, 1) || repeats_along(grid, 2);
}

KILN_FN const Volume *volume_of(const Media *media, int index) {
    return ONLY_CLOUDS ? &media->lone_volume : media->volumes + index;
}
KILN_FN const Medium *medium_of(const Media *media, int index) {
    return ONLY_CLOUDS ? &media->lone_medium : media->table + index;
}

#ifndef __CUDACC__
/* The narrowest kind that a scene is of. */
KILN_FN SceneKind scene_kind(const Scene *scene) {
    const Volume *volume = &scene->media.lone_volume;
    if (is_plain(scene)) return PLAIN_INTEGRATOR;
    if (has_residuals(scene) || has_manifolds(scene) || has_light_paths(scene) || has_guiding(scene))
        return ANY_SCENE;
    if (!has_media(scene)) return SHAPES_ALONE;
    if (!has_lone_volume(&scene->media) || !is_grid(volume) || is_confined(volume) ||
        is_periodic(&volume->grid) || is_coloured(&scene->media) || stack_depth(scene) ||
        has_null_interfaces(scene) || has_local_lights(scene))
        return ANY_SCENE;
    return has_shapes(scene) ? CLOUD_AND_SHAPES : CLOUD_ALONE;
}
#endif

#endif
