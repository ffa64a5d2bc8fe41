/* Hashes that notice a changed input. */
#ifndef KILN_INPUT_HASH_H
#define KILN_INPUT_HASH_H

#include "base/hash.h"
#include "scene/description.h"

uint64_t hash_mesh(uint64_t hash, const TriangleMesh *mesh);
const char *hash_text(Arena *arena, uint64_t hash);

#endif
