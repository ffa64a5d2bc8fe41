/* A 64-bit hash that notices a changed input. It is no defence against someone who wants a collision. Result
 * files store it, so it must never change. */
#ifndef KILN_INPUT_HASH_H
#define KILN_INPUT_HASH_H

#include "scene/description.h"

/* Start from 0, and pass each result on to hash several pieces. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t hash_mesh(uint64_t hash, const TriangleMesh *mesh);
const char *hash_text(Arena *arena, uint64_t hash);

#endif
