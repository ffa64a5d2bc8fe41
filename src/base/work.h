/* The unit of work: one slice of the samples of one tile in one pass. How an image is cut depends only on
 * its size and the samples in a pass, never on ranks, threads or device. */
#ifndef KILN_BASE_WORK_H
#define KILN_BASE_WORK_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TILE_SIDE = 32,
    TILE_PIXELS = TILE_SIDE * TILE_SIDE,
    SLICE_SAMPLES = 1 << 15, /* in a work item, before they are shared out unevenly */
    BOUNCE_ROWS = 1025       /* the last holds 1024 bounces and more */
};

typedef struct {
    int width, height; /* of the stored (cropped) image */
    int tiles_across, tile_count;
    int64_t spp_per_pass, slices; /* for each tile and pass */
} Tiling;

typedef struct {
    int x, y, width, height;
} Tile;

typedef struct {
    uint64_t seed;
    int64_t pass, slice;
    int32_t tile;
} WorkItem;

typedef struct {
    bool finished;       /* false if cancelled: the rest then means nothing */
    int32_t bounce_rows; /* the rows of `bounces` in use; the others are not written */
    int64_t samples;     /* paths from the camera */
    int64_t nonfinite;   /* contributions left out for being NaN or infinite */
    int32_t nonfinite_x; /* the pixel of the first of those, in the stored image */
    int32_t nonfinite_y;
    double seconds; /* of one thread, or this item's share of the GPU's time */
    /* [y * tile width + x]. A pixel's value in a pass is the sum of these over the slices, in order. */
    double pixels[TILE_PIXELS][3];
    /* The sum of `pixels`, split by the paths' exact number of bounces. */
    double bounces[BOUNCE_ROWS][3];
} WorkResult;

Tiling tiling_of(int width, int height, int64_t spp_per_pass);
Tile tile_of(const Tiling *tiling, int tile);
/* The samples for each pixel in the slices before this one. */
int64_t slice_start(const Tiling *tiling, int64_t slice);

#endif
