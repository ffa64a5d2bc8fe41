/* Error bars do not cover rounding, so a scene that asks too much of single precision is refused. */
#include "scene/rounding.h"

#include "scene/focus.h"
#include "scene/geometry/bounds.h"

/* Extinction times size. Below this, the medium within a surface's margin is too thin to matter. */
static const double DENSE_INTERIOR = 300;

/* The most that an object's coordinates may be, in units of one of its lengths. Each limit is about where a
 * test scene's mean moves by a per cent. */
typedef struct {
    double most;
    const char *unit, *remedy;
} Limit;

static const char DENSE_REMEDY[] = "lower sigma_t, or use an opaque material";
static const Limit INTERIOR_PATH = {1e5, "scattering length", DENSE_REMEDY};
static const Limit VOLUME_PATH = {5e5, "scattering length", DENSE_REMEDY};
static const char THIN_REMEDY[] = "make it thicker, and lower sigma_t to match";
static const Limit VOLUME_LAYER = {1e5, "thickness", THIN_REMEDY};
static const Limit SHELL = {2e4, "height over the sphere within it",
                            "make it higher, and lower sigma_t to match"};
static const Limit DETAIL = {1e6, "detail",
                             "bring it nearer, or take away what lies between it and the camera"};

/* How the camera sees one object. */
typedef struct {
    Outline outline;
    Place place;
    Triple offset;    /* from the origin to its nearest point */
    double spread;    /* how far the coordinates of what is in the frame go beyond that */
    double flight;    /* of the camera's rays */
    double clearance; /* of a camera inside it from its surface; else 0 */
} Sighting;

static double scattering(const MediumSpec *medium) {
    double most = 0;
    for (int c = 0; c < 3; c++) most = fmax(most, medium->sigma_t.at[c] * medium->albedo.at[c]);
    return most;
}

/* pbrt's grids are clear at the surface that holds them. */
static bool has_even_interior(const Description *description, const ShapeSpec *spec) {
    for (size_t i = 0; spec->has_sides && i < description->volume_count; i++)
        if (description->volumes[i].medium == spec->interior) return false;
    return spec->interior != NO_MEDIUM;
}

static double greatest_reach(Bounds bounds) {
    double most = 0;
    for (int axis = 0; axis < 3; axis++) most = fmax(most, fmaxf(-bounds.low[axis], bounds.high[axis]));
    return most;
}

float least_dense_extinction(const Description *description, const Scene *scene) {
    float least = FAR;
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        if (!has_even_interior(description, spec)) continue;
        const MediumSpec *medium = &description->media[spec->interior];
        if (scattering(medium) * greatest_reach(scene->geometry.shapes[i].bounds) > DENSE_INTERIOR)
            least = fminf(least, (float)triple_max(medium->sigma_t));
    }
    return least;
}

static bool within(const Limit *limit, double reach, double length, Place place, KilnError *error) {
    return !(reach > limit->most * length) ||
           refuse(error, place,
                  "this object's coordinates, from where the camera looks, are %.3g times its %s, and single "
                  "precision cannot resolve more than %g; %s",
                  reach / length, limit->unit, limit->most, limit->remedy);
}

/* Rounding moves a face along its normal, so a flat object that lies along the axes is sharp however wide. */
static double least_extent(const Outline *outline) {
    if (outline->round) return triple_min(outline_widths(outline));
    Triple extents = triple(0, 0, 0), size = triple_sub(outline->high, outline->low);
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++) {
            double part = fabs(outline->to_world.m[row][axis]);
            if (part > 1e-12 * triple_length(affine_column(outline->to_world, axis)))
                extents.at[row] += part * size.at[axis];
        }
    return triple_min(extents);
}

/* An interior loses the optical depth of its surface's margin, which matters less the clearer it is. */
static Limit interior_layer(const Sighting *seen, const MediumSpec *medium) {
    double depth = triple_max(medium->sigma_t) * triple_min(outline_widths(&seen->outline));
    return (Limit){1e4 / fmin(1, fmax(0.1, depth)), "thickness", THIN_REMEDY};
}

static bool check_thickness(const Sighting *seen, Limit limit, double flight, KilnError *error) {
    Triple widths = outline_widths(&seen->outline);
    int axis = widths.x == triple_min(widths) ? 0 : widths.y == triple_min(widths) ? 1 : 2;
    Triple normal = triple_unit(affine_row(seen->outline.to_local, axis));
    double reach = reach_along(bounds_of_point(narrow_triple(seen->offset)), normal);

    return within(&limit, fmax(fmax(reach, seen->spread), flight), widths.at[axis], seen->place, error);
}

/* From deep inside, a medium looks the same wherever rounding puts a path. */
static bool check_density(const Sighting *seen, const Limit *limit, double coefficient, double flight,
                          KilnError *error) {
    const double deep = 1000;
    double reach = fmax(fmax(triple_length(seen->offset), seen->spread), flight);
    return coefficient * seen->clearance > deep || within(limit, reach, 1 / coefficient, seen->place, error);
}

/* The mean length of some of its edges. */
static double mesh_detail(const Outline *outline) {
    enum { SAMPLES = 64 };
    const TriangleMesh *mesh = outline->mesh;
    double sum = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const uint32_t *corners = mesh->indices + 3 * (i * mesh->triangle_count / SAMPLES);
        const float *a = mesh->positions + 3 * (size_t)corners[i % 3],
                    *b = mesh->positions + 3 * (size_t)corners[(i + 1) % 3];
        sum += triple_length(affine_vector(outline->to_world, triple(a[0] - b[0], a[1] - b[1], a[2] - b[2])));
    }
    return sum / SAMPLES;
}

static bool check_detail(const Sighting *seen, double detail, KilnError *error) {
    return within(&DETAIL, fmax(triple_length(seen->offset), seen->flight), detail, seen->place, error);
}

static bool check_shape(const Description *description, const ShapeSpec *spec, const Sighting *seen,
                        KilnError *error) {
    const Outline *outline = &seen->outline;
    if (spec->type == SHAPE_PLANE) return true;
    double detail = outline->mesh    ? mesh_detail(outline)
                    : outline->round ? triple_min(outline_widths(outline))
                                     : outline_size(outline);
    if (!check_detail(seen, detail, error)) return false;
    if (!has_even_interior(description, spec)) return true;
    /* In pbrt, a medium may lie between several shapes, each of them flat. */
    return (spec->has_sides ||
            check_thickness(seen, interior_layer(seen, &description->media[spec->interior]), 0, error)) &&
           check_density(seen, &INTERIOR_PATH, scattering(&description->media[spec->interior]), 0, error);
}

/* Light gets no deeper into a metaball than its thin rim, however dense its core. */
static bool check_volume(const Description *description, const VolumeSpec *spec, const Sighting *seen,
                         KilnError *error) {
    if (spec->type == VOLUME_METABALLS) {
        double radius = 0;
        for (size_t i = 0; i < spec->ball_count; i++) radius = fmax(radius, spec->balls[i].radius);
        return check_detail(seen, radius * cbrt(fabs(affine_determinant(spec->to_world))), error);
    }
    double density = spec->type == VOLUME_GRID ? spec->voxels->peak : 1;
    return check_thickness(seen, VOLUME_LAYER, seen->flight, error) &&
           check_density(seen, &VOLUME_PATH, density * scattering(&description->media[spec->medium]),
                         seen->flight, error);
}

/* The largest sphere that has a surface, or NULL. */
static const ShapeSpec *find_planet(const Description *description) {
    const ShapeSpec *planet = NULL;
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        if (spec->type == SHAPE_SPHERE && description->materials[spec->material].type != MATERIAL_NONE &&
            (!planet || sphere_radius(spec->to_world) > sphere_radius(planet->to_world)))
            planet = spec;
    }
    return planet;
}

/* For a medium in a sphere, which may be only a skin on the planet. */
static bool check_shell(const Sighting *seen, const MediumSpec *medium, const ShapeSpec *planet,
                        KilnError *error) {
    const double negligible_depth = 1e-3;
    if (!planet || !seen->outline.round) return true;
    Affine own = seen->outline.to_world;
    double height = sphere_radius(own) - sphere_radius(planet->to_world);
    double apart = triple_length(triple_sub(affine_column(own, 3), affine_column(planet->to_world, 3)));
    return height <= apart || height * triple_max(medium->sigma_t) < negligible_depth ||
           within(&SHELL, fmax(triple_length(seen->offset), seen->spread), height, seen->place, error);
}

/* False if it is out of the frame, or smaller than a pixel. Meshes, grids and most spheres are not described
 * from their near side, so all of their size counts. */
static bool sight(const Outlines *outlines, const Tables *tables, size_t object, Sighting *seen) {
    const Description *description = outlines->description;
    Outline outline = outline_of(outlines, object);
    double depth = first_sight(outlines, &outline, 0), width = frame_width(&description->camera, depth);
    if (isinf(depth) || triple_max(outline_widths(&outline)) * description->image.width < width) return false;
    Sightline axis = view_axis(&description->camera);
    *seen = (Sighting){.outline = outline, .flight = depth - tables->start_depth};
    if (outline_holds(&outline, axis.from))
        seen->clearance = triple_length(triple_sub(outline_nearest(&outline, axis.from), axis.from));
    Triple front = outline_nearest(&outline, triple_add(axis.from, triple_scale(axis.ahead, depth)));
    seen->offset = triple_sub(front, tables->origin);
    double extent = least_extent(&outline);
    seen->spread = fmin(extent, fmax(width, tables->frame_width));
    if (outline.round &&
        sphere_remoteness(tables, tables_place(tables, outline.to_world)) >= CLOSE_REMOTENESS)
        seen->spread = extent / 2;
    if ((outline.mesh || outline.is_grid) && isfinite(extent)) seen->spread = extent;
    return true;
}

bool check_rounding(const Outlines *outlines, const Tables *tables, KilnError *error) {
    const Description *description = outlines->description;
    const ShapeSpec *planet = find_planet(description);
    Sighting seen;
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        if (!sight(outlines, tables, i, &seen)) continue;
        seen.place = spec->place;
        if (!check_shape(description, spec, &seen, error)) return false;
        if (has_even_interior(description, spec) &&
            !check_shell(&seen, &description->media[spec->interior], planet, error))
            return false;
    }
    for (size_t i = 0; i < description->volume_count; i++) {
        const VolumeSpec *spec = &description->volumes[i];
        if (!sight(outlines, tables, description->shape_count + i, &seen)) continue;
        seen.place = spec->place;
        if (!check_volume(description, spec, &seen, error) ||
            !check_shell(&seen, &description->media[spec->medium], planet, error))
            return false;
    }
    return true;
}
