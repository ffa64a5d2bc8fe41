#ifndef KILN_SCENE_MATERIALS_TEXTURES_H
#define KILN_SCENE_MATERIALS_TEXTURES_H

#include "scene/description.h"
#include "scene/tables.h"
#include "transport/materials/types.h"

/* Makes materials->textures, and sets each item's texture. */
bool build_textures(const Description *description, Tables *tables, Materials *materials, Material *items,
                    KilnError *error);

#endif
