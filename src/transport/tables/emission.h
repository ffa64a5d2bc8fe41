/* Where light paths start. docs/light-paths.md has the equations. */
#ifndef KILN_TRANSPORT_TABLES_EMISSION_H
#define KILN_TRANSPORT_TABLES_EMISSION_H

#include "transport/tables/lights.h"

/* Of all local lights, or all distant ones. Light is summed over the channels. */
typedef struct {
    float share; /* of the light paths */
    /* A ray of radiance L is emitted with about the pdf L x density, per area and projected solid angle. */
    float density;
    float per_strength; /* one over the intensity of the local lights, or the irradiance of the distant */
} EmissionKind;

enum { GATHER_MAP_SIDE = 64 };
enum { BATCH_PHOTONS = 512 }; /* that are gathered together */

/* Where one camera sends its gather rays (light_paths/gathering.h). The cells cover the image and the margin
 * that the filter reaches. They are the likelier the more is seen there through mirrors and glass, and none
 * has no chance. */
typedef struct {
    DiscreteDistribution cells;
    float corner[2], cell[2]; /* in pixels */
    int32_t rays;             /* for each batch of photons */
    float angle;              /* the gather radius, over a photon's distance from the lens */
} GatherMap;

typedef struct {
    EmissionKind local, distant;
    DiscreteDistribution emitters; /* by their power */
    /* A distant light shines from a disc of this radius, which lies `reach` away from the centre. */
    Float3 centre;
    float radius, reach;
    const int32_t *around; /* the closed shapes that may hold the start of a light path */
    int32_t around_count;
    const GatherMap *gather_maps; /* one for each view */
    int32_t most_bounces;         /* longer paths are left to the camera */
} Emission;

#endif
