#include "device/cuda_memory.h"

#include <stdlib.h>

enum { ALIGNMENT = 256 };

bool cuda_ok(cudaError_t status, const char *doing, KilnError *error) {
    return status == cudaSuccess ||
           fail(error, KILN_RUN_FAILED, "--device cuda: cannot %s: %s", doing, cudaGetErrorString(status));
}

bool cuda_reserve(void *pointer, size_t bytes, KilnError *error) {
    void **address = pointer;
    cudaFree(*address);
    *address = NULL;
    cudaError_t status = cudaMalloc(address, bytes);
    size_t free_bytes, all_bytes;
    if (status == cudaErrorMemoryAllocation && cudaMemGetInfo(&free_bytes, &all_bytes) == cudaSuccess)
        return fail(
            error, KILN_RUN_FAILED,
            "--device cuda: too little memory on the GPU: the job needs %.2f GB more, and %.2f of %.2f GB "
            "are free",
            1e-9 * (double)bytes, 1e-9 * (double)free_bytes, 1e-9 * (double)all_bytes);
    return cuda_ok(status, "reserve memory", error);
}

/* One block of the tables, and where its copy lies. */
typedef struct {
    const char *start;
    size_t bytes, offset;
} Piece;

static int by_address(const void *key, const void *item) {
    uintptr_t address = (uintptr_t)((const Piece *)key)->start;
    const Piece *piece = item;
    return address < (uintptr_t)piece->start ? -1 : address > (uintptr_t)piece->start + piece->bytes;
}

static char *copy_of(const void *address, const Piece *pieces, size_t count, char *memory) {
    const Piece *piece = bsearch(&(Piece){.start = address}, pieces, count, sizeof *pieces, by_address);
    return piece ? memory + piece->offset + ((const char *)address - piece->start) : NULL;
}

bool cuda_copy_scene(const BuiltScene *built, char **memory, Scene *scene, KilnError *error) {
    const Tables *tables = &built->tables;
    Arena arena = {0};
    Piece *pieces = NULL;
    size_t count = 0, bytes = 0;
    for (const ArenaBlock *block = tables->arena.blocks; block; block = block->next) {
        pieces = arena_grow(&arena, pieces, count, sizeof *pieces);
        pieces[count++] = (Piece){block->start, block->used, bytes};
        bytes += (block->used / ALIGNMENT + 1) * ALIGNMENT;
    }
    bool ok = pieces && cuda_reserve(memory, bytes, error);
    if (ok) qsort(pieces, count, sizeof *pieces, by_address);
    for (size_t i = 0; ok && i < count; i++)
        ok = cuda_ok(
            cudaMemcpy(*memory + pieces[i].offset, pieces[i].start, pieces[i].bytes, cudaMemcpyDefault),
            "copy the scene", error);
    for (size_t i = 0; ok && i < tables->slot_count; i++) {
        char *slot = copy_of(tables->slots[i], pieces, count, *memory);
        const char *target = copy_of(*tables->slots[i], pieces, count, *memory);
        ok = cuda_ok(cudaMemcpy(slot, &target, sizeof target, cudaMemcpyDefault), "link the scene", error);
    }
    /* A copy from pageable memory may return before it has arrived, and the feeders' streams would not wait.
     */
    ok = ok && cuda_ok(cudaDeviceSynchronize(), "copy the scene", error);
    ok = ok && cuda_ok(cudaMemcpy(scene, copy_of(built->scene, pieces, count, *memory), sizeof *scene,
                                  cudaMemcpyDefault),
                       "link the scene", error);
    arena_free(&arena);
    return ok;
}
