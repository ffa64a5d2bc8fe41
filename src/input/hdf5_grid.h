/* Reads a grid of densities from an HDF5 or netCDF-4 dataset. */
#ifndef KILN_INPUT_HDF5_GRID_H
#define KILN_INPUT_HDF5_GRID_H

#include "scene/voxels.h"

/* Fills in `voxels`, which starts zeroed. */
bool read_hdf5_grid(const char *path, const char *name, Place place, Arena *arena, Voxels *voxels,
                    KilnError *error);

#endif
