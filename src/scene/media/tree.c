#include "scene/media/tree.h"

#include "scene/tables.h"

#include <stdlib.h>

static const double PADDING = 1e-6; /* relative; covers the rounding of a box and of the test against it */

static void local_box(const Volume *volume, int axis, double *low, double *high) {
    bool is_grid = volume->type == DENSITY_GRID, is_endless = volume->type == DENSITY_SLAB && axis != 1;
    *low = is_grid ? volume->grid.low[axis] : is_endless ? -FAR : 0;
    *high = is_grid ? volume->grid.high[axis] : is_endless ? FAR : 1;
}

/* The interval that the volume covers along the axis whose row of the placement is given. */
static void extent(const Volume *volume, const double row[4], double *low, double *high) {
    double centre = row[3], radius = 0;
    if (volume->type == DENSITY_SPHERE || volume->type == DENSITY_BALL)
        radius = triple_length(triple(row[0], row[1], row[2]));
    else
        for (int axis = 0; axis < 3; axis++) {
            double from, to;
            local_box(volume, axis, &from, &to);
            centre += row[axis] * (from + to) / 2;
            radius += to == FAR && row[axis] != 0 ? FAR : fabs(row[axis]) * (to - from) / 2;
        }
    radius += PADDING * (fabs(centre) + radius);
    *low = fmax(centre - radius, -FAR);
    *high = fmin(centre + radius, FAR);
}

VolumeNode volume_leaf(const Volume *volume, Affine placement, int32_t number) {
    Triple low, high;
    for (int axis = 0; axis < 3; axis++) extent(volume, placement.m[axis], &low.at[axis], &high.at[axis]);
    return (VolumeNode){narrow_triple(low), narrow_triple(high), 0, number};
}

static Triple centre_of(const VolumeNode *node) {
    return triple((node->low.x + node->high.x) / 2, (node->low.y + node->high.y) / 2,
                  (node->low.z + node->high.z) / 2);
}

static int by_centre(const void *first, const void *second, void *axis) {
    const VolumeNode *a = first, *b = second;
    double from = centre_of(a).at[*(int *)axis], to = centre_of(b).at[*(int *)axis];
    return from != to ? (from > to) - (from < to) : a->volume - b->volume;
}

static int widest_spread(const VolumeNode *leaves, size_t count) {
    int widest = 0;
    double spreads[3];
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = fmin(low, centre_of(&leaves[i]).at[axis]);
            high = fmax(high, centre_of(&leaves[i]).at[axis]);
        }
        spreads[axis] = high - low;
        if (spreads[axis] > spreads[widest]) widest = axis;
    }
    return widest;
}

static VolumeNode parent_of(const VolumeNode *a, const VolumeNode *b) {
    return (VolumeNode){
        {fminf(a->low.x, b->low.x), fminf(a->low.y, b->low.y), fminf(a->low.z, b->low.z)},
        {fmaxf(a->high.x, b->high.x), fmaxf(a->high.y, b->high.y), fmaxf(a->high.z, b->high.z)},
        b->skip,
        -1};
}

static void build_subtree(VolumeNode *leaves, size_t count, VolumeNode *nodes, int32_t root) {
    if (count == 1) {
        nodes[root] = leaves[0];
        nodes[root].skip = root + 1;
        return;
    }
    int axis = widest_spread(leaves, count);
    qsort_r(leaves, count, sizeof *leaves, by_centre, &axis);
    build_subtree(leaves, count / 2, nodes, root + 1);
    int32_t second = nodes[root + 1].skip;
    build_subtree(leaves + count / 2, count - count / 2, nodes, second);
    nodes[root] = parent_of(&nodes[root + 1], &nodes[second]);
}

void build_volume_tree(VolumeNode *leaves, size_t count, VolumeNode *nodes) {
    build_subtree(leaves, count, nodes, 0);
}
