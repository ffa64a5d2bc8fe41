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

/* Two steps of that, which scene/importon_map.c shares. Of the photons, the first 2^n are kept. */
bool list_specular_shapes(Tables *tables, const Scene *scene, PhotonMap *map, KilnError *error);
bool store_photons(const Photon *landed, int32_t count, int threads, Tables *tables, const Scene *scene,
                   PhotonMap *map, KilnError *error);

#endif
