/* A cell's burial is taken as the least optical depth out of the grid along the six axis directions. */
#include "scene/media/bricks.h"

#include <string.h>
#include <sys/param.h>

enum { FACE_CELLS = BRICK_WIDTH * BRICK_WIDTH, DEEPEST = 255 };

/* 8 log2(1 + depth), a little low: a float's bits are its logarithm, with straight lines between octaves. */
static inline int32_t burial_code(float depth) {
    float above_one = 1 + depth;
    int32_t bits;
    memcpy(&bits, &above_one, sizeof bits);
    return MIN((bits >> 20) - (127 << 3), DEEPEST);
}

/* 0, 1, 4, 16, ... */
static float class_depth(int class) { return class ? (float)(1 << 2 * (class - 1)) : 0; }

static void mean_densities(const Bricks *bricks, int32_t number, float *restrict means) {
    const float *corners = brick_corners(bricks, number);
    int x_step = !bricks->grid->nearest, y_step = 9 * x_step, z_step = 81 * x_step;
    for (int row = 0; row < FACE_CELLS; row++) {
        const float *a = corners + row / 8 * 81 + row % 8 * 9, *b = a + y_step, *c = a + z_step,
                    *d = c + y_step;
#pragma omp simd
        for (int x = 0; x < BRICK_WIDTH; x++)
            means[row * BRICK_WIDTH + x] = 0.125f * (a[x] + b[x] + c[x] + d[x] + a[x + x_step] +
                                                     b[x + x_step] + c[x + x_step] + d[x + x_step]);
    }
}

/* Carries the depths of 8 x 8 columns of cells through one brick. Inlined, it is vectorised for each axis. */
static inline __attribute__((always_inline)) void cross_brick(int axis, bool backward, const float *lengths,
                                                              const float *restrict means,
                                                              int32_t *restrict cells,
                                                              float *restrict depths) {
    int inner = cell_stride(axis == 0 ? 1 : 0), outer = cell_stride(axis == 2 ? 1 : 2);
    for (int step = 0; step < BRICK_WIDTH; step++) {
        int layer = backward ? BRICK_WIDTH - 1 - step : step;
        for (int v = 0; v < BRICK_WIDTH; v++)
#pragma omp simd
            for (int u = 0; u < BRICK_WIDTH; u++) {
                int cell = layer * cell_stride(axis) + v * outer + u * inner, column = v * BRICK_WIDTH + u;
                int32_t code = burial_code(depths[column]);
                cells[cell] = MIN(cells[cell], code);
                depths[column] += lengths[layer] * means[cell];
            }
    }
}

static void cross_own(const Bricks *bricks, int32_t number, int axis, bool backward, const float *lengths,
                      float *depths) {
    float means[BRICK_CELLS];
    mean_densities(bricks, number, means);
    int32_t *cells = brick_cells(bricks, number);
    if (axis == 0) cross_brick(0, backward, lengths, means, cells, depths);
    if (axis == 1) cross_brick(1, backward, lengths, means, cells, depths);
    if (axis == 2) cross_brick(2, backward, lengths, means, cells, depths);
}

/* A shared brick is constant in each octant, so its eight outer corners hold its least density. */
static void cross_shared(const Bricks *bricks, int32_t *entry, const float *lengths, float *depths) {
    const float *corners = brick_corners(bricks, *entry);
    float density = corners[0], length = 0, least = depths[0];
    for (int i = 1; i < 8; i++) density = MIN(density, corners[8 * (i % 2 + i / 2 % 2 * 9 + i / 4 * 81)]);
    for (int layer = 0; layer < BRICK_WIDTH; layer++) length += lengths[layer];
#pragma omp simd reduction(min : least)
    for (int column = 0; column < FACE_CELLS; column++) {
        least = MIN(least, depths[column]);
        depths[column] += length * density;
    }
    while (class_depth((*entry - bricks->own_count) % BURIAL_CLASSES) > least) --*entry;
}

static void sweep_row(const Bricks *bricks, int32_t at[3], int axis, bool backward, float cell_depth) {
    float depths[FACE_CELLS] = {0};
    for (int32_t step = 0; step < bricks->across[axis]; step++) {
        at[axis] = backward ? bricks->across[axis] - 1 - step : step;
        int32_t *entry = brick_entry(bricks, at);
        if (*entry < 0) continue;
        float lengths[BRICK_WIDTH];
        for (int layer = 0; layer < BRICK_WIDTH; layer++)
            lengths[layer] = cell_depth * layer_share(bricks->grid, axis, at[axis] * BRICK_WIDTH + layer);
        if (is_own_brick(bricks, *entry))
            cross_own(bricks, *entry, axis, backward, lengths, depths);
        else
            cross_shared(bricks, entry, lengths, depths);
    }
}

/* A shared brick has no one place from which to see the lights, but its shade is at least its burial. */
static int32_t first_word(const Bricks *bricks, int32_t number) {
    if (number < bricks->own_count) return DEEPEST;
    float depth = class_depth((number - bricks->own_count) % BURIAL_CLASSES);
    return (int32_t)MIN(depth / DEPTH_STEP, DEEPEST) << CELL_SHADE_SHIFT | burial_code(depth);
}

void add_burial(const Bricks *bricks, float sigma_t) {
#pragma omp parallel for num_threads(threads_for(bricks, bricks->count))
    for (int32_t number = 0; number < bricks->count; number++) {
        int32_t word = first_word(bricks, number), *cells = brick_cells(bricks, number);
        for (int cell = 0; cell < BRICK_CELLS; cell++) cells[cell] = word;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (bricks->grid->periodic[axis]) continue;
        float cell_depth = sigma_t * (float)triple_length(affine_column(bricks->to_world, axis));
        int u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
        int32_t rows = bricks->across[u] * bricks->across[v];
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads_for(bricks, bricks->count))
        for (int32_t row = 0; row < rows; row++) {
            int32_t at[3];
            at[u] = row % bricks->across[u];
            at[v] = row / bricks->across[u];
            sweep_row(bricks, at, axis, false, cell_depth);
            sweep_row(bricks, at, axis, true, cell_depth);
        }
    }
}
