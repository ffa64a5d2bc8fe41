#include "base/module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The file that this code was loaded from: the program, or libkiln. */
static bool find_self(char path[PATH_MAX]) {
    static const char inside = 0;
    Dl_info symbol;
    struct link_map *object;
    return dladdr1(&inside, &symbol, (void **)&object, RTLD_DL_LINKMAP) &&
           realpath(*object->l_name ? object->l_name : "/proc/self/exe", path);
}

/* Modules are in lib/kiln: below the program in a build tree, and otherwise beside bin/ or below lib/. */
static bool find_module(const char *module, char path[PATH_MAX]) {
    char self[PATH_MAX];
    if (!find_self(self)) return false;
    const char *folder = dirname(self);
    snprintf(path, PATH_MAX, "%s/lib/kiln/%s.so", folder, module);
    if (access(path, F_OK) == 0) return true;
    snprintf(path, PATH_MAX, "%s/../lib/kiln/%s.so", folder, module);
    return access(path, F_OK) == 0;
}

bool module_exists(const char *module) {
    char path[PATH_MAX];
    return find_module(module, path);
}

const void *module_symbol(const char *module, const char *symbol, const char *library, Place place,
                          KilnError *error) {
    char path[PATH_MAX];
    if (!find_module(module, path)) {
        refuse(error, place, "this needs %s, which kiln was built without; install it and build kiln again",
               library);
        return NULL;
    }
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *address = handle ? dlsym(handle, symbol) : NULL;
    if (!address) refuse(error, place, "this needs %s, which cannot be loaded: %s", library, dlerror());
    return address;
}
