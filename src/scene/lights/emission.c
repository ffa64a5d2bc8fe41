#include "scene/lights/emission.h"

#include "scene/geometry/bounds.h"
#include "scene/lights/builder.h"
#include "transport/lights/by_area.h"
#include "transport/trapped.h"

static bool is_bounded(const Shape *shape) {
    return shape_form(shape) != FORM_PLANE && !(shape->flags & SHAPE_CLOSE);
}

static Bounds bounds_of_shapes(const Scene *scene, int32_t traits) {
    Bounds bounds = no_bounds();
    for (const Shape *shape = scene->geometry.shapes;
         shape < scene->geometry.shapes + scene->geometry.shape_count; shape++)
        if (is_bounded(shape) && scene->materials.items[shape->material].traits & traits)
            bounds_add(&bounds, shape->bounds);
    return bounds;
}

/* Sun subpaths already draw directions from the distant lights, and the MIS weights do not know of them. */
static bool emits_from_afar(const Scene *scene, Techniques techniques) {
    return scene->lights.distant_count && !(techniques & TECHNIQUE_SUN_SUBPATHS) &&
           !bounds_are_empty(bounds_of_shapes(scene, ~TRAIT_NULL));
}

/* A light path starts in single precision, and the two sides of a lamp of glass are sampled differently. */
static bool emits_locally(const Scene *scene) {
    const Lights *lights = &scene->lights;
    for (const Emitter *emitter = lights->emitters; emitter < lights->emitters + lights->local_count;
         emitter++)
        if (emitter->shape >= 0 && scene->geometry.shapes[emitter->shape].flags & SHAPE_GLASS) return false;
    return lights->local_count && !scene->geometry.has_precise_lamps;
}

bool can_emit(const Scene *scene, Techniques techniques) {
    return scene->max_bounces > 0 && (emits_locally(scene) || emits_from_afar(scene, techniques));
}

/* About right for a stretched sphere. */
static double power_of(const Geometry *geometry, const Emitter *emitter) {
    double emission = spectrum_sum(splat_spectrum(emitter->emission));
    if (emitter->shape < 0) return 4 * M_PI * emission;
    const Shape *shape = &geometry->shapes[emitter->shape];
    return (shape->flags & SHAPE_TWO_SIDED ? 2 : 1) * M_PI * emission *
           area_at(shape, emitter, vec3(0, 1, 0));
}

static bool weigh_emitters(Tables *tables, Scene *scene, KilnError *error) {
    Emission *emission = &scene->emission;
    int32_t count = scene->lights.local_count;
    if (!add_distribution(tables, &emission->emitters, 1, count, error)) return false;
    Arena arena = {0};
    double *powers = arena_take(&arena, (size_t)count, sizeof *powers), total = 0;
    for (int32_t i = 0; i < count; i++)
        total += powers[i] = power_of(&scene->geometry, &scene->lights.emitters[i]);
    for (int32_t i = 0; i < count; i++)
        powers[i] += 0x1p-22 * total; /* or rounding could leave a light no chance */
    fill_distribution(&emission->emitters, 0, powers);
    arena_free(&arena);
    emission->local.density = (float)(emission->local.share / total);
    emission->local.per_strength = (float)(M_PI / total);
    return true;
}

/* The disc covers the specular shapes, if they cast caustics, and else all shapes. It lies clear of all. */
static void place_disc(Scene *scene) {
    enum { SIDE = 8 };
    Emission *emission = &scene->emission;
    Bounds all = bounds_of_shapes(scene, ~0), target = bounds_of_shapes(scene, TRAIT_SPECULAR);
    if (!(scene->techniques & TECHNIQUE_MANIFOLD_SAMPLING) || bounds_are_empty(target))
        target = bounds_of_shapes(scene, ~TRAIT_NULL);
    emission->centre = narrow_triple(bounds_centre(target));
    emission->radius = (float)(0.501 * triple_length(bounds_size(target)));
    emission->reach = (float)(0.501 * triple_length(bounds_size(all)) +
                              triple_length(triple_sub(bounds_centre(all), bounds_centre(target))));
    double irradiance = 0;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            Vec2 u = vec2(((float)column + 0.5f) / SIDE, ((float)row + 0.5f) / SIDE);
            irradiance += spectrum_sum(sample_distant_light(&scene->lights, u, true).weight) / (SIDE * SIDE);
        }
    }
    emission->distant.density =
        (float)(emission->distant.share / (M_PI * pow(emission->radius, 2) * irradiance));
    emission->distant.per_strength = (float)(1 / irradiance);
}

static bool may_hold_lamp(const Lights *lights, int32_t node, Bounds bounds) {
    Triple centre = widen_float3(lights->nodes[node].centre);
    double squared_distance = 0;
    for (int axis = 0; axis < 3; axis++)
        squared_distance +=
            pow(fmax(fmax(bounds.low[axis] - centre.at[axis], centre.at[axis] - bounds.high[axis]), 0), 2);
    return squared_distance <= lights->nodes[node].squared_radius &&
           (node >= lights->local_count || may_hold_lamp(lights, 2 * node, bounds) ||
            may_hold_lamp(lights, 2 * node + 1, bounds));
}

static bool list_enclosures(const Description *description, Tables *tables, Scene *scene, KilnError *error) {
    const Geometry *geometry = &scene->geometry;
    Emission *emission = &scene->emission;
    if (description->explicit_sides || !geometry->stack_depth) return true;
    int32_t *around =
        tables_add(tables, &emission->around, (size_t)geometry->shape_count, sizeof *around, error);
    for (int32_t i = 0; around && i < geometry->shape_count; i++) {
        const Shape *shape = &geometry->shapes[i];
        if (shape->region &&
            (!is_bounded(shape) ||
             (emission->local.share > 0 && may_hold_lamp(&scene->lights, 1, bounds_padded(shape->bounds)))))
            around[emission->around_count++] = i;
    }
    return around != NULL;
}

/* A late bounce off a shape with shading normals is random in a way that cannot be reversed. */
static int32_t most_bounces(const Scene *scene) {
    int32_t most = LONG_PATH_BOUNCES;
    for (const Shape *shape = scene->geometry.shapes;
         shape < scene->geometry.shapes + scene->geometry.shape_count; shape++)
        if (shape->flags & SHAPE_HAS_NORMALS && !(shape->flags & SHAPE_NORMALS_AS_GIVEN))
            most = LOOSE_NORMAL_BOUNCES;
    return most < scene->max_bounces ? most : scene->max_bounces;
}

bool build_emission(const Description *description, Tables *tables, Scene *scene, KilnError *error) {
    Emission *emission = &scene->emission;
    bool local = emits_locally(scene), distant = emits_from_afar(scene, scene->techniques);
    emission->local.share = !local ? 0 : distant ? 0.5f : 1;
    emission->distant.share = 1 - emission->local.share;
    emission->most_bounces = most_bounces(scene);
    if (distant) place_disc(scene);
    return (!local || weigh_emitters(tables, scene, error)) &&
           list_enclosures(description, tables, scene, error);
}
