#include "base/work.h"

static int least(int a, int b) { return a < b ? a : b; }

/* A power of two, so that each slice is a stratified run of Sobol points. */
static int64_t slice_spp(int width, int height) {
    int64_t tile_pixels = (int64_t)least(width, TILE_SIDE) * least(height, TILE_SIDE), spp = 1;
    while (2 * spp * tile_pixels <= SLICE_SAMPLES) spp *= 2;
    return spp;
}

Tiling tiling_of(int width, int height, int64_t spp_per_pass) {
    int across = (width + TILE_SIDE - 1) / TILE_SIDE, down = (height + TILE_SIDE - 1) / TILE_SIDE;
    int64_t spp = slice_spp(width, height);
    return (Tiling){width, height, across, across * down, spp_per_pass, (spp_per_pass + spp - 1) / spp};
}

Tile tile_of(const Tiling *tiling, int tile) {
    int x = tile % tiling->tiles_across * TILE_SIDE, y = tile / tiling->tiles_across * TILE_SIDE;
    return (Tile){x, y, least(TILE_SIDE, tiling->width - x), least(TILE_SIDE, tiling->height - y)};
}

int64_t slice_start(const Tiling *tiling, int64_t slice) {
    return slice < tiling->slices ? slice * slice_spp(tiling->width, tiling->height) : tiling->spp_per_pass;
}
