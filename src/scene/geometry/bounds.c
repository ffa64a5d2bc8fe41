#include "scene/geometry/bounds.h"

Bounds bounds_mapped(Bounds bounds, Affine map) {
    Bounds mapped = no_bounds();
    for (int corner = 0; corner < 8; corner++) {
        Triple point;
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] = corner >> axis & 1 ? bounds.high[axis] : bounds.low[axis];
        bounds_add(&mapped, bounds_of_point(narrow_triple(affine_point(map, point))));
    }
    return mapped;
}

Bounds bounds_padded(Bounds bounds) {
    for (int axis = 0; axis < 3; axis++) {
        float pad = 4 * ROUNDING * fmaxf(fabsf(bounds.low[axis]), fabsf(bounds.high[axis])) + 1e-18f;
        bounds.low[axis] -= pad;
        bounds.high[axis] += pad;
    }
    return bounds;
}

Affine widen_transform(const Transform *transform) {
    Affine wide;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) wide.m[row][column] = transform->m[row][column];
    return wide;
}

Bounds triangle_bounds(const Geometry *geometry, int32_t first, int32_t count) {
    Bounds bounds = no_bounds();
    for (int32_t i = first; i < first + count; i++)
        for (int corner = 0; corner < 3; corner++)
            bounds_add(&bounds, bounds_of_point(geometry->positions[geometry->triangles[i].vertex[corner]]));
    return bounds;
}

Triple triangle_cross(const Geometry *geometry, int32_t triangle) {
    const int32_t *vertex = geometry->triangles[triangle].vertex;
    Triple corner = widen_float3(geometry->positions[vertex[0]]);
    return triple_cross(triple_sub(widen_float3(geometry->positions[vertex[1]]), corner),
                        triple_sub(widen_float3(geometry->positions[vertex[2]]), corner));
}
