#include "scene/gather_map.h"

#include "scene/camera.h"
#include "scene/lights/builder.h"
#include "transport/light_paths/gathering.h"

enum { CELLS = GATHER_MAP_SIDE * GATHER_MAP_SIDE };
enum { RAY_GROUP = 16 };                     /* so that the lanes are full */
enum { MOST_RAYS = 8, SAMPLES_PER_RAY = 8 }; /* in a cell, and of one pass */

static const double RAYS_PER_PHOTON = 0.75; /* for a frame that is all seen through a flat face */
/* The discs of a batch's photons together would cover this share of the frame. Larger ones reach farther from
 * where the chain's Jacobian holds. */
static const double COVERED_SHARE = 0.6;

static const double LEAST_ANGLE = 1e-4; /* radians; single precision blurs the edge of a smaller disc */

typedef struct {
    double need; /* for rays: 1 for a view through a flat face */
    double pixel_angle;
} GatherCell;

/* A chain that spreads the view is one of many to each receiver, and needs more rays. */
static void survey_ray(const Scene *scene, const View *view, Vec2 at, Random random, GatherCell *cell) {
    static const int never = 0;
    const float most_need = 6;
    Vec2 lens = uniform2(&random);
    ChainEnds ends = {.is_distant = true};
    Vec3 direction;
    Mask too_nested = false; /* the passes refuse that */
    if (!start_gather_ray(scene, view, at, lens, &random, &ends, &direction, &too_nested)) return;
    cell->pixel_angle += square(camera_footprint(&view->camera, direction).widening);
    Path path = chain_along(&ends, direction, random_fork(&random));
    trace_chain(scene, &ends, 0, NULL, &path, true);
    if (path.chain.length == 0 ||
        (sample_free_flight(scene, &path, &never, true) == NO_COLLISION && path.hit.shape < 0))
        return;
    float distance = path.behind + path.ray.length;
    ChainJacobian jacobian = chain_jacobian(&path, 1 / distance);
    Vec3 offset = sub(along(path.ray.origin, path.ray.direction, path.ray.length), ends.origin);
    float spread = chain_area(&jacobian, distance) / dot(offset, offset);
    cell->need += fminf(4 * spectrum_max(path.ray.throughput), 1) * fminf(fmaxf(sqrtf(spread), 1), most_need);
}

static GatherCell survey_cell(const Scene *scene, const View *view, const GatherMap *map, int index,
                              int rays) {
    GatherCell cell = {0};
    int row = index / GATHER_MAP_SIDE, column = index % GATHER_MAP_SIDE;
    for (int i = 0; i < rays; i++) {
        Random random = random_child((Random){0}, (uint32_t)(index * MOST_RAYS + i));
        Vec2 u = uniform2(&random);
        survey_ray(scene, view,
                   vec2(map->corner[0] + ((float)column + u.x) * map->cell[0],
                        map->corner[1] + ((float)row + u.y) * map->cell[1]),
                   random, &cell);
    }
    return (GatherCell){cell.need / rays, cell.pixel_angle / rays};
}

/* A cell's few rays may have missed what its neighbours' have met. */
static double need_around(const GatherCell *cells, int index) {
    double sum = 0;
    for (int y = index / GATHER_MAP_SIDE - 1; y <= index / GATHER_MAP_SIDE + 1; y++)
        for (int x = index % GATHER_MAP_SIDE - 1; x <= index % GATHER_MAP_SIDE + 1; x++)
            if (x >= 0 && y >= 0 && x < GATHER_MAP_SIDE && y < GATHER_MAP_SIDE)
                sum += cells[y * GATHER_MAP_SIDE + x].need;
    return fmax(cells[index].need, sum / 9);
}

static bool build_gather_map(const View *view, int rays, int threads, BuiltScene *built, GatherMap *map,
                             KilnError *error) {
    const double even_share = 0.03;
    for (int axis = 0; axis < 2; axis++) {
        float margin = fmaxf(view->camera.filter.radius[axis] - 0.5f, 0);
        map->corner[axis] = -margin,
        map->cell[axis] = ((float)view->camera.size[axis] + 2 * margin) / GATHER_MAP_SIDE;
    }
    GatherCell cells[CELLS];
#pragma omp parallel for schedule(dynamic, GATHER_MAP_SIDE) num_threads(threads)
    for (int i = 0; i < CELLS; i++) cells[i] = survey_cell(built->scene, view, map, i, rays);
    double needs[CELLS], need = 0, pixel_angle = 0;
    for (int i = 0; i < CELLS; i++)
        need += (needs[i] = need_around(cells, i)) / CELLS, pixel_angle += cells[i].pixel_angle / CELLS;
    double view_angle = fmin(pixel_angle * view->camera.size[0] * view->camera.size[1], 1); /* steradians */
    map->angle = (float)sqrt(COVERED_SHARE * view_angle / (M_PI * BATCH_PHOTONS));
    if (!(need > 0 && map->angle > LEAST_ANGLE)) return true;
    for (int i = 0; i < CELLS; i++) needs[i] += even_share * need;
    if (!add_distribution(&built->tables, &map->cells, 1, CELLS, error)) return false;
    fill_distribution(&map->cells, 0, needs);
    map->rays = (int32_t)ceil(BATCH_PHOTONS * fmin(RAYS_PER_PHOTON * need, 2) / RAY_GROUP) * RAY_GROUP;
    return true;
}

bool build_gather_maps(const Description *description, int threads, BuiltScene *built, KilnError *error) {
    Tables *tables = &built->tables;
    bool is_specular = false;
    for (size_t i = 0; i < description->material_count; i++)
        is_specular |= built->scene->materials.items[i].traits & TRAIT_SPECULAR;
    if (!is_specular || built->scene->max_bounces < 2 ||
        !allowed_techniques(&description->sampling, TECHNIQUE_PHOTON_GATHERING))
        return true;
    GatherMap *maps =
        tables_add(tables, &built->scene->emission.gather_maps, tables->viewpoint_count, sizeof *maps, error);
    for (size_t i = 0; maps && i < tables->viewpoint_count; i++) {
        View *view = &built->views[tables->viewpoints[i].sensor - description->sensors].view;
        if (view->camera.projection == PROJECT_ORTHOGRAPHIC) continue;
        double samples =
            (double)view->camera.size[0] * view->camera.size[1] * (double)description->sampling.spp_per_pass;
        int rays = (int)fmin(fmax(samples / (SAMPLES_PER_RAY * CELLS), 1), MOST_RAYS);
        if (!build_gather_map(view, rays, threads, built, &maps[i], error)) return false;
        if (!maps[i].rays) continue;
        view->gather_map = (int32_t)i + 1;
        built->scene->techniques |= TECHNIQUE_PHOTON_GATHERING;
    }
    return maps != NULL;
}
