/* Cuts voxels into boxes, each small and full enough to be one Grid. */
#ifndef KILN_SCENE_MEDIA_PIECES_H
#define KILN_SCENE_MEDIA_PIECES_H

#include "scene/description.h"

/* A box of cells. Its corner c takes the density of voxel origin + c. A periodic axis is never cut. */
typedef struct {
    int32_t origin[3], size[3];
    const VoxelBlock **blocks; /* those that reach it */
    size_t block_count;
} Piece;

typedef struct {
    Piece *items;
    size_t count;
} Pieces;

/* No pieces if all densities are zero. */
bool cut_into_pieces(const VolumeSpec *volume, Arena *scratch, Pieces *pieces, KilnError *error);
/* Takes the piece's local space to the voxels' index space. */
Affine piece_to_index(const VolumeSpec *volume, const Piece *piece);

#endif
