/* Gives each cell a cube and its majorant. A flight pays once for each cube that it enters and once for each
 * collision, real or null. Per cell crossed, that is 2^-level + majorant x thickness; going up the levels,
 * eight cubes are merged wherever that costs less than their mean. */
#include "scene/media/bricks.h"

#include <string.h>
#include <sys/param.h>

enum { TOP_LEVEL = 7, TOP_BRICKS = 1 << (TOP_LEVEL - BRICK_SHIFT), MAJORANT_ULP = 1 << 19 };
static const float EMPTY_COST = 1.0f / 16; /* an empty brick is left in one step, often with its neighbours */

typedef struct {
    float majorant, cost;
} Cube;

typedef struct {
    const Bricks *bricks;
    float thickness;
    Cube *whole;      /* of each brick */
    int32_t *covered; /* for each brick, the word of a larger cube that has taken it over, or 0 */
} Plan;

static inline int32_t cube_word(float majorant, int level) {
    int32_t bits;
    memcpy(&bits, &majorant, sizeof bits);
    return ((bits + MAJORANT_ULP - 1) & CELL_MAJORANT_MASK) | level << CELL_LEVEL_SHIFT;
}

static float cube_cost(const Plan *plan, float majorant, int level) {
    return 1.0f / (float)(1 << level) + majorant * plan->thickness;
}

static inline float larger(float a, float b) { return a > b ? a : b; }

/* An interpolated density never exceeds the largest of its cell's corners. */
static void cell_majorants(const Bricks *bricks, int32_t number, float *restrict majorants) {
    const float *corners = brick_corners(bricks, number);
    int x_step = !bricks->grid->nearest, y_step = 9 * x_step, z_step = 81 * x_step;
    for (int row = 0; row < BRICK_WIDTH * BRICK_WIDTH; row++) {
        const float *a = corners + row / 8 * 81 + row % 8 * 9, *b = a + y_step, *c = a + z_step,
                    *d = c + y_step;
#pragma omp simd
        for (int x = 0; x < BRICK_WIDTH; x++)
            majorants[row * BRICK_WIDTH + x] =
                larger(larger(larger(a[x], b[x]), larger(c[x], d[x])),
                       larger(larger(a[x + x_step], b[x + x_step]), larger(c[x + x_step], d[x + x_step])));
    }
}

/* A cube's majorant and cost are kept at its lowest cell. */
typedef struct {
    float majorants[BRICK_CELLS], costs[BRICK_CELLS];
    int32_t words[BRICK_CELLS];
} BrickPlan;

static inline void try_merging(const Plan *plan, BrickPlan *brick, int first, int level) {
    int width = 1 << level, half = width / 2;
    float majorant = 0, apart = 0;
#pragma GCC unroll 8
    for (int child = 0; child < 8; child++) {
        int cell = first + half * (child % 2 + child / 2 % 2 * 8 + child / 4 * 64);
        majorant = larger(majorant, brick->majorants[cell]);
        apart += brick->costs[cell] / 8;
    }
    float merged = cube_cost(plan, majorant, level);
    brick->majorants[first] = majorant;
    brick->costs[first] = MIN(merged, apart);
    if (merged > apart) return;
    int32_t word = cube_word(majorant, level);
    for (int z = 0; z < width; z++)
        for (int y = 0; y < width; y++)
            for (int x = 0; x < width; x++) brick->words[first + z * 64 + y * 8 + x] = word;
}

static inline __attribute__((always_inline)) void merge_level(const Plan *plan, BrickPlan *brick, int level) {
    for (int z = 0; z < BRICK_WIDTH; z += 1 << level)
        for (int y = 0; y < BRICK_WIDTH; y += 1 << level)
            for (int x = 0; x < BRICK_WIDTH; x += 1 << level)
                try_merging(plan, brick, z * 64 + y * 8 + x, level);
}

static void plan_brick(const Plan *plan, int32_t number) {
    BrickPlan brick;
    cell_majorants(plan->bricks, number, brick.majorants);
    for (int cell = 0; cell < BRICK_CELLS; cell++) {
        brick.costs[cell] = cube_cost(plan, brick.majorants[cell], 0);
        brick.words[cell] = cube_word(brick.majorants[cell], 0);
    }
    merge_level(plan, &brick, 1);
    merge_level(plan, &brick, 2);
    merge_level(plan, &brick, BRICK_SHIFT);
    plan->whole[number] = (Cube){brick.majorants[0], brick.costs[0]};
    int32_t *cells = brick_cells(plan->bricks, number);
    for (int cell = 0; cell < BRICK_CELLS; cell++) cells[cell] |= brick.words[cell];
}

/* Shared bricks keep their own cubes, which hold wherever they are used. */
static void cover_bricks(const Plan *plan, const int32_t first[3], int32_t width, int32_t word) {
    const Bricks *bricks = plan->bricks;
    int32_t at[3];
    for (at[2] = first[2]; at[2] < MIN(first[2] + width, bricks->across[2]); at[2]++)
        for (at[1] = first[1]; at[1] < MIN(first[1] + width, bricks->across[1]); at[1]++)
            for (at[0] = first[0]; at[0] < MIN(first[0] + width, bricks->across[0]); at[0]++)
                if (is_own_brick(bricks, *brick_entry(bricks, at)))
                    plan->covered[*brick_entry(bricks, at)] = word;
}

static Cube plan_cube(const Plan *plan, const int32_t first[3], int level) {
    if (level == BRICK_SHIFT) {
        int32_t entry = *brick_entry(plan->bricks, first);
        return entry < 0 ? (Cube){0, EMPTY_COST} : plan->whole[entry];
    }
    const int32_t *across = plan->bricks->across, half = 1 << (level - BRICK_SHIFT - 1);
    float majorant = 0, sum = 0, children = 0;
    for (int i = 0; i < 8; i++) {
        int32_t at[3] = {first[0] + i % 2 * half, first[1] + i / 2 % 2 * half, first[2] + i / 4 * half};
        if (at[0] >= across[0] || at[1] >= across[1] || at[2] >= across[2]) continue;
        Cube child = plan_cube(plan, at, level - 1);
        majorant = larger(majorant, child.majorant);
        sum += child.cost;
        children++;
    }
    float merged = cube_cost(plan, majorant, level), apart = sum / children;
    if (merged < apart && majorant > 0) cover_bricks(plan, first, 2 * half, cube_word(majorant, level));
    return (Cube){majorant, MIN(merged, apart)};
}

/* The optical depth, at density 1, of the mean distance between cell walls along a random line. */
static float cell_thickness(const Bricks *bricks, float sigma_t) {
    double walls = 0;
    for (int axis = 0; axis < 3; axis++) walls += 0.5 / triple_length(affine_column(bricks->to_world, axis));
    return (float)(sigma_t / walls);
}

void add_majorants(const Bricks *bricks, float sigma_t) {
    Arena scratch = {0};
    Plan plan = {bricks, cell_thickness(bricks, sigma_t),
                 arena_take(&scratch, bricks->count + 1, sizeof(Cube)),
                 arena_take(&scratch, bricks->count + 1, sizeof(int32_t))};
#pragma omp parallel num_threads(threads_for(bricks, bricks->count))
    {
#pragma omp for
        for (int32_t number = 0; number < bricks->count; number++) plan_brick(&plan, number);
#pragma omp for collapse(3) schedule(dynamic)
        for (int32_t z = 0; z < bricks->across[2]; z += TOP_BRICKS)
            for (int32_t y = 0; y < bricks->across[1]; y += TOP_BRICKS)
                for (int32_t x = 0; x < bricks->across[0]; x += TOP_BRICKS)
                    plan_cube(&plan, (int32_t[]){x, y, z}, TOP_LEVEL);
#pragma omp for nowait
        for (int32_t number = 0; number < bricks->own_count; number++) {
            int32_t *cells = brick_cells(bricks, number), word = plan.covered[number];
            if (!word) continue;
            for (int cell = 0; cell < BRICK_CELLS; cell++)
                cells[cell] = (cells[cell] & ((1 << CELL_LEVEL_SHIFT) - 1)) | word;
        }
    }
    arena_free(&scratch);
}
