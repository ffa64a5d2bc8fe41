/* Traces the importons that seed the manifold walks between a camera and the light paths. */
#ifndef KILN_SCENE_IMPORTON_MAP_H
#define KILN_SCENE_IMPORTON_MAP_H

#include "scene/built_scene.h"

/* Gives a map to each view of these tables that sees enough through mirrors and glass. */
bool build_importon_maps(const Description *description, int threads, BuiltScene *built, KilnError *error);

#endif
