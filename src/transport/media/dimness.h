/* Reads a volume's dimness. */
#ifndef KILN_TRANSPORT_MEDIA_DIMNESS_H
#define KILN_TRANSPORT_MEDIA_DIMNESS_H

#include "transport/media/types.h"

KILN_FN Ints node_along(const DimnessMap *map, int axis, Floats at) {
    return to_ints(clamp(at * map->scale[axis] + map->offset[axis], 0, (float)(map->size[axis] - 1)));
}

/* At a point of the volume's local space. 0 if it has none, and in idle lanes. */
KILN_FN Ints dimness_at(const DimnessMap *map, Vec3 at, Mask active) {
    if (!map->values) return splat_int(0);
    Ints row = node_along(map, 2, at.z) * map->size[1] + node_along(map, 1, at.y);
    return gather_int(map->values, row * map->size[0] + node_along(map, 0, at.x), active);
}

#endif
