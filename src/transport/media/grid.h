/* Reads a grid: the cell that holds a point, and the density in it. */
#ifndef KILN_TRANSPORT_MEDIA_GRID_H
#define KILN_TRANSPORT_MEDIA_GRID_H

#include "transport/media/types.h"

typedef struct {
    Ints x, y, z;
} Cell;

/* The densities at a cell's corners: [z][y][x]. */
typedef struct {
    Floats at[2][2][2];
} Corners;

KILN_FN Mask grid_holds(const Grid *grid, Cell cell) {
    return ((Bits)cell.x < (uint32_t)grid->size[0]) & ((Bits)cell.y < (uint32_t)grid->size[1]) &
           ((Bits)cell.z < (uint32_t)grid->size[2]);
}

KILN_FN Ints grid_brick(const Grid *grid, Cell cell, Mask active) {
    Ints index = (cell.x >> BRICK_SHIFT) + (cell.y >> BRICK_SHIFT) * grid->stride[0] +
                 (cell.z >> BRICK_SHIFT) * grid->stride[1];
    return gather_int(grid->bricks, index, active);
}

KILN_FN Ints grid_word(const Grid *grid, Ints brick, Cell cell, Mask active) {
    Bits index = (Bits)brick * BRICK_CELLS | (Bits)((cell.z & 7) << 6 | (cell.y & 7) << 3 | (cell.x & 7));
    return gather_int(grid->cells, (Ints)index, active);
}

KILN_FN Floats word_majorant(Ints word) { return floats_of_bits((Bits)(word & CELL_MAJORANT_MASK)); }
KILN_FN Ints word_level(Ints word) { return word >> CELL_LEVEL_SHIFT & 7; }

KILN_FN Corners grid_corners(const Grid *grid, Ints brick, Cell cell, Mask active) {
    Ints index = pick_int(active, brick, splat_int(0)) * BRICK_CORNERS;
    index += pick_int(active, (cell.z & 7) * 81 + (cell.y & 7) * 9 + (cell.x & 7), splat_int(0));
    Corners c;
    gather_square(grid->corners, index, 9, c.at[0]);
    gather_square(grid->corners + 81, index, 9, c.at[1]);
    return c;
}

/* A point's place in a cell, from 0 to 1 along each axis. */
KILN_FN Vec3 within_cell(Vec3 at, Cell cell) {
    return sub(at, vec3(to_floats(cell.x), to_floats(cell.y), to_floats(cell.z)));
}

KILN_FN Floats cell_density(const Grid *grid, const Corners *c, Vec3 within) {
    if (grid->nearest) return c->at[0][0][0];
    Floats near_side = lerp(lerp(c->at[0][0][0], c->at[0][0][1], within.x),
                            lerp(c->at[0][1][0], c->at[0][1][1], within.x), within.y);
    Floats far_side = lerp(lerp(c->at[1][0][0], c->at[1][0][1], within.x),
                           lerp(c->at[1][1][0], c->at[1][1][1], within.x), within.y);
    return positive_part(lerp(near_side, far_side, within.z));
}

#endif
