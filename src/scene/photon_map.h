/* Traces photons through the specular shapes, and sorts them into the map that manifold sampling draws its
 * seeds from. */
#ifndef KILN_SCENE_PHOTON_MAP_H
#define KILN_SCENE_PHOTON_MAP_H

#include "scene/description.h"
#include "scene/tables.h"
#include "transport/scene.h"

/* The number of photons follows from the samples in one pass. The rest of the scene must be built. */
bool build_photon_map(const Description *description, int threads, Tables *tables, Scene *scene,
                      KilnError *error);

#endif
