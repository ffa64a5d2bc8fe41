/* A photon map of the caustics. It only proposes seeds for manifold sampling, so it cannot bias the image. */
#ifndef KILN_TRANSPORT_TABLES_PHOTONS_H
#define KILN_TRANSPORT_TABLES_PHOTONS_H

#include "transport/tables/geometry.h"

typedef struct {
    Float3 position;   /* where it landed */
    Float3 vertex;     /* the last of its specular chain */
    int32_t off_glass; /* that vertex is a reflection by glass */
} Photon;

typedef struct {
    int32_t axis;
    float at;
} PhotonSplit;

typedef struct {
    Float3 centre;
    float radius;    /* of its photons */
    float rate;      /* the share of them that window sampling does not serve */
    float off_glass; /* the share of them that glass has reflected last */
} PhotonLeaf;

enum { PHOTON_LEAF_SHIFT = 4 };

typedef struct {
    /* A complete k-d tree. Node 1 is the root, and node i has the children 2i and 2i + 1. The photons of a
     * node are side by side. */
    const PhotonSplit *splits;
    const Photon
        *photons; /* 2^(levels + PHOTON_LEAF_SHIFT), and one more can be read; NULL if there are too few */
    const PhotonLeaf *leaves;
    int32_t levels;
    int32_t is_complete;        /* no specular shape is too large to aim photons at */
    const Bounds *shape_bounds; /* of the specular shapes; one more can be read */
    int32_t shape_count;
    float typical_spread; /* of the photons' chains, so about how many one receiver has; 0 if not known */
} PhotonMap;

#endif
