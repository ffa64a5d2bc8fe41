/* --set KEY=VALUE */
#ifndef KILN_INPUT_OVERRIDE_H
#define KILN_INPUT_OVERRIDE_H

#include "input/document.h"

/* A document with VALUE, which is YAML, at the dotted path KEY; or NULL. Nodes along the path are copied, so
 * that other users of a shared node keep the old value. */
const Node *override_apply(const Node *document, const char *assignment, Arena *arena, KilnError *error);

#endif
