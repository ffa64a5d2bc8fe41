/* PLY, OBJ, STL and glTF files. */
#ifndef KILN_INPUT_MESH_H
#define KILN_INPUT_MESH_H

#include "scene/description.h"

/* Every surface in the file as one mesh, placed as the file places it. `place` is where the file was named.
 * NULL on failure. */
const TriangleMesh *mesh_read(const char *path, Place place, Arena *arena, KilnError *error);
/* The same, but a face with four corners is a bilinear patch, as in pbrt. */
const TriangleMesh *mesh_read_patches(const char *path, Place place, Arena *arena, KilnError *error);

#endif
