#include "scene/build.h"

#include "scene/camera.h"
#include "scene/darkness.h"
#include "scene/gather_map.h"
#include "scene/geometry/build.h"
#include "scene/geometry/regions.h"
#include "scene/lights/build.h"
#include "scene/lights/emission.h"
#include "scene/materials/build.h"
#include "scene/media/build.h"
#include "scene/origin.h"
#include "scene/photon_map.h"
#include "scene/precision/choose.h"
#include "scene/rounding.h"
#include "scene/techniques.h"

#include <string.h>

/* Makes a list of tables, each with its origin, its viewpoints and the precision of its objects. At most
 * `most_sharing` sensors share one origin. */
static bool prepare_tables(const Outlines *outlines, const Viewpoint *chosen, size_t most_sharing,
                           BuiltScene *first, KilnError *error) {
    size_t left = outlines->description->sensor_count;
    Arena *arena = &first->tables.bookkeeping;
    Viewpoint *rest = memcpy(arena_take(arena, left, sizeof *rest), chosen, left * sizeof *rest);
    first->views = arena_take(arena, left, sizeof *first->views);
    for (BuiltScene *built = first;; built = built->next) {
        Tables *tables = &built->tables;
        tables->notes.arena = &tables->bookkeeping;
        built->views = first->views;
        share_origin(rest, left < most_sharing ? left : most_sharing, tables);
        if (!check_rounding(outlines, tables, error) || !choose_precision(outlines, tables, error))
            return *rest->sensor->name && error->status == KILN_BAD_INPUT &&
                   refuse(error, rest->sensor->camera.place, "that is from the sensor '%s'",
                          rest->sensor->name);
        rest += tables->viewpoint_count;
        left -= tables->viewpoint_count;
        if (!left) return true;
        built->next = arena_take(&tables->bookkeeping, 1, sizeof *built);
    }
}

/* What a shared origin cannot resolve, each sensor's own still may. */
static bool place_sensors(const Description *description, int threads, BuiltScene *built, KilnError *error) {
    Arena scratch = {0};
    Outlines outlines;
    size_t count = description->sensor_count;
    Viewpoint *viewpoints = arena_take(&scratch, count, sizeof *viewpoints);
    bool placed = find_outlines(description, &scratch, &outlines, error);
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (count > 1)
    for (size_t i = 0; i < (placed ? count : 0); i++) {
        viewpoints[i] = viewpoint_of(&description->sensors[i]);
        choose_origin(&outlines, &viewpoints[i]);
    }
    if (placed && (count == 1 || !prepare_tables(&outlines, viewpoints, count, built, &(KilnError){0}))) {
        scene_free(built);
        placed = prepare_tables(&outlines, viewpoints, 1, built, error);
    }
    arena_free(&scratch);
    return placed;
}

static bool has_one_sun(const Description *description, const Scene *scene) {
    for (size_t i = 0; i < description->light_count; i++) {
        const LightSpec *light = &description->lights[i];
        if (light->map || is_wide_sun(light)) return false;
    }
    return scene->lights.distant_count == 1;
}

static void note_lone_volume(Tables *tables, Scene *scene) {
    Media *media = &scene->media;
    media->lone = media->node_count == 1 && media->nodes->volume == 0 && !scene->geometry.stack_depth;
    if (!media->lone) return;
    media->lone_volume = media->volumes[0];
    media->lone_medium = media->table[media->lone_volume.medium];
    link_volume(tables, &media->lone_volume);
}

static void build_views(const Description *description, BuiltScene *built) {
    for (size_t i = 0; i < built->tables.viewpoint_count; i++) {
        const Viewpoint *viewpoint = &built->tables.viewpoints[i];
        View view = {.camera = build_camera(viewpoint, &built->tables),
                     .region = side_key(viewpoint->sensor->camera.medium),
                     .is_dark = camera_is_shut_in_the_dark(description, built, viewpoint)};
        built->views[viewpoint->sensor - description->sensors] = (SensorView){built->scene, view};
    }
}

static bool build_tables(const Description *description, BuildOptions options, BuiltScene *built,
                         KilnError *error) {
    Tables *tables = &built->tables;
    options.last_use &= !built->next;
    Scene *scene = built->scene = arena_take(&tables->arena, 1, sizeof *scene);
    scene->max_bounces = description->sampling.max_bounces;
    if (!build_materials(description, tables, scene, error) ||
        !build_geometry(description, options, tables, scene, error) ||
        !build_lights(description, tables, scene, error) ||
        !build_media(description, options, tables, scene, error))
        return false;
    note_lone_volume(tables, scene);
    scene->dense_extinction = least_dense_extinction(description, scene);
    scene->one_sun = has_one_sun(description, scene);
    built->techniques_off = description->sampling.techniques_off;
    scene->is_plain = description->sampling.integrator == INTEGRATOR_PLAIN;
    scene->techniques = choose_techniques(description, built);
    build_views(description, built);
    if (scene->techniques & TECHNIQUE_LIGHT_PATHS &&
        !(build_emission(description, tables, scene, error) &&
          build_gather_maps(description, options.threads, built, error)))
        return false;
    return !(scene->techniques & TECHNIQUE_MANIFOLD_SAMPLING) ||
           build_photon_map(description, options.threads, tables, scene, error);
}

bool scene_build(const Description *description, BuildOptions options, BuiltScene *built, KilnError *error) {
    *built = (BuiltScene){0};
    if (!place_sensors(description, options.threads, built, error)) return false;
    size_t origins = 0;
    for (BuiltScene *each = built; each; each = each->next, origins++) {
        if (!build_tables(description, options, each, error)) return false;
        if (each != built) notes_join(&built->tables.notes, &each->tables.notes);
    }
    if (origins > 1)
        note_remark(
            &built->tables.notes,
            "the sensors are too far apart for single precision to serve them all, so the scene is built "
            "%zu times, and takes that many times the memory",
            origins);
    return true;
}

void scene_free(BuiltScene *built) {
    if (built->next) scene_free(built->next);
    if (built->scene) free_geometry(built->scene);
    tables_free(&built->tables);
    *built = (BuiltScene){0};
}
