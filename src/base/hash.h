/* A 64-bit hash that notices changed data. It is no defence against someone who wants a collision. Result
 * files store it, so it must never change. */
#ifndef KILN_BASE_HASH_H
#define KILN_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Start from 0, and pass each result on to hash several pieces. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
