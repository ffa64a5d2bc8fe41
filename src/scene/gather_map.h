/* Surveys what each camera sees through mirrors and glass, to seed the manifold walks that join it to light
 * paths. */
#ifndef KILN_SCENE_GATHER_MAP_H
#define KILN_SCENE_GATHER_MAP_H

#include "scene/built_scene.h"

/* Gives a map to each view of these tables that sees anything that way. */
bool build_gather_maps(const Description *description, int threads, BuiltScene *built, KilnError *error);

#endif
