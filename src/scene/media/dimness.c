/* Dimness comes from two diffusion problems on a coarse lattice:
 *
 *     -div(grad F / (3 sigma')) + (sigma_a + leak) F = source
 *
 * With the light that the distant sources put into the medium, F is the fluence, and so the chance that a
 * path from there finds that light. With sigma' as the source, F counts the times that such a path will lose
 * its direction, and so its cost. sigma' = sigma_t (1 - albedo g). Diffusion fails in clear air, so there the
 * flux is limited, and light leaks away as fast as it could fly straight out of the grid. */
#include "scene/media/dimness.h"

#include <sys/param.h>

enum {
    MOST_NODES = 32,
    NODES_PER_BRICK = 64,
    SWEEPS_PER_NODE = 3,
    PROBES = 3,
    SIDES = 6,
    OUTSIDE = -1,
    SHADES = 256
};
static const float OVER_RELAXATION = 1.7f, LEAK = 0.3f;

typedef struct {
    float light, stay;
} Fields;

/* Side 2a is the low one along axis a, and side 2a + 1 the high one. Rates are per scene unit. */
typedef struct {
    float extinction; /* sigma' */
    float direct;     /* the share of the light that has not yet lost its direction */
    float source, loss;
    int32_t neighbours[SIDES];
    float couplings[SIDES];
} Node;

typedef struct {
    const Bricks *bricks;
    int32_t size[3], stride[3], count;
    float spacing[3], cell_width; /* in scene units */
    Node *nodes;
    Fields *fields; /* fields[OUTSIDE] is 0 */
} Lattice;

/* The lattice of a grid that is mostly empty stays small beside its bricks. */
static int32_t most_nodes_along(const Bricks *bricks) {
    const int32_t *cells = bricks->grid->size;
    int32_t most = MOST_NODES;
    while (most > 1 &&
           MIN(cells[0], most) * MIN(cells[1], most) * MIN(cells[2], most) / NODES_PER_BRICK > bricks->count)
        most--;
    return most;
}

static Lattice lay_lattice(const Bricks *bricks, Arena *scratch) {
    Lattice lattice = {.bricks = bricks, .count = 1, .cell_width = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        int32_t cells = bricks->grid->size[axis];
        float width = (float)triple_length(affine_column(bricks->to_world, axis));
        lattice.size[axis] = MIN(cells, most_nodes_along(bricks));
        lattice.stride[axis] = lattice.count;
        lattice.count *= lattice.size[axis];
        lattice.spacing[axis] = width * (float)cells / (float)lattice.size[axis];
        lattice.cell_width = MIN(lattice.cell_width, width);
    }
    lattice.nodes = arena_take(scratch, lattice.count, sizeof(Node));
    lattice.fields = (Fields *)arena_take(scratch, lattice.count + 1, sizeof(Fields)) + 1;
    return lattice;
}

static int32_t place_of(const Lattice *lattice, int32_t number, int axis) {
    return number / lattice->stride[axis] % lattice->size[axis];
}

static int32_t find_neighbour(const Lattice *lattice, int32_t number, int side) {
    int axis = side / 2, sense = side % 2 ? 1 : -1;
    int32_t place = place_of(lattice, number, axis) + sense, size = lattice->size[axis];
    if (place >= 0 && place < size) return number + sense * lattice->stride[axis];
    return lattice->bricks->grid->periodic[axis] ? number - sense * (size - 1) * lattice->stride[axis]
                                                 : OUTSIDE;
}

/* Averages the medium and its direct light over some of a node's cells. */
static void probe_node(const Lattice *lattice, int32_t number, Diffuser medium,
                       const float *direct_by_shade) {
    const Bricks *bricks = lattice->bricks;
    const float share = 1.0f / (PROBES * PROBES * PROBES);
    int32_t cells[3][PROBES];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < PROBES; i++)
            cells[axis][i] = (int32_t)((place_of(lattice, number, axis) + (i + 0.5) / PROBES) *
                                       bricks->grid->size[axis] / lattice->size[axis]);
    Node *node = &lattice->nodes[number];
    for (int i = 0; i < PROBES * PROBES * PROBES; i++) {
        int32_t x = cells[0][i % PROBES], y = cells[1][i / PROBES % PROBES],
                z = cells[2][i / PROBES / PROBES];
        int32_t brick = *brick_entry(bricks, (int32_t[]){x / BRICK_WIDTH, y / BRICK_WIDTH, z / BRICK_WIDTH});
        if (brick < 0) continue;
        x %= BRICK_WIDTH, y %= BRICK_WIDTH, z %= BRICK_WIDTH;
        float sigma_t =
            medium.sigma_t * brick_corners(bricks, brick)[x + y * corner_stride(1) + z * corner_stride(2)];
        int32_t word = brick_cells(bricks, brick)[x + y * cell_stride(1) + z * cell_stride(2)];
        float direct = direct_by_shade[(word >> CELL_SHADE_SHIFT) % SHADES];
        node->extinction += share * sigma_t * medium.reduction;
        node->direct += share * direct;
        node->source += share * direct * MIN(sigma_t * medium.reduction, 1 / lattice->cell_width);
        node->loss += share * sigma_t * (1 - medium.albedo);
    }
    for (int side = 0; side < SIDES; side++) node->neighbours[side] = find_neighbour(lattice, number, side);
}

static void probe_nodes(const Lattice *lattice, Diffuser medium) {
    float direct_by_shade[SHADES] = {0}; /* the last stands for all that are deeper */
    for (int shade = 0; shade < SHADES - 1; shade++)
        direct_by_shade[shade] = expf((float)-shade * DEPTH_STEP * medium.reduction);
#pragma omp parallel for num_threads(threads_for(lattice->bricks, lattice->count / 32))
    for (int32_t number = 0; number < lattice->count; number++)
        probe_node(lattice, number, medium, direct_by_shade);
}

/* Follows a row of nodes in from one side of the grid. */
static void add_leak(const Lattice *lattice, int32_t number, int side) {
    float spacing = lattice->spacing[side / 2], depth = 0;
    for (; number != OUTSIDE; number = lattice->nodes[number].neighbours[side ^ 1]) {
        depth += lattice->nodes[number].extinction * spacing;
        lattice->nodes[number].loss += LEAK * expf(-2 * depth) / spacing;
    }
}

static void couple_nodes(const Lattice *lattice) {
    for (int32_t number = 0; number < lattice->count; number++)
        for (int side = 0; side < SIDES; side++) {
            Node *node = &lattice->nodes[number];
            int32_t other = node->neighbours[side];
            if (other == number) continue;
            if (other == OUTSIDE) add_leak(lattice, number, side);
            float spacing = lattice->spacing[side / 2],
                  beyond = other == OUTSIDE ? 0 : lattice->nodes[other].extinction;
            node->couplings[side] = 1 / (spacing * (1.5f * (node->extinction + beyond) * spacing + 1));
            node->loss += node->couplings[side];
        }
}

static void relax(const Lattice *lattice) {
    for (int32_t number = 0; number < lattice->count; number++) {
        const Node *node = &lattice->nodes[number];
        if (node->loss == 0) continue;
        Fields gain = {node->source, node->extinction}, *own = &lattice->fields[number];
        for (int side = SIDES - 1; side >= 0; side--) {
            gain.light += node->couplings[side] * lattice->fields[node->neighbours[side]].light;
            gain.stay += node->couplings[side] * lattice->fields[node->neighbours[side]].stay;
        }
        float pull = OVER_RELAXATION / node->loss;
        own->light = (1 - OVER_RELAXATION) * own->light + pull * gain.light;
        own->stay = (1 - OVER_RELAXATION) * own->stay + pull * gain.stay;
    }
}

/* Effort pays in proportion to about sqrt(light / stay). The powers and scales were tuned by measurement. */
static void grade_nodes(const Lattice *lattice, int32_t *dimness) {
    const float least_light = 0x1p-14f, short_stay = 25, long_stay = 1e5f, direct_weight = 4;
    float brightest = 0;
    for (int32_t number = 0; number < lattice->count; number++)
        brightest = fmaxf(brightest, lattice->fields[number].light);
    for (int32_t number = 0; number < lattice->count; number++) {
        Fields fields = lattice->fields[number];
        float light = fminf(
            fmaxf(fields.light / brightest + direct_weight * lattice->nodes[number].direct, least_light), 1);
        float stay = fminf(fmaxf(fields.stay, 0), long_stay);
        float octaves = 0.375f * log2f(1 + stay / short_stay) - 0.5f * log2f(light);
        dimness[number] = 1 + (int32_t)lroundf(DIMNESS_OCTAVE * octaves);
    }
}

bool add_dimness(const Bricks *bricks, Diffuser medium, Tables *tables, KilnError *error) {
    Grid *grid = bricks->grid;
    Arena scratch = {0};
    Lattice lattice = lay_lattice(bricks, &scratch);
    int32_t *dimness = tables_add(tables, &grid->dimness, lattice.count, sizeof *dimness, error);
    if (dimness) {
        probe_nodes(&lattice, medium);
        couple_nodes(&lattice);
        int32_t sweeps = SWEEPS_PER_NODE * MAX(lattice.size[0], MAX(lattice.size[1], lattice.size[2]));
        for (int32_t sweep = 0; sweep < sweeps; sweep++) relax(&lattice);
        grade_nodes(&lattice, dimness);
        for (int axis = 0; axis < 3; axis++) grid->nodes[axis] = lattice.size[axis];
    }
    arena_free(&scratch);
    return dimness != NULL;
}
