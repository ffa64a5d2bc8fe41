#ifndef KILN_TRANSPORT_MATERIALS_TYPES_H
#define KILN_TRANSPORT_MATERIALS_TYPES_H

#include "base/vec3.h"

typedef struct {
    int32_t count;
} Materials;

#endif
