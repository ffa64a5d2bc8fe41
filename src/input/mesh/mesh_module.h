/* The module that reads OBJ, STL and glTF with assimp. */
#ifndef KILN_INPUT_MESH_MESH_MODULE_H
#define KILN_INPUT_MESH_MESH_MODULE_H

#include "input/mesh/polygons.h"
#include "input/whole_file.h"

typedef struct {
    /* Reads `contents` in the format that `path` ends in or, if it has no bytes, the file itself with those
     * that it names. Returns what is wrong, or NULL. */
    const char *(*read)(const char *path, WholeFile contents, Arena *arena, Polygons *polygons);
} MeshModule;

#endif
