/* Scenes in pbrt-v4's format. docs/pbrt.md says what is read. */
#ifndef KILN_INPUT_PBRT_READ_H
#define KILN_INPUT_PBRT_READ_H

#include "input/document.h"
#include "scene/description.h"

/* The document for the scene at `job->path`, or NULL with all that kiln cannot follow in `error`. The scene's
 * files are added to the job's inputs. */
const Node *pbrt_read(Description *job, KilnError *error);

#endif
