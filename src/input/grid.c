#include "input/grid.h"

#include "base/module.h"
#include "input/hdf5_grid.h"
#include "input/vdb_module.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static bool read_magic(const GridRequest *request, char magic[4], KilnError *error) {
    FILE *file = fopen(request->path, "rb");
    bool readable = file && (fread(magic, 1, 4, file) == 4 || !ferror(file));
    if (!readable) refuse(error, request->place, "cannot read %s: %s", request->path, strerror(errno));
    if (file) fclose(file);
    return readable;
}

static bool read_vdb(Arena *arena, const GridRequest *request, Place in_file, Voxels *voxels,
                     Affine *to_world, KilnError *error) {
    if (request->has_box)
        return refuse(
            error, request->place,
            "an OpenVDB grid is placed by its own transform: remove min and max, and use transform");
    const VdbModule *module = module_symbol("vdb", "kiln_vdb", "OpenVDB", request->place, error);
    bool read = module && module->read(request->path, request->name, in_file, arena, voxels, to_world, error);
    malloc_trim(0); /* the library's own tree was as large as the voxels */
    return read;
}

static bool read_hdf5(Arena *arena, const GridRequest *request, Place in_file, Voxels *voxels,
                      Affine *to_world, KilnError *error) {
    if (!read_hdf5_grid(request->path, request->name, in_file, arena, voxels, error)) return false;
    if (!request->has_box)
        return refuse(error, request->place,
                      "an HDF5 or netCDF grid needs min and max, the box that its cells fill");
    *to_world = voxels_fill_box(voxels, request->min, request->max);
    return true;
}

const Voxels *read_grid(Arena *arena, const GridRequest *request, Affine *to_world, KilnError *error) {
    char magic[4] = {0};
    if (!read_magic(request, magic, error)) return NULL;
    /* A fault in the file is reported as "job:line: file: cause". */
    Place in_file = {arena_print(arena, "%s:%d: %s", request->place.file, request->place.line, request->path),
                     0};
    if (memcmp(magic, "CDF", 3) == 0) {
        refuse(error, in_file, "this is classic netCDF; convert it with nccopy -k netCDF-4");
        return NULL;
    }
    Voxels *voxels = arena_take(arena, 1, sizeof *voxels);
    bool is_vdb = memcmp(magic, " BDV", 4) == 0;
    return (is_vdb ? read_vdb : read_hdf5)(arena, request, in_file, voxels, to_world, error) ? voxels : NULL;
}
