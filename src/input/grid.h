/* Reads a grid of densities from an OpenVDB, HDF5 or netCDF-4 file. */
#ifndef KILN_INPUT_GRID_H
#define KILN_INPUT_GRID_H

#include "scene/voxels.h"

typedef struct {
    const char *path;
    const char *name; /* of the grid or dataset */
    bool has_box;     /* HDF5 needs a box, and OpenVDB, which places itself, refuses one */
    Triple min, max;
    Place place; /* of the request, for messages */
} GridRequest;

/* The file's kind is told from its contents. NULL after a failure. `to_world` maps the voxels' index space.
 */
const Voxels *read_grid(Arena *arena, const GridRequest *request, Affine *to_world, KilnError *error);

#endif
