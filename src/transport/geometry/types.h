#ifndef KILN_TRANSPORT_GEOMETRY_TYPES_H
#define KILN_TRANSPORT_GEOMETRY_TYPES_H

#include "base/vec3.h"

typedef struct {
    Ints shape; /* -1: none */
    Ints primitive;
    Floats u, v;
} Hit;

enum { MAX_REGIONS = 8 };

/* The closed shapes that hold a ray. Only the first Geometry.region_depth are in use, or even kept. */
typedef struct {
    Ints inside[MAX_REGIONS];
} Regions;

typedef struct {
    int32_t shape_count;
    int32_t region_depth;
    int32_t has_bare_boundaries; /* some shape has `material: none` */
} Geometry;

#endif
