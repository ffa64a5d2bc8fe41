/* Scenes in pbrt-v4's format. docs/pbrt.md says what is read. */
#ifndef KILN_INPUT_PBRT_READ_H
#define KILN_INPUT_PBRT_READ_H

#include "input/document.h"

/* The document of the job that renders this scene, or NULL with all that kiln cannot follow in `error`. */
const Node *pbrt_read(const char *path, Arena *arena, KilnError *error);

#endif
