/* The guiding map: k-d trees over the scene's surfaces and media, whose cells say how much light a path finds
 * from there, and in which directions. allocation/guiding_map.c learns it, and transport/path_guiding.h uses
 * it.
 */
#ifndef KILN_TRANSPORT_TABLES_GUIDING_H
#define KILN_TRANSPORT_TABLES_GUIDING_H

#include "base/lane_math.h"
#include "base/vec3.h"

/* Surfaces that face different ways have different trees, so that the two sides of a wall share no cell.
 * Media have the last. */
enum { GUIDING_MEDIA = 6, GUIDING_SIDES, GUIDING_LOBES = 4, GUIDING_LEAF = 3 };

typedef struct {
    int32_t axis; /* or GUIDING_LEAF */
    float split;
    int32_t
        next; /* the node for positions below the split, before that for the others; of a leaf, its cell */
    int32_t unused;
} GuidingNode;

/* At the position x, a lobe's axis is along `toward` - `parallax` x, so that it points at one spot from all
 * over the cell. Its density is that of lobe_density. */
typedef struct {
    Float3 toward;
    float parallax;
    float width; /* about the versine that holds half of it */
    float weight;
    float unused[2];
} GuidingLobe;

typedef struct {
    float threshold;       /* of Russian roulette, in place of ROULETTE_THRESHOLD */
    float light_threshold; /* shadow rays face Russian roulette if the path's throughput is below this */
    float guided_rate;     /* guided paths for each unit of throughput, up to one; 0 without lobes */
    float unused;
    GuidingLobe lobes[GUIDING_LOBES];
} GuidingCell;

typedef struct {
    const GuidingNode *nodes; /* the first GUIDING_SIDES are roots; NULL for no map */
    const GuidingCell *cells;
    int32_t node_count, cell_count;
} GuidingMap;

/* The tree for a surface's normal, which is turned toward the path. */
KILN_FN Ints guiding_side(Vec3 normal) {
    Floats x = absolute(normal.x), y = absolute(normal.y), z = absolute(normal.z);
    Mask along_x = (x >= y) & (x >= z), along_y = y >= z;
    Floats most = pick(along_x, normal.x, pick(along_y, normal.y, normal.z));
    return pick_int(along_x, splat_int(0), pick_int(along_y, splat_int(2), splat_int(4))) +
           ((most < 0.0f) & 1);
}

KILN_FN Ints guiding_cell(const GuidingMap *map, Vec3 position, Ints side, Mask active) {
    Ints node = side;
    while (any(active)) {
        Words words = GATHER_WORDS(map->nodes, axis, node, active);
        Ints axis = int_word(words, 0);
        Floats at = pick(axis == 0, position.x, pick(axis == 1, position.y, position.z));
        Mask inner = active & (axis != (int32_t)GUIDING_LEAF);
        node = pick_int(active, int_word(words, 2) + (inner & (at >= words.word[1]) & 1), node);
        active = inner;
    }
    return node;
}

/* Per steradian. Near its axis this is Student's t with two degrees of freedom, whose tail forgives a poor
 * fit. */
KILN_FN Floats lobe_density(Floats width, Floats versine) {
    return width * (2.0f + width) / (4 * PI * square(versine + width));
}

/* The versine of a direction with that density. */
KILN_FN Floats lobe_sample(Floats width, Floats u) { return 2.0f * u * width / (width + 2.0f * (1.0f - u)); }

#endif
