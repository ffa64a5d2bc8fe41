#include "base/work.h"

#include <string.h>

static int least(int a, int b) { return a < b ? a : b; }
static int greatest(int a, int b) { return a > b ? a : b; }
static int tiles_along(int pixels) { return (pixels + TILE_SIDE - 1) / TILE_SIDE; }

/* A power of two, so that each slice is a stratified run of Sobol points. */
static int64_t slice_spp(const Tiling *tiling) {
    int64_t spp = 1;
    while (2 * spp * tiling->tile_pixels <= SLICE_SAMPLES) spp *= 2;
    return spp;
}

Tiling tiling_of(SensorGrid *sensors, size_t count, int64_t spp_per_pass) {
    Tiling tiling = {sensors, (int)count, .tile_pixels = 1, .spp_per_pass = spp_per_pass};
    /* A light item is no larger than a tile's, or a short pass would have too few to share among the threads.
     */
    int64_t item_paths =
        spp_per_pass < LIGHT_ITEM_PATHS / TILE_PIXELS ? spp_per_pass * TILE_PIXELS : LIGHT_ITEM_PATHS;
    for (SensorGrid *grid = sensors; grid < sensors + count; grid++) {
        int pixels = least(grid->width, TILE_SIDE) * least(grid->height, TILE_SIDE);
        grid->first_tile = tiling.tile_count;
        grid->first_light_item = tiling.light_items;
        grid->first_splat_sum = tiling.splat_sums;
        grid->light_items = (grid->light_paths + item_paths - 1) / item_paths;
        tiling.light_items += grid->light_items;
        tiling.splat_sums = splat_start(grid, TALLY_KINDS);
        tiling.tile_count += tiles_along(grid->width) * tiles_along(grid->height);
        tiling.tile_pixels = greatest(tiling.tile_pixels, pixels);
        tiling.tile_values = greatest(tiling.tile_values, work_layout(grid->tallies, pixels).size);
    }
    tiling.slices = (spp_per_pass - 1) / slice_spp(&tiling) + 1;
    return tiling;
}

int sensor_of_item(const Tiling *tiling, WorkItem item) {
    int sensor = 0;
    for (int end = tiling->sensor_count; end - sensor > 1;) {
        int middle = (sensor + end) / 2;
        const SensorGrid *grid = &tiling->sensors[middle];
        bool reached =
            is_light_item(item) ? grid->first_light_item <= item.slice : grid->first_tile <= item.tile;
        *(reached ? &sensor : &end) = middle;
    }
    return sensor;
}

Tile tile_of(const Tiling *tiling, int tile) {
    int sensor = sensor_of_item(tiling, (WorkItem){.tile = tile});
    const SensorGrid *grid = &tiling->sensors[sensor];
    int own = tile - grid->first_tile, across = tiles_along(grid->width);
    int x = own % across * TILE_SIDE, y = own / across * TILE_SIDE;
    return (Tile){x, y, least(TILE_SIDE, grid->width - x), least(TILE_SIDE, grid->height - y), sensor};
}

int tile_at(const Tiling *tiling, int sensor, int x, int y) {
    const SensorGrid *grid = &tiling->sensors[sensor];
    return grid->first_tile + y / TILE_SIDE * tiles_along(grid->width) + x / TILE_SIDE;
}

int64_t slice_start(const Tiling *tiling, int64_t slice) {
    return slice < tiling->slices ? slice * slice_spp(tiling) : tiling->spp_per_pass;
}

int64_t items_in_pass(const Tiling *tiling) {
    return tiling->light_items + tiling->slices * tiling->tile_count;
}

WorkItem item_at(const Tiling *tiling, int64_t position) {
    if (position < tiling->light_items) return (WorkItem){.slice = position, .tile = NO_TILE};
    position -= tiling->light_items;
    return (WorkItem){.slice = position % tiling->slices, .tile = (int32_t)(position / tiling->slices)};
}

int64_t splat_start(const SensorGrid *grid, TallyKind kind) {
    size_t pixels = (size_t)grid->width * (size_t)grid->height;
    int64_t start = grid->first_splat_sum;
    FOR_EACH_TALLY (earlier, splat_tallies(grid) & ((1u << kind) - 1))
        start += (int64_t)tally_bins(earlier, pixels, 0) * tally_width(earlier);
    return start;
}

WorkLayout work_layout(TallySet tallies, int pixels) {
    WorkLayout layout = {.tallies = tallies & ((1u << SCORED_TALLIES) - 1)};
    for (TallyKind kind = 0; kind < SCORED_TALLIES; kind++) {
        layout.start[kind] = layout.size;
        if (tallies >> kind & 1)
            layout.size += (int32_t)tally_bins(kind, (size_t)pixels, 0) * tally_width(kind);
    }
    return layout;
}

static size_t result_bytes(int values) { return sizeof(WorkResult) + (size_t)values * sizeof(double); }

static WorkResult *link_values(WorkResult *result) {
    if (result) result->values = (double *)(result + 1);
    return result;
}

WorkResult *work_result_new(Arena *arena, int values) {
    return link_values(arena_take(arena, 1, result_bytes(values)));
}

WorkResult *work_result_try(Arena *arena, int values) {
    return link_values(arena_try(arena, 1, result_bytes(values)));
}

void work_add(WorkResult *sum, const WorkResult *more) {
    if (more->count > sum->count) {
        memset(sum->values + sum->count, 0, (size_t)(more->count - sum->count) * sizeof(double));
        sum->count = more->count;
    }
    tally_add(sum->values, more->values, (size_t)more->count);
    work_add_counts(sum, more);
}

void work_add_counts(WorkResult *sum, const WorkResult *more) {
    if (!sum->nonfinite) {
        sum->nonfinite_x = more->nonfinite_x;
        sum->nonfinite_y = more->nonfinite_y;
        sum->nonfinite_slice = more->nonfinite_slice;
    }
    sum->nonfinite += more->nonfinite;
    sum->samples += more->samples;
    sum->seconds += more->seconds;
}
