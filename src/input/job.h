/* Reads a job, and every file that it names, into a Description. */
#ifndef KILN_INPUT_JOB_H
#define KILN_INPUT_JOB_H

#include "scene/description.h"

/* `path` is a pbrt-v4 scene if it ends in .pbrt, and YAML otherwise. Each override is "KEY=VALUE", as in
 * "volumes.0.phase.g=0.5"; later ones win. "sampling.spp=N" comes after all others, and sets as many passes
 * as give each pixel at least N samples. Call job_free after a failure too. */
bool job_load(const char *path, const char *const *overrides, size_t override_count, Description *job,
              KilnError *error);
/* The same for YAML in memory. `name` stands for its path, in messages and for finding other files. */
bool job_load_text(const char *name, const char *text, size_t size, const char *const *overrides,
                   size_t override_count, Description *job, KilnError *error);
void job_free(Description *job);

#endif
