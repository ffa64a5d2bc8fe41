/* Where light paths start. docs/light-paths.md has the equations. */
#ifndef KILN_TRANSPORT_TABLES_EMISSION_H
#define KILN_TRANSPORT_TABLES_EMISSION_H

#include "transport/tables/lights.h"
#include "transport/tables/photons.h"

/* Of all local lights, or all distant ones. Light is summed over the channels. */
typedef struct {
    float share; /* of the light paths */
    /* A ray of radiance L is emitted with about the pdf L x density, per area and projected solid angle. */
    float density;
    float per_strength; /* one over the intensity of the local lights, or the irradiance of the distant */
} EmissionKind;

typedef struct {
    EmissionKind local, distant;
    DiscreteDistribution emitters; /* by their power */
    /* A distant light shines from a disc of this radius, which lies `reach` away from the centre. */
    Float3 centre;
    float radius, reach;
    const int32_t *around; /* the closed shapes that may hold the start of a light path */
    int32_t around_count;
    const PhotonMap *importon_maps; /* where the rays of each camera land after a specular chain */
    int32_t most_bounces;           /* longer paths are left to the camera */
} Emission;

#endif
