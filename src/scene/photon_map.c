#include "scene/photon_map.h"

#include "scene/caustics.h"
#include "scene/geometry/bounds.h"
#include "transport/variance/manifold_seeds.h"

enum { LEAST_PHOTONS = 1 << 12, MOST_PHOTONS = 1 << 21 }; /* that are sent out */
enum { PHOTONS_PER_SAMPLE = 8 };                          /* of one pass */

static bool is_target(const Scene *scene, const Shape *shape) {
    return is_specular_shape(scene, shape) && shape_form(shape) != FORM_PLANE &&
           !(shape->flags & SHAPE_CLOSE);
}

static bool list_specular_shapes(Tables *tables, Scene *scene, KilnError *error) {
    const Geometry *geometry = &scene->geometry;
    PhotonMap *map = &scene->photon_map;
    size_t count = 0;
    for (int32_t i = 0; i < geometry->shape_count; i++) count += is_target(scene, &geometry->shapes[i]);
    Bounds *bounds = tables_add(tables, &map->shape_bounds, count + 1, sizeof *bounds, error);
    for (int32_t i = 0; bounds && i < geometry->shape_count; i++)
        if (is_target(scene, &geometry->shapes[i])) bounds[map->shape_count++] = geometry->shapes[i].bounds;
    return bounds != NULL;
}

/* Sends a photon from a light toward a specular shape. A distant light's start `reach` away from it. The
 * target of `ends` becomes the light. */
static Path emit(const Scene *scene, float reach, ChainEnds *ends, Random random) {
    const Lights *lights = &scene->lights;
    Vec3 target = point_among_shapes(&scene->photon_map, &random, true);
    Vec2 u = uniform2(&random);
    LightSample light;
    if (lights->distant_count && (!lights->local_count || uniform(&random) < 0.5f)) {
        light = sample_distant_light(lights, u, true);
        ends->origin = along(target, light.direction, reach);
        ends->target = light.direction, ends->is_distant = true;
    } else {
        LightPoint point = sample_light_point(scene, target, u, true);
        light = light_point_from(scene, &point, target, true);
        ends->target = point.point.position;
        ends->origin = offset_origin(&point.point, sub(target, point.point.position));
    }
    if (!has_light(light.weight) || (light.pdf >= FAR && lights->omit_point_caustics))
        ends->bounces = INT32_MAX;
    ends->lobes = random_bits(&random);
    return chain_along(ends, normalise(sub(target, ends->origin)), random);
}

static bool can_receive(const Scene *scene, Hit hit) {
    if (hit.shape < 0) return false;
    const Shape *shape = &scene->geometry.shapes[hit.shape];
    return shape->flags & SHAPE_NULL || scene->materials.items[shape->material].traits & TRAIT_NONSPECULAR;
}

/* Walks a photon's chain back to its light. Returns how much it spreads light, or 0 if it is not found. */
static float spread_of(const Scene *scene, const Path *photon, const ChainEnds *light) {
    const Ray *ray = &photon->ray;
    ChainEnds ends = {.origin = along(ray->origin, ray->direction, 0.999f * ray->length),
                      .medium_stack = photon->medium_stack,
                      .lobes = light->lobes,
                      .reflection_chance = photon->chain.off_glass ? BELOW_ONE : 0,
                      .target = light->target,
                      .is_distant = light->is_distant};
    ManifoldWalk walk = {0};
    FoundChain found;
    Random random = ray->random;
    for (seed_walk(&walk, (Seed){negate(ray->direction), 1}, true); walk.patience > 0;)
        if (walk_step(scene, &ends, &walk, &random, true, &found)) return found.spread;
    return 0;
}

/* Returns whether the photon lands after a specular chain. `spread` may be NULL. */
static bool trace_photon(const Scene *scene, float reach, uint32_t number, Photon *photon, float *spread) {
    static const int never = 0;
    ChainEnds light = {0};
    Path path = emit(scene, reach, &light, random_child((Random){0}, number));
    ChainEnds ends = {.lobes = light.lobes, .is_distant = true};
    if (!is_finite(total(path.ray.direction))) return false;
    trace_chain(scene, &ends, 0, NULL, &path, true);
    if (path.chain.length == 0) return false;
    Vec3 vertex = along(path.ray.origin, path.ray.direction, -path.behind);
    if (sample_free_flight(scene, &path, &never, true) == NO_COLLISION && !can_receive(scene, path.hit))
        return false;
    Vec3 landed = along(path.ray.origin, path.ray.direction, path.ray.length);
    *photon =
        (Photon){{landed.x, landed.y, landed.z}, {vertex.x, vertex.y, vertex.z}, path.chain.off_glass != 0};
    if (spread) *spread = spread_of(scene, &path, &light);
    return is_finite(total(landed));
}

static float coordinate(const Photon *photon, int axis) {
    return axis == 0 ? photon->position.x : axis == 1 ? photon->position.y : photon->position.z;
}

/* Hoare's selection: the lower half comes first. */
static void split_at_median(Photon *photons, int32_t count, int axis) {
    for (int32_t low = 0, high = count - 1, middle = count / 2; low < high;) {
        float pivot = coordinate(&photons[middle], axis);
        int32_t i = low, j = high;
        while (i <= j) {
            while (coordinate(&photons[i], axis) < pivot) i++;
            while (coordinate(&photons[j], axis) > pivot) j--;
            if (i > j) break;
            Photon moved = photons[i];
            photons[i++] = photons[j], photons[j--] = moved;
        }
        if (j < middle) low = i;
        if (middle < i) high = j;
    }
}

static PhotonSplit split_node(Photon *photons, int32_t count) {
    Bounds bounds = no_bounds();
    for (int32_t i = 0; i < count; i++) bounds_add(&bounds, bounds_of_point(photons[i].position));
    int axis = longest_axis(bounds);
    split_at_median(photons, count, axis);
    return (PhotonSplit){axis, coordinate(&photons[count / 2], axis)};
}

static PhotonLeaf describe_leaf(const Photon *photons, const Sun *sun_behind_windows) {
    enum { COUNT = 1 << PHOTON_LEAF_SHIFT };
    Bounds bounds = no_bounds();
    int aimed = 0, off_glass = 0;
    for (const Photon *photon = photons; photon < photons + COUNT; photon++) {
        bounds_add(&bounds, bounds_of_point(photon->position));
        off_glass += photon->off_glass;
        Vec3 back = normalise(sub(splat3(photon->vertex), splat3(photon->position)));
        aimed += sun_behind_windows &&
                 versine_between(back, splat3(sun_behind_windows->toward)) < sun_behind_windows->versine;
    }
    return (PhotonLeaf){narrow_triple(bounds_centre(bounds)), (float)triple_length(bounds_size(bounds)) / 2,
                        1 - (float)aimed / COUNT, (float)off_glass / COUNT};
}

static bool store_photons(const Photon *landed, int32_t count, int threads, Tables *tables, Scene *scene,
                          KilnError *error) {
    PhotonMap *map = &scene->photon_map;
    if (count < 1 << PHOTON_LEAF_SHIFT) return true;
    map->levels = ilogb(count) - PHOTON_LEAF_SHIFT;
    count = 1 << (map->levels + PHOTON_LEAF_SHIFT);
    Photon *photons = tables_add(tables, &map->photons, (size_t)count + 1, sizeof *photons, error);
    PhotonSplit *splits = tables_add(tables, &map->splits, (size_t)1 << map->levels, sizeof *splits, error);
    PhotonLeaf *leaves = tables_add(tables, &map->leaves, (size_t)1 << map->levels, sizeof *leaves, error);
    if (!photons || !splits || !leaves) return false;
    memcpy(photons, landed, (size_t)count * sizeof *photons);
    for (int level = 0; level < map->levels; level++) {
#pragma omp parallel for num_threads(threads)
        for (int32_t i = 0; i < 1 << level; i++)
            splits[(1 << level) + i] =
                split_node(photons + (size_t)i * (size_t)(count >> level), count >> level);
    }
    for (size_t i = 0; i < (size_t)1 << map->levels; i++)
        leaves[i] = describe_leaf(photons + (i << PHOTON_LEAF_SHIFT), scene->lights.sun_behind_windows);
    map->is_complete = true;
    for (const Shape *shape = scene->geometry.shapes;
         shape < scene->geometry.shapes + scene->geometry.shape_count; shape++)
        map->is_complete &= is_target(scene, shape) || !is_specular_shape(scene, shape);
    return true;
}

static int32_t photon_count(const Description *description) {
    double samples = 0;
    for (size_t i = 0; i < description->sensor_count; i++) {
        const int *crop = description->sensors[i].image.crop;
        samples +=
            (double)(crop[2] - crop[0]) * (crop[3] - crop[1]) * (double)description->sampling.spp_per_pass;
    }
    return (int32_t)fmin(fmax(PHOTONS_PER_SAMPLE * samples, LEAST_PHOTONS), MOST_PHOTONS);
}

/* Of the values above 0; 0 if there are none. */
static float geometric_mean(const float *values, int count) {
    double sum = 0, used = 0;
    for (int i = 0; i < count; i++)
        if (values[i] > 0 && isfinite(values[i])) sum += log((double)values[i]), used++;
    return used > 0 ? (float)exp(sum / used) : 0;
}

bool build_photon_map(const Description *description, int threads, Tables *tables, Scene *scene,
                      KilnError *error) {
    PhotonMap *map = &scene->photon_map;
    if (!list_specular_shapes(tables, scene, error)) return false;
    if (!map->shape_count) return true;
    Bounds all = no_bounds();
    for (int32_t i = 0; i < map->shape_count; i++) bounds_add(&all, map->shape_bounds[i]);
    float reach = 1.1f * (float)triple_length(bounds_size(all));
    int32_t sent = photon_count(description), kept = 0;
    Arena arena = {0};
    Photon *photons = arena_take(&arena, (size_t)sent, sizeof *photons);
    float *spreads = arena_take(&arena, LEAST_PHOTONS, sizeof *spreads);
    bool *landed = arena_take(&arena, (size_t)sent, sizeof *landed);
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads)
    for (int32_t i = 0; i < sent; i++)
        landed[i] =
            trace_photon(scene, reach, (uint32_t)i, &photons[i], i < LEAST_PHOTONS ? &spreads[i] : NULL);
    for (int32_t i = 0; i < sent; i++)
        if (landed[i]) photons[kept++] = photons[i];
    map->typical_spread = geometric_mean(spreads, LEAST_PHOTONS);
    bool stored = store_photons(photons, kept, threads, tables, scene, error);
    arena_free(&arena);
    return stored;
}
