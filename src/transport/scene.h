/* Everything that transport reads, apart from the View of each sensor. Positions are relative to the tables'
 * origin. */
#ifndef KILN_TRANSPORT_SCENE_H
#define KILN_TRANSPORT_SCENE_H

#include "base/techniques.h"
#include "transport/tables/emission.h"
#include "transport/tables/geometry.h"
#include "transport/tables/guiding.h"
#include "transport/tables/lights.h"
#include "transport/tables/materials.h"
#include "transport/tables/media.h"
#include "transport/tables/photons.h"

typedef struct {
    Geometry geometry;
    Materials materials;
    Lights lights;
    Media media;
    PhotonMap photon_map; /* with manifold sampling */
    Emission emission;    /* with light paths */
    GuidingMap guiding;   /* the device adds it, after training */
    int32_t max_bounces;
    int32_t one_sun;        /* the only distant light to sample is a small sun */
    int32_t is_plain;       /* paths are traced by plain.h, and not by wavefront/ */
    Techniques techniques;  /* those that the job allows and the scene has a use for */
    float dense_extinction; /* from this on, a surface's ray offset matters to an interior */
} Scene;

#endif
