#include "base/techniques.h"

const char *technique_name(int index) {
    static const char *const names[TECHNIQUE_COUNT] = {
        "stratification",    "sun_subpaths",      "light_depth_cache",
        "shadow_roulette",   "splitting",         "equiangular",
        "window_sampling",   "sample_allocation", "first_collision_splitting",
        "manifold_sampling", "direct_beam",       "light_paths",
        "forced_collisions", "photon_gathering",  "path_guiding"};
    return names[index];
}

const char *technique_names(Techniques set, Arena *arena) {
    const char *list = "";
    for (int i = 0; i < TECHNIQUE_COUNT; i++)
        if (set >> i & 1) list = arena_print(arena, "%s%s%s", list, *list ? ", " : "", technique_name(i));
    return list;
}
