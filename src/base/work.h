/* The units of work. A pass begins with its light items, if it has any: each traces some of one sensor's
 * paths from the lights. Then come the tiles of all sensors, whose items are slices of their samples. How a
 * pass is cut depends only on the job, never on ranks, threads or device. */
#ifndef KILN_BASE_WORK_H
#define KILN_BASE_WORK_H

#include "base/arena.h"
#include "base/splat_sums.h"
#include "base/tally.h"

#include <stdbool.h>

enum {
    TILE_SIDE = 32,
    TILE_PIXELS = TILE_SIDE * TILE_SIDE,
    SLICE_SAMPLES = 1 << 15,    /* in a work item, before the sample allocation changes that */
    LIGHT_ITEM_PATHS = 1 << 14, /* at most */
    NO_TILE = -1
};

typedef struct {
    int64_t paths;  /* from the lights, in one pass; 0 for none */
    double quantum; /* the unit of their sums, as a pixel's value before the image's scale */
} LightPlan;

typedef struct {
    int width, height; /* of the stored (cropped) image */
    TallySet tallies;
    int64_t light_paths; /* in a pass */
    double quantum;      /* of their sums, as a stored pixel's value */
    /* tiling_of sets the rest. */
    int first_tile;
    int64_t first_light_item, light_items, first_splat_sum;
} SensorGrid;

typedef struct {
    const SensorGrid *sensors;
    int sensor_count, tile_count;
    int tile_pixels, tile_values; /* the most that a tile has, and that its work result has */
    int64_t spp_per_pass, slices; /* for each tile and pass */
    int64_t light_items;          /* in a pass */
    int64_t splat_sums;           /* of all sensors with light paths, one after another */
} Tiling;

typedef struct {
    int x, y, width, height;
    int sensor;
} Tile;

typedef struct {
    uint64_t seed;
    int64_t pass;
    int64_t slice; /* or the number of a light item in its pass */
    int32_t tile;  /* NO_TILE for a light item */
} WorkItem;

static inline bool is_light_item(WorkItem item) { return item.tile == NO_TILE; }

/* Where each tally that transport scores lies among a work result's values. */
typedef struct {
    TallySet tallies;
    int32_t start[SCORED_TALLIES], size;
} WorkLayout;

typedef struct {
    bool finished;       /* false if cancelled: the rest then means nothing */
    int32_t count;       /* of the values in use; any after them stand for zeros, and are not written */
    int64_t samples;     /* paths from the sensor */
    int64_t nonfinite;   /* contributions left out for being NaN or infinite */
    int32_t nonfinite_x; /* the pixel of the first of those, in the stored image */
    int32_t nonfinite_y;
    int64_t nonfinite_slice; /* its item's `slice` */
    double seconds;          /* of one thread, or this item's share of the GPU's time */
    /* The tile's tallies, one after another. A bin's value in a pass is the sum of these over the slices and
     * tiles, in order. Bounces are still sums over pixels, by the paths' exact number of bounces. */
    double *values;
    SplatSums *splats; /* a light item adds to these, which it shares with others; it has no values */
} WorkResult;

/* The grids must outlive the tiling. */
Tiling tiling_of(SensorGrid *sensors, size_t count, int64_t spp_per_pass);
Tile tile_of(const Tiling *tiling, int tile);
/* The number of the tile that holds a sensor's pixel. */
int tile_at(const Tiling *tiling, int sensor, int x, int y);
/* The samples for each pixel in the slices before this one. */
int64_t slice_start(const Tiling *tiling, int64_t slice);
int64_t items_in_pass(const Tiling *tiling);
/* The item at a position in a pass, with no seed or pass. */
WorkItem item_at(const Tiling *tiling, int64_t position);

static inline TallySet splat_tallies(const SensorGrid *grid) {
    return grid->light_paths ? grid->tallies & SPLAT_TALLIES : 0;
}
int sensor_of_item(const Tiling *tiling, WorkItem item);
/* The number of the first splat sum of one of a sensor's tallies. For TALLY_KINDS, that after its last. */
int64_t splat_start(const SensorGrid *grid, TallyKind kind);

WorkLayout work_layout(TallySet tallies, int pixels);
/* An empty result with room for so many values. */
WorkResult *work_result_new(Arena *arena, int values);
/* The same, or NULL if there is not enough memory. */
WorkResult *work_result_try(Arena *arena, int values);
/* Adds a later slice of the same tile. */
void work_add(WorkResult *sum, const WorkResult *more);
/* The same for all but the values; also for light items. */
void work_add_counts(WorkResult *sum, const WorkResult *more);

#endif
