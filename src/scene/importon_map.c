#include "scene/importon_map.h"

#include "scene/camera.h"
#include "scene/photon_map.h"
#include "transport/geometry/camera_regions.h"
#include "transport/projection.h"
#include "transport/variance/manifold_walk.h"

#include <stdlib.h>
enum {
    LEAST_IMPORTONS = 1 << 12,
    MOST_IMPORTONS = 1 << 20
};                                 /* that are sent out; the most is for all views */
enum { SAMPLES_PER_IMPORTON = 2 }; /* of one pass */
enum { SCOUTS = 1 << 10 };         /* if none of these lands, no more are sent */

typedef struct {
    Photon photon;
    float pixel_angle;
    bool landed;
} Importon;

static Importon trace_importon(const Scene *scene, const View *view, uint32_t number) {
    static const int never = 0;
    const Camera *camera = &view->camera;
    Random random = random_child((Random){0}, number);
    Vec2 u = sobol_pair((Sobol){reverse_bits(number), 0}, 0), lens = uniform2(&random);
    Vec2 at = vec2(u.x * (float)camera->size[0], u.y * (float)camera->size[1]);
    Ray ray = {0};
    if (!camera_ray(camera, at, lens, &ray.origin, &ray.direction)) return (Importon){0};
    Importon importon = {.pixel_angle = square(camera_footprint(camera, ray.direction).widening)};
    ChainEnds ends = {.origin = ray.origin, .lobes = random_bits(&random), .is_distant = true};
    Mask too_nested = false; /* the passes refuse that */
    if (stack_depth(scene))
        ends.medium_stack = medium_stack_at_camera(&scene->geometry, view, &ray, &too_nested);
    Path path = chain_along(&ends, ray.direction, random_fork(&random));
    trace_chain(scene, &ends, 0, &never, &path, true);
    /* Few are kept of those that a coat or a medium has dimmed. */
    if (path.chain.length == 0 || uniform(&random) > 2 * spectrum_max(path.ray.throughput)) return importon;
    if (sample_free_flight(scene, &path, &never, true) == NO_COLLISION && path.hit.shape < 0) return importon;
    Vec3 landed = along(path.ray.origin, path.ray.direction, path.ray.length);
    Vec3 aim = along(ray.origin, ray.direction, length(sub(landed, ray.origin)));
    importon.photon = (Photon){.position = {landed.x, landed.y, landed.z}, .vertex = {aim.x, aim.y, aim.z}};
    importon.landed = is_finite(total(landed));
    return importon;
}

static bool build_importon_map(const View *view, int32_t sent, int threads, BuiltScene *built, PhotonMap *map,
                               KilnError *error) {
    bool sees_any = false;
    for (uint32_t i = 0; i < SCOUTS && !sees_any; i++)
        sees_any = trace_importon(built->scene, view, i).landed;
    if (!sees_any) return true;
    Arena arena = {0};
    Importon *importons = arena_take(&arena, (size_t)sent, sizeof *importons);
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads)
    for (int32_t i = 0; i < sent; i++) importons[i] = trace_importon(built->scene, view, (uint32_t)i);
    Photon *photons = arena_take(&arena, (size_t)sent, sizeof *photons);
    int32_t kept = 0;
    double angles = 0;
    for (int32_t i = 0; i < sent; i++) {
        angles += importons[i].pixel_angle;
        if (importons[i].landed) photons[kept++] = importons[i].photon;
    }
    *map = (PhotonMap){.are_importons = true, .pixel_angle = (float)(angles / sent)};
    bool stored = list_specular_shapes(&built->tables, built->scene, map, error) &&
                  store_photons(photons, kept, threads, &built->tables, built->scene, map, error);
    map->sent = (float)ldexp((double)sent / fmax(kept, 1), map->levels + PHOTON_LEAF_SHIFT);
    map->is_complete = true;
    arena_free(&arena);
    return stored;
}

bool build_importon_maps(const Description *description, int threads, BuiltScene *built, KilnError *error) {
    Tables *tables = &built->tables;
    bool is_specular = false;
    for (size_t i = 0; i < description->material_count; i++)
        is_specular |= built->scene->materials.items[i].traits & TRAIT_SPECULAR;
    if (!is_specular || built->scene->max_bounces < 2 ||
        !allowed_techniques(&description->sampling, TECHNIQUE_MANIFOLD_SAMPLING))
        return true;
    PhotonMap *maps = tables_add(tables, &built->scene->emission.importon_maps, tables->viewpoint_count,
                                 sizeof *maps, error);
    for (size_t i = 0; maps && i < tables->viewpoint_count; i++) {
        View *view = &built->views[tables->viewpoints[i].sensor - description->sensors].view;
        if (view->camera.projection == PROJECT_ORTHOGRAPHIC) continue;
        double samples =
            (double)view->camera.size[0] * view->camera.size[1] * (double)description->sampling.spp_per_pass;
        double sent =
            fmax(fmin(samples / (getenv("KILN_SPI") ? atof(getenv("KILN_SPI")) : SAMPLES_PER_IMPORTON),
                      MOST_IMPORTONS / (double)description->sensor_count),
                 LEAST_IMPORTONS);
        if (!build_importon_map(view, (int32_t)sent, threads, built, &maps[i], error)) return false;
        if (maps[i].photons) view->importon_map = (int32_t)i + 1;
    }
    return maps != NULL;
}
