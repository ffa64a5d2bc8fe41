#include "allocation/guiding_map.h"

#include "allocation/guiding_lobes.h"
#include "transport/roulette.h"

#include <sys/param.h>

enum { HELD_OUT = 5 };       /* one path in so many is kept to judge the map by */
enum { CELL_SAMPLES = 400 }; /* a cell with more lit samples is split */
static const double PRIOR_VISITS = 20;

typedef struct {
    GuidingNode *nodes;
    GuidingCell *cells;
    int32_t node_count, cell_count;
} Builder;

static float coordinate(Vec3 v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

/* As in adjoint-driven Russian roulette (Vorba and Krivanek, 2016), a path faces roulette where it is
 * expected to bring less than a set share of its pixel. Shadow rays go by the root mean square, since rare
 * light must not be thinned. A cell with few visits is taken to be an average one. */
static GuidingCell learn_cell(const GuidingSample *samples, size_t count) {
    double throughput = PRIOR_VISITS, onward = PRIOR_VISITS, squared_throughput = PRIOR_VISITS,
           squared_sampled = PRIOR_VISITS;
    for (const GuidingSample *s = samples; s < samples + count; s++) {
        throughput += s->count * s->throughput, onward += s->count * s->onward;
        squared_throughput += s->count * square(s->throughput),
            squared_sampled += (double)s->count * s->sampled * s->sampled;
    }
    /* These were tuned by measurement. */
    const float path_share = 0.15f, steepness = 1.2f, light_share = 0.3f, guided_share = 0.6f;
    GuidingCell cell = {.threshold =
                            clamp(path_share / powf((float)(onward / throughput), steepness), 1e-3f, 0.5f),
                        .light_threshold = light_share * (float)sqrt(squared_throughput / squared_sampled)};
    cell.guided_rate = guided_share * fit_lobes(samples, count, cell.lobes) / cell.threshold;
    return cell;
}

/* Moves the samples below the split to the front, and returns their number. */
static size_t partition(GuidingSample *samples, size_t count, GuidingNode node) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        if (coordinate(samples[i].position, node.axis) >= node.split) continue;
        GuidingSample moved = samples[i];
        samples[i] = samples[below], samples[below++] = moved;
    }
    return below;
}

/* Through the mean of the lit samples, across the axis of their largest variance. */
static GuidingNode choose_split(const GuidingSample *samples, size_t count) {
    double lit = 0, sums[3] = {0}, squares[3] = {0}, widest = 0;
    for (const GuidingSample *s = samples; s < samples + count; s++) {
        if (s->onward <= 0) continue;
        lit++;
        for (int axis = 0; axis < 3; axis++) {
            double at = coordinate(s->position, axis);
            sums[axis] += at, squares[axis] += at * at;
        }
    }
    GuidingNode node = {.axis = GUIDING_LEAF};
    for (int axis = 0; axis < 3 && lit > CELL_SAMPLES; axis++) {
        double mean = sums[axis] / lit, variance = squares[axis] / lit - mean * mean;
        if (variance > widest) widest = variance, node = (GuidingNode){axis, .split = (float)mean};
    }
    return node;
}

/* Makes at most `most_cells` cells below the node. */
static void grow_tree(Builder *builder, int32_t index, GuidingSample *samples, size_t count,
                      int32_t most_cells) {
    GuidingNode node = choose_split(samples, count);
    size_t below = node.axis == GUIDING_LEAF || most_cells < 2 ? 0 : partition(samples, count, node);
    if (below == 0 || below == count) {
        builder->nodes[index] = (GuidingNode){GUIDING_LEAF, .next = builder->cell_count};
        builder->cells[builder->cell_count++] = learn_cell(samples, count);
        return;
    }
    node.next = builder->node_count, builder->node_count += 2;
    builder->nodes[index] = node;
    grow_tree(builder, node.next, samples, below, most_cells / 2);
    grow_tree(builder, node.next + 1, samples + below, count - below, most_cells / 2);
}

static GuidingMap grow_map(const GuidingSamples *samples, Arena *arena) {
    Builder builder = {arena_take(arena, (size_t)2 * MOST_GUIDING_CELLS, sizeof(GuidingNode)),
                       arena_take(arena, MOST_GUIDING_CELLS, sizeof(GuidingCell)), GUIDING_SIDES, 0};
    GuidingSample *own = arena_take(arena, samples->count + 1, sizeof *own);
    for (int32_t side = 0; side < GUIDING_SIDES; side++) {
        size_t count = 0;
        for (size_t i = 0; i < samples->count; i++)
            if (samples->items[i].side == side && samples->items[i].path % HELD_OUT)
                own[count++] = samples->items[i];
        grow_tree(&builder, side, own, count, MOST_GUIDING_CELLS / GUIDING_SIDES);
    }
    return (GuidingMap){builder.nodes, builder.cells, builder.node_count, builder.cell_count};
}

GuidingMap blank_guiding_map(Arena *arena) {
    GuidingNode *roots = arena_take(arena, GUIDING_SIDES, sizeof *roots);
    for (int side = 0; side < GUIDING_SIDES; side++) roots[side].axis = GUIDING_LEAF;
    GuidingCell *cell = arena_take(arena, 1, sizeof *cell);
    *cell = (GuidingCell){.threshold = ROULETTE_THRESHOLD, .light_threshold = 1e-30f};
    return (GuidingMap){roots, cell, GUIDING_SIDES, 1};
}

/* The factor by which guided paths lower the weight of a sample's direction. */
static double guided_weight(const GuidingMap *map, const GuidingSample *sample) {
    const GuidingCell *cell = &map->cells[guiding_cell(map, sample->position, sample->side, true)];
    if (cell->guided_rate == 0 || sample->pdf <= 0) return 1;
    return sample->pdf / (sample->pdf + MIN(sample->throughput * cell->guided_rate, 1) *
                                            lobes_density(cell->lobes, sample));
}

/* The second moment of the held-out paths' light, over what it would be with the map. */
static double predicted_gain(const GuidingMap *map, const GuidingSamples *samples) {
    double before = 0, after = 0;
    for (size_t first = 0, end = 0; first < samples->count; first = end) {
        const GuidingSample *path = &samples->items[first];
        double moment = (double)path->count * path->total * path->total, weight = 1;
        for (; end < samples->count && samples->items[end].path == path->path; end++)
            if (path->path % HELD_OUT == 0 && samples->items[end].onward > path->total / 2)
                weight *= guided_weight(map, &samples->items[end]);
        if (path->path % HELD_OUT == 0) before += moment, after += moment * weight;
    }
    return after > 0 ? before / after : 0;
}

GuidingMap learn_guiding_map(const GuidingSamples *samples, double least_gain, Arena *arena) {
    GuidingMap map = grow_map(samples, arena);
    return predicted_gain(&map, samples) > least_gain ? map : (GuidingMap){0};
}
