#include "scene/voxels.h"

#include <float.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_density(float value) { return value >= 0 && value <= FLT_MAX; }

static bool refuse_density(float value, const int32_t at[3], Place place, KilnError *error) {
    return refuse(
        error, place,
        "the density at voxel x = %d, y = %d, z = %d is %g; densities must be finite and not negative", at[0],
        at[1], at[2], (double)value);
}

static void append(Arena *arena, Voxels *voxels, VoxelBlock block) {
    voxels->blocks = arena_grow(arena, voxels->blocks, voxels->block_count, sizeof block);
    voxels->blocks[voxels->block_count++] = block;
}

bool voxels_add_tile(Arena *arena, Voxels *voxels, const int32_t origin[3], int32_t width, float density,
                     Place place, KilnError *error) {
    if (!is_density(density)) return refuse_density(density, origin, place, error);
    voxels->peak = fmaxf(voxels->peak, density);
    if (density > 0)
        append(arena, voxels, (VoxelBlock){{origin[0], origin[1], origin[2]}, width, density, NULL});
    return true;
}

static bool is_constant(const float *values) {
    int differences = 0;
    for (int i = 0; i < BLOCK_VOXELS; i++) differences |= values[i] != values[0];
    return !differences;
}

static bool add_block(Arena *arena, Voxels *voxels, const int32_t origin[3], const float *values, Place place,
                      KilnError *error) {
    if (is_constant(values))
        return voxels_add_tile(arena, voxels, origin, BLOCK_WIDTH, values[0], place, error);

    float *kept = arena_try(arena, BLOCK_VOXELS, sizeof *kept);
    if (!kept) return fail(error, KILN_RUN_FAILED, "%s: out of memory for the grid", place.file);
    for (int i = 0; i < BLOCK_VOXELS; i++) {
        if (!is_density(values[i])) {
            int32_t at[3] = {origin[0] + i % 8, origin[1] + i / 8 % 8, origin[2] + i / 64};
            return refuse_density(values[i], at, place, error);
        }
        kept[i] = fabsf(values[i]); /* -0 becomes 0, so that densities sort as their bits do */
        if (values[i] > voxels->peak) voxels->peak = values[i];
    }
    append(arena, voxels, (VoxelBlock){{origin[0], origin[1], origin[2]}, BLOCK_WIDTH, 0, kept});
    return true;
}

static size_t clamped(int32_t index, int32_t size) { return (size_t)(index < size ? index : size - 1); }

/* Past the array's end the last value repeats, so that a constant array gives only constant blocks. */
static void cut_block(const float *values, const int32_t size[3], const int32_t start[3], float *block) {
    for (int z = 0; z < BLOCK_WIDTH; z++)
        for (int y = 0; y < BLOCK_WIDTH; y++, block += BLOCK_WIDTH) {
            size_t line = clamped(start[2] + z, size[2]) * size[1] + clamped(start[1] + y, size[1]);
            const float *row = values + line * size[0];
            if (start[0] + BLOCK_WIDTH <= size[0])
                memcpy(block, row + start[0], BLOCK_WIDTH * sizeof *block);
            else
                for (int x = 0; x < BLOCK_WIDTH; x++) block[x] = row[clamped(start[0] + x, size[0])];
        }
}

bool voxels_add_array(Arena *arena, Voxels *voxels, const int32_t origin[3], const int32_t size[3],
                      const float *values, Place place, KilnError *error) {
    for (int32_t z = 0; z < size[2]; z += BLOCK_WIDTH)
        for (int32_t y = 0; y < size[1]; y += BLOCK_WIDTH)
            for (int32_t x = 0; x < size[0]; x += BLOCK_WIDTH) {
                float block[BLOCK_VOXELS];
                cut_block(values, size, (int32_t[]){x, y, z}, block);
                int32_t at[3] = {origin[0] + x, origin[1] + y, origin[2] + z};
                if (!add_block(arena, voxels, at, block, place, error)) return false;
            }
    return true;
}

Voxels *voxels_from_dense(Arena *arena, const float *values, const int32_t size[3], VoxelEdge edge,
                          Place place, KilnError *error) {
    Voxels *voxels = arena_take(arena, 1, sizeof *voxels);
    *voxels = (Voxels){.high = {size[0], size[1], size[2]}, .edge = edge};
    return voxels_add_array(arena, voxels, voxels->low, size, values, place, error) ? voxels : NULL;
}

Affine voxels_fill_box(const Voxels *voxels, Triple min, Triple max) {
    Triple step, start;
    for (int axis = 0; axis < 3; axis++) {
        step.at[axis] = (max.at[axis] - min.at[axis]) / (voxels->high[axis] - voxels->low[axis]);
        start.at[axis] = min.at[axis] + (0.5 - voxels->low[axis]) * step.at[axis];
    }
    return affine_then(affine_scaling(step), affine_translation(start));
}

static void discard_pages(const float *start, const float *end) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    char *first = (char *)start + -(uintptr_t)start % page, *last = (char *)end - (uintptr_t)end % page;
    if (first < last) madvise(first, (size_t)(last - first), MADV_DONTNEED);
}

/* An arena cannot free a part of itself, but it has laid the values out in long runs. */
void voxels_discard(const Voxels *voxels) {
    const float *start = NULL, *end = NULL;
    for (size_t i = 0; i < voxels->block_count; i++) {
        const float *values = voxels->blocks[i].values;
        if (!values) continue;
        if (start && values != end) discard_pages(start, end);
        if (values != end) start = values;
        end = values + BLOCK_VOXELS;
    }
    if (start) discard_pages(start, end);
}
