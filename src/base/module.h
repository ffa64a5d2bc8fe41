/* Optional libraries are reached through modules (src/modules/), which are loaded on first use and stay. */
#ifndef KILN_BASE_MODULE_H
#define KILN_BASE_MODULE_H

#include "base/error.h"

/* The address of `symbol`, usually a table of functions, in lib/kiln/`module`.so. If kiln was built without
 * it, what is written at `place` is refused for want of `library`. Any thread may call this, at any time. */
const void *module_symbol(const char *module, const char *symbol, const char *library, Place place,
                          KilnError *error);
/* Whether kiln was built with the module. */
bool module_exists(const char *module);

#endif
