#ifndef KILN_SCENE_GEOMETRY_BUILD_H
#define KILN_SCENE_GEOMETRY_BUILD_H

#include "scene/build.h"

/* Fills in scene->geometry, after scene->materials. Call free_geometry after a failure too. */
/* Each shape's bounds in its own space. NULL after a failure. */
const Bounds *find_standard_bounds(const Description *description, Arena *arena, KilnError *error);

bool build_geometry(const Description *description, BuildOptions options, Tables *tables, Scene *scene,
                    KilnError *error);
/* Frees what is not in the tables. */
void free_geometry(Scene *scene);

#endif
