#ifndef KILN_INPUT_INPUTS_H
#define KILN_INPUT_INPUTS_H

#include "scene/description.h"

/* Lists a file among those that the job reads. */
void add_input(Description *job, const char *name, const char *path, uint64_t hash);

#endif
