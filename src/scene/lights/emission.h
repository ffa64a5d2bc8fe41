/* Builds the table that light paths start from. */
#ifndef KILN_SCENE_LIGHTS_EMISSION_H
#define KILN_SCENE_LIGHTS_EMISSION_H

#include "scene/description.h"
#include "scene/tables.h"
#include "transport/scene.h"

/* Whether light paths can be traced in a scene with these other techniques. The pilot run decides if they
 * are. */
bool can_emit(const Scene *scene, Techniques techniques);
bool build_emission(const Description *description, Tables *tables, Scene *scene, KilnError *error);

#endif
