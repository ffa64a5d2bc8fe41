/* A sparse grid of densities as read from a file, before it is prepared for tracking. In its index space the
 * values lie at whole numbers. */
#ifndef KILN_SCENE_VOXELS_H
#define KILN_SCENE_VOXELS_H

#include "base/affine.h"
#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

enum { BLOCK_WIDTH = 8, BLOCK_VOXELS = 8 * 8 * 8, MAX_VOXEL_INDEX = 1 << 30 };

/* A cube of voxels. Its origin and width are multiples of BLOCK_WIDTH. */
typedef struct {
    int32_t origin[3];
    int32_t width;
    float constant;      /* the density throughout, if there are no `values` */
    const float *values; /* [z][y][x], of a cube of BLOCK_WIDTH */
} VoxelBlock;

/* What linear interpolation does past the outermost voxels. */
typedef enum {
    EDGE_FADES, /* falls to zero over one voxel: OpenVDB */
    EDGE_HELD,  /* stays level for half a voxel, and ends: HDF5 */
    EDGE_CUT    /* falls as if to zero over one voxel, but ends halfway: pbrt's uniformgrid */
} VoxelEdge;

typedef struct Voxels {
    int32_t low[3], high[3]; /* low <= index < high; blocks may reach further, and that part is ignored */
    VoxelEdge edge;
    VoxelBlock *blocks; /* they do not overlap; where there is none the density is zero */
    size_t block_count;
    float peak; /* the largest density */
} Voxels;

/* From values[z][y][x], with `size` in the order x, y, z. NULL if a density is bad or memory ran out. */
Voxels *voxels_from_dense(Arena *arena, const float *values, const int32_t size[3], VoxelEdge edge,
                          Place place, KilnError *error);
/* Takes index space to the box that the voxels' cells fill. */
Affine voxels_fill_box(const Voxels *voxels, Triple min, Triple max);

/* Gives the memory of the values back to the system at once. They must not be read again. */
void voxels_discard(const Voxels *voxels);

/* For readers that go piece by piece. Each copies what it keeps, and refuses negative and non-finite
 * densities. An array holds values[z][y][x]; it starts at a block's origin, and ends at a block's end or at
 * `high`. */
bool voxels_add_array(Arena *arena, Voxels *voxels, const int32_t origin[3], const int32_t size[3],
                      const float *values, Place place, KilnError *error);
bool voxels_add_tile(Arena *arena, Voxels *voxels, const int32_t origin[3], int32_t width, float density,
                     Place place, KilnError *error);

#endif
