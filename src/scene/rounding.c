/* Error bars do not cover rounding, so scenes that ask too much of single precision get a warning. Each limit
 * is about where a test scene's mean moves by 0.3%. */
#include "scene/rounding.h"

#include "base/error.h"

/* The camera's distance, in units of an object's size that way. */
static const double FARTHEST_SHAPE = 2e6, FARTHEST_VOLUME = 1e5;
/* Extinction times size. Below the first, the medium within a surface's margin is too thin to matter. */
static const double DENSE_INTERIOR = 300;
static const double DEEPEST_INTERIOR = 1e5, DEEPEST_VOLUME = 4e5;
/* Past these, an interior that absorbs is off by a per cent or more. A flat face may round luckily. */
static const double HOPELESS_SPHERE = 1e6, HOPELESS_INTERIOR = 1e7, HOPELESS_ALBEDO = 0.9;
/* The camera's height over a sphere or a box, in units of its size. */
static const double LOWEST_FLIGHT = 1e-4;

static const char TOO_FAR[] = "this is very small or thin for its distance from the camera";
static const char TOO_DENSE[] = "this medium's mean free path is very short for its size";

/* The camera's position in the space of a standard shape. */
static Triple local_eye(const Description *description, Affine to_world) {
    return affine_point(affine_inverse(to_world), affine_column(description->camera.to_world, 3));
}

static double scattering(const MediumSpec *medium) {
    double most = 0;
    for (int c = 0; c < 3; c++) most = fmax(most, medium->sigma_t.at[c] * medium->albedo.at[c]);
    return most;
}

/* The margin of a surface grows with its coordinates: this is the least along any axis. */
static double least_reach(Bounds bounds) {
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++) least = fmin(least, fmaxf(-bounds.low[axis], bounds.high[axis]));
    return least;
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

static bool holds(Bounds bounds, Triple point) {
    for (int axis = 0; axis < 3; axis++)
        if (point.at[axis] < bounds.low[axis] || point.at[axis] > bounds.high[axis]) return false;
    return true;
}

bool check_interiors(const Description *description, const BuiltScene *built, KilnError *error) {
    Triple eye = triple_sub(affine_column(description->camera.to_world, 3), built->tables.origin);
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        Bounds bounds = built->scene->geometry.shapes[i].bounds;
        if (!has_even_interior(description, spec) || holds(bounds, eye)) continue;
        const MediumSpec *medium = &description->media[spec->interior];
        double depth = scattering(medium) * least_reach(bounds);
        double limit = spec->type == SHAPE_SPHERE ? HOPELESS_SPHERE : HOPELESS_INTERIOR;
        if (depth > limit && triple_max(medium->albedo) <= HOPELESS_ALBEDO)
            return refuse(error, spec->place,
                          "this shape reaches %.3g scattering lengths of its interior from where the camera "
                          "looks, and single precision "
                          "cannot resolve more than %g; lower sigma_t, or give it an opaque material",
                          depth, limit);
    }
    return true;
}

static const char *shape_trouble(const Description *description, const ShapeSpec *spec, const Shape *shape) {
    if (spec->type == SHAPE_PLANE) return NULL;
    if (has_even_interior(description, spec) &&
        scattering(&description->media[spec->interior]) * least_reach(shape->bounds) > DEEPEST_INTERIOR)
        return TOO_DENSE;
    /* A small lamp is found by connections, which do not need to hit it. */
    if ((spec->type != SHAPE_SPHERE && spec->type != SHAPE_BOX) || triple_max(spec->emission) > 0)
        return NULL;
    Triple eye = local_eye(description, spec->to_world);
    if (triple_length(eye) > FARTHEST_SHAPE) return TOO_FAR;
    double height =
        spec->type == SHAPE_SPHERE ? triple_length(eye) - 1 : fmax(triple_max(eye) - 1, -triple_min(eye));
    if (height > 0 && height < LOWEST_FLIGHT && !(shape->flags & SHAPE_BARE))
        return "this is very large for the camera's height over it (a plane would do better)";
    return NULL;
}

/* The distance between the faces of the standard volume across its y axis, or across any. */
static double thickness(const VolumeSpec *volume) {
    Affine inverse = affine_inverse(volume->to_world);
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = inverse.m[axis];
        if (axis == 1 || volume->type != VOLUME_SLAB)
            least = fmin(least, 1 / triple_length(triple(row[0], row[1], row[2])));
    }
    return least;
}

static const char *volume_trouble(const Description *description, const VolumeSpec *volume) {
    if (volume->type == VOLUME_GRID || volume->type == VOLUME_METABALLS) return NULL;
    Triple eye = local_eye(description, volume->to_world);
    if (volume->type == VOLUME_SLAB) eye.x = eye.z = eye.y;
    if (triple_length(eye) > FARTHEST_VOLUME) return TOO_FAR;
    bool faces_are_far = volume->type == VOLUME_SPHERE ? triple_length(eye) < 0.99
                                                       : triple_min(eye) > 0.01 && triple_max(eye) < 0.99;
    double depth = scattering(&description->media[volume->medium]) * thickness(volume);
    return depth > DEEPEST_VOLUME && !faces_are_far ? TOO_DENSE : NULL;
}

static bool warn(FILE *warnings, Place place, const char *trouble) {
    if (trouble)
        (void)fprintf(warnings,
                      "%s:%d: warning: %s, so rounding may change the image by more than its error bars\n",
                      place.file, place.line, trouble);
    return trouble != NULL;
}

void scene_warn_of_rounding(const Description *description, const BuiltScene *built, FILE *warnings) {
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        if (warn(warnings, spec->place, shape_trouble(description, spec, &built->scene->geometry.shapes[i])))
            break;
    }
    for (size_t i = 0; i < description->volume_count; i++) {
        const VolumeSpec *volume = &description->volumes[i];
        if (warn(warnings, volume->place, volume_trouble(description, volume))) break;
    }
}
