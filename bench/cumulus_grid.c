/* Writes the procedural cloud's voxels to standard output, so that other renderers can be given the same
 * cloud: three int32 sizes (z, y, x), then float32 densities [z][y][x]. */
#include "scene/media/cumulus.h"

#include <stdio.h>
#include <stdlib.h>

static void copy_block(const Voxels *voxels, const VoxelBlock *block, float *dense) {
    const int32_t *low = voxels->low, *high = voxels->high, width = block->width;
    for (int32_t i = 0; i < width * width * width; i++) {
        int32_t at[3] = {i % width, i / width % width, i / width / width};
        size_t index = 0;
        bool inside = true;
        for (int axis = 2; axis >= 0; axis--) {
            int32_t voxel = block->origin[axis] + at[axis];
            inside &= low[axis] <= voxel && voxel < high[axis];
            index = index * (size_t)(high[axis] - low[axis]) + (size_t)(voxel - low[axis]);
        }
        if (inside) dense[index] = block->values ? block->values[i] : block->constant;
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: cumulus_grid SEED > FILE\n", stderr);
        return KILN_BAD_INPUT;
    }
    Arena arena = {0};
    KilnError error = {0};
    const Voxels *voxels = bake_cumulus(strtoull(argv[1], NULL, 10), 1, &arena, &error);
    if (!voxels) {
        fprintf(stderr, "%s\n", error.message);
        return KILN_RUN_FAILED;
    }
    int32_t size[3];
    for (int axis = 0; axis < 3; axis++) size[2 - axis] = voxels->high[axis] - voxels->low[axis];
    size_t count = (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
    float *dense = arena_take(&arena, count, sizeof *dense);
    for (size_t i = 0; i < voxels->block_count; i++) copy_block(voxels, &voxels->blocks[i], dense);
    bool written =
        fwrite(size, sizeof size, 1, stdout) && fwrite(dense, sizeof *dense, count, stdout) == count;
    arena_free(&arena);
    return written && !fflush(stdout) ? KILN_OK : KILN_RUN_FAILED;
}
