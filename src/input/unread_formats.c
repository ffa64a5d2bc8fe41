/* Refuses the formats that have no reader yet. */
#include "input/grid.h"

__attribute__((weak)) const Voxels *read_grid(Arena *arena, const GridRequest *request, Affine *to_world,
                                              KilnError *error) {
    (void)arena, (void)to_world;
    refuse(error, request->place, "grids cannot be read yet");
    return NULL;
}
