/* The tables of lights. docs/surfaces.md has the equations. */
#ifndef KILN_TRANSPORT_TABLES_LIGHTS_H
#define KILN_TRANSPORT_TABLES_LIGHTS_H

#include "transport/tables/geometry.h"

typedef struct {
    Vec3 direction;
    Floats distance; /* just short of the light; FAR for a distant one */
    Spectrum weight; /* radiance / pdf; 0 if the sample failed */
    Floats pdf;      /* per steradian, the choice of light included; FAR for a light of no size */
} LightSample;

/* A distant light in a given direction. */
typedef struct {
    Spectrum radiance;
    Floats pdf; /* with which a light sample takes that direction */
} SeenLight;

/* Distributions over `count` items, one to a row. A row of `cdf` has count + 1 values from 0 to 1, all
 * multiples of 2^-24, so that their differences are exactly the probabilities that a uniform number gives.
 * `guide` is a guide table with rows of the same length: entry k is the item that is drawn at k / count. */
typedef struct {
    const float *cdf;
    const int32_t *guide;
    int32_t count;
} DiscreteDistribution;

typedef struct {
    Float3 toward;
    StoredSpectrum radiance;
    StoredSpectrum weight; /* radiance / pdf, or for a parallel sun its irradiance over its chance */
    float versine;         /* of the disc's radius */
    float pdf;
} Sun;

typedef struct {
    Transform to_local, to_world; /* linear, of determinant 1 or -1 */
    const StoredSpectrum *texels; /* the top row first */
    StoredSpectrum colour;
    int32_t width, height, octahedral;
    float chance; /* of being the distant light that is sampled; 0 if the map is too even to need it */
    DiscreteDistribution rows, columns;
} EnvironmentMap;

/* The local lights form a balanced tree. Node 1 is the root, node i has the children 2i and 2i + 1, and with
 * n lights, light k is node n + k. */
typedef struct {
    Float3 centre;
    float squared_radius;
    float first_share; /* of its power, that of its first child */
} LightNode;

/* EMITTER_IS_SPHERE marks a round sphere or, with a radius of 0, a point light. Its node has its centre and
 * radius. */
enum { EMITTER_IS_SPHERE = 1, SPHERE_EMITS_OUTWARD = 2, SPHERE_EMITS_INWARD = 4 };

typedef struct {
    StoredSpectrum emission; /* radiance, or a point's intensity */
    int32_t flags;           /* read with the emission */
    int32_t shape;
    float
        area[3]; /* of a flat shape or mesh; of a box, its face across each axis; of a sphere, det to_world */
    DiscreteDistribution triangles; /* of a mesh, unless it is the parallelogram below */
    Float3 corner, sides[2];
} Emitter;

typedef struct {
    /* The lights that next-event estimation samples. A constant environment is not one. */
    int32_t distant_count, local_count;
    Float3 main_direction; /* toward the brightest distant light */

    StoredSpectrum constant_sky;
    const Sun *suns;
    const EnvironmentMap *maps;
    const Sun *sun_behind_windows; /* the brightest small disc, if the scene has windows; else NULL */
    int32_t sun_count, map_count;
    DiscreteDistribution distant; /* the suns, then the maps */

    int32_t omit_point_caustics; /* lights of no size give no light by way of specular surfaces */
    int32_t are_bounded;         /* all the light that a path can meet comes from within `bounds` */
    Bounds bounds;
    int32_t has_spheres;
    const LightNode *nodes;
    const Emitter *emitters;
} Lights;

#endif
