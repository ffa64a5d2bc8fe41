/* What assimp would misread without a word, or refuse without need. */
#ifndef KILN_INPUT_MESH_SCREENING_H
#define KILN_INPUT_MESH_SCREENING_H

#include "input/whole_file.h"

/* assimp drops an indented line. */
void obj_unindent(WholeFile *file);
/* OBJ marks no end. False if the file stops within a line while some vertices belong to no face. */
bool obj_seems_whole(WholeFile file, Arena *arena);
bool stl_is_whole(WholeFile file);
/* Some programs do not pad a GLB file's JSON to four bytes. Gives no bytes if the file needs no mending. */
WholeFile glb_padded(WholeFile file, Arena *arena);

#endif
