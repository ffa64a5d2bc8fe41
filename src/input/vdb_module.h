/* The module that reads OpenVDB files. */
#ifndef KILN_INPUT_VDB_MODULE_H
#define KILN_INPUT_VDB_MODULE_H

#include "scene/voxels.h"

typedef struct {
    /* Fills in `voxels`, which starts zeroed. */
    bool (*read)(const char *path, const char *name, Place place, Arena *arena, Voxels *voxels,
                 Affine *to_world, KilnError *error);
} VdbModule;

#endif
