#ifndef KILN_TRANSPORT_FIND_SURFACE_H
#define KILN_TRANSPORT_FIND_SURFACE_H

#include "transport/features.h"
#include "transport/geometry/intersect.h"
#include "transport/geometry/regions.h"
#include "transport/path.h"

/* Ends a ray at the first surface within `length`. */
KILN_FN void find_surface(const Scene *scene, Ray *ray, Regions *regions, Floats length, Hit *hit,
                          Mask active) {
    ray->length = pick(active, length, ray->length);
    hit->shape = pick_int(active, splat_int(-1), hit->shape);
    if (!has_shapes(scene)) return;
    Ray cut = *ray;
    Hit found = *hit;
    intersect(&scene->geometry, &cut, active, &found);
    ray->length = cut.length, *hit = found;
    if (!region_depth(scene)) return;
    Regions kept = *regions;
    leave_bounded_regions(&scene->geometry, &kept, active & (ray->length >= FAR));
    *regions = kept;
}

#endif
