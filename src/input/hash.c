#include "input/hash.h"

#include <inttypes.h>
#include <string.h>

/* SplitMix64's step. It is one-to-one, so a change within one word always changes the hash. */
static uint64_t mix(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const char *at = bytes;
    uint64_t word;
    hash = mix(hash ^ size);
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash ^ word);
    }
    word = 0;
    if (size) memcpy(&word, at, size);
    return mix(hash ^ word);
}

uint64_t hash_mesh(uint64_t hash, const TriangleMesh *mesh) {
    hash = hash_bytes(hash, mesh->positions, mesh->vertex_count * sizeof(float[3]));
    hash = hash_bytes(hash, mesh->normals, mesh->normals ? mesh->vertex_count * sizeof(float[3]) : 0);
    hash = hash_bytes(hash, mesh->uvs, mesh->uvs ? mesh->vertex_count * sizeof(float[2]) : 0);
    return hash_bytes(hash, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
}

const char *hash_text(Arena *arena, uint64_t hash) { return arena_print(arena, "%016" PRIx64, hash); }
