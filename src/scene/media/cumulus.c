/* A cumulus grows as a cauliflower does: a few towers of large puffs, each of which buds smaller puffs, and
 * so on. Noise frays their union, and the level where rising air condenses cuts it flat. Lengths are in
 * voxels. */
#include "scene/media/cumulus.h"

#include <sys/param.h>

enum { WIDTH = 256, HEIGHT = 160, DEPTH = 192, BASE = 8, MARGIN = 5, TOWERS = 15, OCTAVES = 3 };
static const double GOLDEN_ANGLE = 2.399963229728653;
static const float FRAYING = 2.5f; /* the most that noise moves the surface */

static const struct {
    double smallest, largest; /* radii */
    double cover;             /* the share of the older puffs' surface that it takes, overlaps aside */
} GENERATIONS[] = {{9, 16, 0.55}, {4.5, 8.5, 0.5}, {2.2, 4.2, 0.45}};
enum { GENERATION_COUNT = sizeof GENERATIONS / sizeof *GENERATIONS };

typedef struct {
    Triple centre;
    double radius;
} Puff;

typedef struct {
    uint64_t random;
    Arena scratch;
    Puff *puffs;
    size_t count;
} Cloud;

/* SplitMix64's output function (Steele, Lea and Flood, 2014). */
static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static double draw(Cloud *cloud, double low, double high) {
    return low + (high - low) * 0x1p-53 * (double)(scramble(cloud->random += 0x9e3779b97f4a7c15) >> 11);
}

static bool fits(Puff puff) {
    double reach = puff.radius + MARGIN;
    return fabs(puff.centre.x - WIDTH / 2.0) + reach < WIDTH / 2.0 &&
           fabs(puff.centre.z - DEPTH / 2.0) + reach < DEPTH / 2.0 && puff.centre.y + reach < HEIGHT &&
           puff.centre.y + puff.radius > BASE;
}

static void add_puff(Cloud *cloud, Puff puff) {
    if (!fits(puff)) return;
    cloud->puffs = arena_grow(&cloud->scratch, cloud->puffs, cloud->count, sizeof puff);
    cloud->puffs[cloud->count++] = puff;
}

/* The towers stand on a sunflower spiral, the tallest near the middle. */
static void raise_towers(Cloud *cloud) {
    double angle = draw(cloud, 0, 2 * M_PI);
    for (int tower = 0; tower < TOWERS; tower++, angle += GOLDEN_ANGLE) {
        double out = sqrt((tower + 0.3) / TOWERS), radius = (28 - 13 * out) * draw(cloud, 0.85, 1.1);
        double top = (HEIGHT - 30) * (1 - 0.75 * out * out) * (tower ? draw(cloud, 0.7, 1) : 1);
        Puff puff = {triple(WIDTH * (0.5 + 0.39 * out * cos(angle)), BASE + 0.25 * radius,
                            DEPTH * (0.5 + 0.30 * out * sin(angle))),
                     radius};
        do {
            add_puff(cloud, puff);
            puff.centre.x += puff.radius * draw(cloud, -0.4, 0.4);
            puff.centre.y += puff.radius * 0.8;
            puff.centre.z += puff.radius * draw(cloud, -0.4, 0.4);
            puff.radius = radius * draw(cloud, 0.7, 1.0);
        } while (puff.centre.y + puff.radius < top);
    }
}

static bool is_buried(const Cloud *cloud, size_t large_puffs, Puff puff) {
    for (size_t i = 0; i < large_puffs; i++) {
        Triple gap = triple_sub(puff.centre, cloud->puffs[i].centre);
        double room = cloud->puffs[i].radius - puff.radius;
        if (room > 0 && triple_dot(gap, gap) < room * room) return true;
    }
    return false;
}

/* The buds lie on a jittered spiral from the top down, and leave the underside bare. */
static void bud(Cloud *cloud, Puff parent, int generation, size_t large_puffs) {
    double smallest = GENERATIONS[generation].smallest, largest = GENERATIONS[generation].largest;
    double buds = 3 * GENERATIONS[generation].cover * pow(2 * parent.radius / (smallest + largest), 2);
    double around = draw(cloud, 0, 2 * M_PI);
    for (int i = 0; i < (int)buds; i++, around += GOLDEN_ANGLE + draw(cloud, -0.3, 0.3)) {
        double up = 1 - 1.6 * (i + draw(cloud, 0, 1)) / buds, level = sqrt(1 - up * up);
        double radius = draw(cloud, smallest, largest), out = parent.radius - radius * draw(cloud, 0, 0.5);
        Triple direction = triple(level * cos(around), up, level * sin(around));
        Puff puff = {triple_add(parent.centre, triple_scale(direction, out)), radius};
        if (!is_buried(cloud, large_puffs, puff)) add_puff(cloud, puff);
    }
}

static void grow_buds(Cloud *cloud) {
    size_t large_puffs = cloud->count;
    for (int generation = 0; generation < GENERATION_COUNT; generation++) {
        for (size_t i = 0, older = cloud->count; i < older; i++)
            bud(cloud, cloud->puffs[i], generation, large_puffs);
        if (generation == 0) large_puffs = cloud->count;
    }
}

/* `field` is a slab of BLOCK_WIDTH slices from `first`. It holds FRAYING plus the depth below the surface. */
static void stamp(Puff puff, int first, float *field) {
    float x0 = (float)puff.centre.x, y0 = (float)puff.centre.y, z0 = (float)puff.centre.z;
    float reach = (float)puff.radius + FRAYING;
    for (int z = MAX(first, (int)(z0 - reach) + 1); z < MIN(first + BLOCK_WIDTH, z0 + reach); z++)
        for (int y = MAX(1, (int)(y0 - reach) + 1); (float)y < y0 + reach; y++) {
            float off_axis = ((float)y - y0) * ((float)y - y0) + ((float)z - z0) * ((float)z - z0);
            if (off_axis >= reach * reach) continue;
            float half = sqrtf(reach * reach - off_axis),
                  *row = field + ((size_t)(z - first) * HEIGHT + y) * WIDTH;
            int end = (int)(x0 + half) + 1;
#pragma omp simd
            for (int x = (int)(x0 - half); x < end; x++) {
                float depth = reach - sqrtf(((float)x - x0) * ((float)x - x0) + off_axis);
                row[x] = depth > row[x] ? depth : row[x];
            }
        }
}

static float mix(float a, float b, float t) { return a + (b - a) * t; }
static float ease(float t) { return t <= 0 ? 0 : t >= 1 ? 1 : t * t * (3 - 2 * t); }

/* From -1 to 1, for coordinates above zero. The bytes of two hashes serve as the values at a cell's corners.
 */
static float value_noise(uint64_t seed, float x, float y, float z) {
    uint64_t i = (uint32_t)x, j = (uint32_t)y, k = (uint32_t)z;
    float s = ease(x - (float)(int)i), t = ease(y - (float)(int)j), u = ease(z - (float)(int)k), lines[4];
    for (int line = 0; line < 4; line++) {
        uint64_t name = seed + (i << 40) + ((j + line % 2) << 20) + k + line / 2;
        lines[line] =
            mix((float)(int)(scramble(name) >> 56), (float)(int)(scramble(name + (1ULL << 40)) >> 56), s);
    }
    return mix(mix(lines[0], lines[1], t), mix(lines[2], lines[3], t), u) / 127.5f - 1;
}

static float fractal_noise(uint64_t seed, float x, float y, float z) {
    static const float frequencies[OCTAVES] = {0.09f, 0.21f, 0.47f}, weights[OCTAVES] = {0.42f, 0.33f, 0.25f};
    float sum = 0;
    for (int i = 0; i < OCTAVES; i++)
        sum +=
            weights[i] * value_noise(seed << i, x * frequencies[i], y * frequencies[i], z * frequencies[i]);
    return sum;
}

/* Tops are crisp and dense. Toward the base there is less water, and the edge is soft and ragged. */
static float density_at(uint64_t seed, float depth, float x, float y, float z) {
    float aloft = ease((y - BASE) / 45), softness = mix(4, 1, aloft), water = mix(0.55f, 1, aloft);
    depth = MIN(depth, 2 * (y - BASE));
    if (depth <= -FRAYING) return 0;
    if (depth >= softness + FRAYING) return water;
    return water * ease((depth + FRAYING * fractal_noise(seed, x, y, z)) / softness);
}

static void bake_slab(const Cloud *cloud, int first, float *field) {
    for (size_t i = 0; i < cloud->count; i++) stamp(cloud->puffs[i], first, field);
    for (int z = first; z < first + BLOCK_WIDTH; z++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++, field++)
                if (*field > 0)
                    *field = density_at(cloud->random, *field - FRAYING, (float)x, (float)y, (float)z);
}

const Voxels *bake_cumulus(uint64_t seed, int threads, Arena *arena, KilnError *error) {
    Cloud cloud = {.random = scramble(seed)};
    raise_towers(&cloud);
    grow_buds(&cloud);
    float *field = arena_take(&cloud.scratch, (size_t)WIDTH * HEIGHT * DEPTH, sizeof *field);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int z = 0; z < DEPTH; z += BLOCK_WIDTH) bake_slab(&cloud, z, field + (size_t)z * HEIGHT * WIDTH);
    const Voxels *voxels = voxels_from_dense(arena, field, (int32_t[]){WIDTH, HEIGHT, DEPTH}, EDGE_FADES,
                                             (Place){"cumulus", 0}, error);
    arena_free(&cloud.scratch);
    return voxels;
}
