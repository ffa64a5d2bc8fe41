#ifndef KILN_TRANSPORT_LIGHTS_TYPES_H
#define KILN_TRANSPORT_LIGHTS_TYPES_H

#include "base/vec3.h"

typedef struct {
    Vec3 direction;
    Floats distance; /* just short of the light; FAR for a distant one */
    Rgb weight;      /* radiance / pdf; 0 if the sample failed */
    Floats pdf;      /* per steradian, the choice of light included; FAR for a light of no size */
} LightSample;

typedef struct {
    /* The lights that connections are made to. A constant environment is not one: paths find it best. */
    int32_t distant_count, local_count;
    Float3 main_direction; /* toward the brightest distant light */
} Lights;

#endif
