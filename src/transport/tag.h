/* A ray's tag says where its light goes, and with what weight:
 *   bits  0-9   the pixel in the tile
 *   bits 10-13  splits: the ray stands for 2^-splits of its sample, on top of its throughput
 *   bits 14-16  the splits that it still owes at its first collision (variance/first_collision_splitting.h)
 *   bits 17-23  the importance map's log weight for which its splits are right
 *   bits 24-31  the number of that map; 0 until it has met one
 * Splits are kept out of the throughput, so that Russian roulette treats a split path as it does a whole one.
 */
#ifndef KILN_TRANSPORT_TAG_H
#define KILN_TRANSPORT_TAG_H

#include "base/lanes.h"
#include "base/work.h"

#include <assert.h>

enum { TAG_SPLITS_SHIFT = 10, TAG_OWED_SHIFT = 14, TAG_WEIGHT_SHIFT = 17, TAG_MAP_SHIFT = 24 };
enum { MOST_SPLITS = 15, MOST_OWED = 7, MOST_LOG_WEIGHT = 127 };
enum { ONE_SPLIT = 1 << TAG_SPLITS_SHIFT, ONE_OWED = 1 << TAG_OWED_SHIFT };
static_assert(TILE_PIXELS <= 1 << TAG_SPLITS_SHIFT, "a tag holds a tile's pixels");

KILN_FN Ints tag_pixel(Ints tag) { return tag & (ONE_SPLIT - 1); }
KILN_FN Ints tag_splits(Ints tag) { return tag >> TAG_SPLITS_SHIFT & MOST_SPLITS; }
KILN_FN Ints tag_owed(Ints tag) { return tag >> TAG_OWED_SHIFT & MOST_OWED; }
KILN_FN Ints tag_log_weight(Ints tag) { return tag >> TAG_WEIGHT_SHIFT & MOST_LOG_WEIGHT; }
KILN_FN Ints tag_map(Ints tag) { return (Ints)((Bits)tag >> TAG_MAP_SHIFT); }
KILN_FN Floats tag_share(Ints tag) { return floats_of_bits((Bits)(127 - tag_splits(tag)) << 23); }

/* With no splits owed. */
KILN_FN Ints tag_of(Ints pixel, Ints splits, Ints log_weight, Ints map) {
    return pixel | splits << TAG_SPLITS_SHIFT | log_weight << TAG_WEIGHT_SHIFT |
           (Ints)((Bits)map << TAG_MAP_SHIFT);
}

#endif
