#include "scene/media/sketch.h"

#include <sys/param.h>

/* A node is probed at PROBES^3 points. */
enum { PROBES = 3, NODES_PER_BRICK = 64, MOST_PROBED_BALLS = 64 };

/* In the volume's space. */
static double probe_place(const Sketch *sketch, int axis, int32_t probe, int probes) {
    return ((probe + 0.5) / probes - sketch->offset.at[axis]) / sketch->scale.at[axis];
}

static float *node_of_probe(const Sketch *sketch, const int32_t probe[3], int probes) {
    return sketch->density + (probe[2] / probes * sketch->size[1] + probe[1] / probes) * sketch->size[0] +
           probe[0] / probes;
}

/* The lattice of a grid that is mostly empty stays small beside its bricks. */
static int32_t most_nodes_along(const Bricks *bricks) {
    const int32_t *cells = bricks->grid->size;
    int32_t most = MOST_NODES;
    while (most > 1 &&
           MIN(cells[0], most) * MIN(cells[1], most) * MIN(cells[2], most) / NODES_PER_BRICK > bricks->count)
        most--;
    return most;
}

/* At the cell's lowest corner. */
static float density_of_cell(const Bricks *bricks, int32_t x, int32_t y, int32_t z) {
    int32_t brick = *brick_entry(bricks, (int32_t[]){x / BRICK_WIDTH, y / BRICK_WIDTH, z / BRICK_WIDTH});
    int corner = x % BRICK_WIDTH + y % BRICK_WIDTH * corner_stride(1) + z % BRICK_WIDTH * corner_stride(2);
    return brick < 0 ? 0 : brick_corners(bricks, brick)[corner];
}

Sketch sketch_grid(const Bricks *bricks, Arena *arena) {
    const Grid *grid = bricks->grid;
    Sketch sketch = {0};
    int32_t cells[3][MOST_NODES * PROBES], probe[3];
    for (int axis = 0; axis < 3; axis++) {
        sketch.size[axis] = MIN(grid->size[axis], most_nodes_along(bricks));
        sketch.periodic[axis] = grid->periodic[axis];
        sketch.scale.at[axis] = (double)sketch.size[axis] / grid->size[axis];
        for (int32_t i = 0; i < MOST_NODES * PROBES; i++)
            cells[axis][i] =
                (int32_t)probe_place(&sketch, axis, MIN(i, sketch.size[axis] * PROBES - 1), PROBES);
    }
    sketch.density = arena_take(arena, sketch_nodes(&sketch), sizeof(float));
    for (probe[2] = 0; probe[2] < sketch.size[2] * PROBES; probe[2]++)
        for (probe[1] = 0; probe[1] < sketch.size[1] * PROBES; probe[1]++)
            for (probe[0] = 0; probe[0] < sketch.size[0] * PROBES; probe[0]++)
                *node_of_probe(&sketch, probe, PROBES) +=
                    density_of_cell(bricks, cells[0][probe[0]], cells[1][probe[1]], cells[2][probe[2]]) /
                    (PROBES * PROBES * PROBES);
    return sketch;
}

static void add_ball(const Sketch *sketch, BallSpec ball, bool uniform, int probes) {
    int32_t first[3], end[3], probe[3];
    float squares[3][MOST_NODES * PROBES];
    for (int axis = 0; axis < 3; axis++) {
        double middle = ball.center.at[axis] * sketch->scale.at[axis] + sketch->offset.at[axis],
               reach = ball.radius * sketch->scale.at[axis];
        first[axis] = (int32_t)fmax(0, (middle - reach) * probes);
        end[axis] = (int32_t)fmin(sketch->size[axis] * probes, (middle + reach) * probes + 1);
        for (int32_t i = first[axis]; i < end[axis]; i++)
            squares[axis][i] =
                (float)pow((probe_place(sketch, axis, i, probes) - ball.center.at[axis]) / ball.radius, 2);
    }
    float share = 1 / (float)(probes * probes * probes);
    for (probe[2] = first[2]; probe[2] < end[2]; probe[2]++)
        for (probe[1] = first[1]; probe[1] < end[1]; probe[1]++)
            for (probe[0] = first[0]; probe[0] < end[0]; probe[0]++) {
                float base = 1 - squares[0][probe[0]] - squares[1][probe[1]] - squares[2][probe[2]];
                if (base > 0)
                    *node_of_probe(sketch, probe, probes) += uniform ? share : share * base * base * base;
            }
}

static void fit_balls(Sketch *sketch, const BallSpec *balls, size_t count) {
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (const BallSpec *ball = balls; ball < balls + count; ball++) {
            low = fmin(low, ball->center.at[axis] - ball->radius);
            high = fmax(high, ball->center.at[axis] + ball->radius);
        }
        sketch->scale.at[axis] = sketch->size[axis] / (high - low);
        sketch->offset.at[axis] = -low * sketch->scale.at[axis];
    }
}

Sketch sketch_analytic(const VolumeSpec *volume, int32_t nodes, Arena *arena) {
    bool slab = volume->type == VOLUME_SLAB, sphere = volume->type == VOLUME_SPHERE;
    int32_t across = slab ? 1 : nodes;
    Sketch sketch = {{across, nodes, across}, {slab, false, slab}, .scale = triple(across, nodes, across)};
    sketch.density = arena_take(arena, sketch_nodes(&sketch), sizeof(float));
    if (slab || volume->type == VOLUME_BOX) {
        for (int32_t i = 0; i < sketch_nodes(&sketch); i++) sketch.density[i] = 1;
        return sketch;
    }
    const BallSpec unit = {.radius = 1}, *balls = sphere ? &unit : volume->balls;
    size_t count = sphere ? 1 : volume->ball_count;
    fit_balls(&sketch, balls, count);
    for (size_t i = 0; i < count; i++)
        add_ball(&sketch, balls[i], sphere, count > MOST_PROBED_BALLS ? 1 : PROBES);
    return sketch;
}
