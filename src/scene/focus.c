#include "scene/focus.h"

/* A view is narrow from this many frame widths away. A camera skims what is this many times nearer to it than
 * the origin would be. */
static const double NARROW = 10, SKIMMING = 100;
/* Relative to an object's size and distance from the origin, more than rounding moves its surface. */
static const double CLEARANCE = 1e-5;

/* The object that is nearest the camera: by its anchor or, if that is farther, by where it comes into sight.
 */
typedef struct {
    double distance, depth; /* the depth is the anchor's */
    double first_sight;
} Subject;

static void consider(Subject *subject, Sightline axis, Triple anchor, double sight) {
    Triple offset = triple_sub(anchor, axis.from);
    double distance = fmax(triple_length(offset), sight);
    if (distance < subject->distance)
        *subject = (Subject){distance, fmax(0, triple_dot(offset, axis.ahead)), sight};
}

/* The depth up to which all camera rays are well clear of what they may meet. */
static double clear_depth(const Outlines *outlines, double origin_depth) {
    const CameraSpec *camera = &outlines->description->camera;
    double depth = camera->medium == NO_MEDIUM ? origin_depth : 0;
    for (size_t i = 0; i < outlines->count && depth > 0; i++) {
        Outline outline = outline_of(outlines, i);
        double sight = first_sight(outlines, &outline, 0);
        if (isinf(sight)) continue;
        double reach = outline_size(&outline) + fabs(origin_depth - sight) + frame_width(camera, sight);
        depth = fmin(depth, first_sight(outlines, &outline, CLEARANCE * (reach + CLEARANCE * sight)));
    }
    return depth;
}

/* The origin lies on the camera's axis, level with the nearest object. In a narrow view only what is in sight
 * counts, and of a large object its near side. */
void choose_focus(const Outlines *outlines, Tables *tables) {
    const Description *description = outlines->description;
    Sightline axis = view_axis(&description->camera);
    Subject nearest = {.distance = INFINITY}, seen = nearest;
    double gap = INFINITY; /* from the camera to any surface */
    for (size_t i = 0; i < outlines->count; i++) {
        Outline outline = outline_of(outlines, i);
        consider(&nearest, axis, outline.anchor, 0);
        consider(&seen, axis, outline.anchor, first_sight(outlines, &outline, 0));
        gap = fmin(gap, triple_length(triple_sub(outline_nearest(&outline, axis.from), axis.from)));
    }
    for (size_t i = 0; i < description->light_count; i++)
        if (description->lights[i].type == LIGHT_POINT)
            consider(&nearest, axis, description->lights[i].vector, 0);

    const CameraSpec *camera = &description->camera;
    double depth = fmax(seen.depth, seen.first_sight);
    if (depth <= NARROW * frame_width(camera, depth))
        depth = nearest.depth > SKIMMING * gap ? 0 : nearest.depth;
    else if (fabs(seen.depth - seen.first_sight) > NARROW * frame_width(camera, seen.first_sight))
        depth = seen.first_sight;
    tables->start_depth = clear_depth(outlines, depth);
    /* Rounding must not take the camera through a surface beside it. */
    if (tables->start_depth == 0 && gap < CLEARANCE * depth) depth = 0;
    tables->origin = triple_add(axis.from, triple_scale(axis.ahead, depth));
    tables->origin_depth = depth;
    tables->frame_width = frame_width(camera, depth);
}

double sphere_radius(Affine map) { return cbrt(fabs(affine_determinant(map))); }

double sphere_power(Affine map) {
    Triple origin = affine_column(affine_inverse(map), 3);
    return triple_dot(origin, origin) - 1;
}

double sphere_remoteness(const Tables *tables, Affine map) {
    return fmax(fabs(sphere_power(map)) / 2, tables->frame_width / sphere_radius(map));
}

Affine box_from_near_side(Affine map, int *mirrored) {
    Triple origin = affine_column(affine_inverse(map), 3), factors, shift;
    *mirrored = 0;
    for (int axis = 0; axis < 3; axis++) {
        bool flips = origin.at[axis] > 0.5;
        factors.at[axis] = flips ? -1 : 1, shift.at[axis] = flips;
        *mirrored |= flips << axis;
    }
    return *mirrored ? affine_then(affine_then(affine_scaling(factors), affine_translation(shift)), map)
                     : map;
}
