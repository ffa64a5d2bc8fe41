/* Refuses the formats that have no reader yet. */
#include "input/document.h"
#include "input/grid.h"

__attribute__((weak)) const Node *pbrt_read(const char *path, Arena *arena, KilnError *error) {
    (void)arena;
    refuse(error, (Place){path, 0}, "pbrt scenes cannot be read yet");
    return NULL;
}

__attribute__((weak)) const Voxels *read_grid(Arena *arena, const GridRequest *request, Affine *to_world,
                                              KilnError *error) {
    (void)arena, (void)to_world;
    refuse(error, request->place, "grids cannot be read yet");
    return NULL;
}
