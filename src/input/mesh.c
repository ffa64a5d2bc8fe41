#include "input/mesh.h"

#include "base/module.h"
#include "input/mesh/mesh_module.h"
#include "input/mesh/ply.h"
#include "input/mesh/screening.h"

#include <malloc.h>
#include <string.h>

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

/* Classic Mac OS ends a line with a lone carriage return. */
static void mend_line_ends(WholeFile file) {
    for (char *at = file.bytes; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n') *at = '\n';
}

/* Only text is mended: in binary data the same byte is part of a number. */
static bool is_text(const char *path, WholeFile file) {
    if (has_extension(path, "ply")) return strstr(file.bytes, "\rformat ascii");
    return has_extension(path, "obj") || (has_extension(path, "stl") && strlen(file.bytes) == file.size);
}

static const char *read_with_assimp(const MeshModule *assimp, const char *path, WholeFile file, Arena *arena,
                                    Polygons *polygons) {
    bool stl = has_extension(path, "stl");
    if (stl && !stl_is_whole(file)) return "it is cut short, or is no STL file";
    if (has_extension(path, "obj")) {
        obj_unindent(&file);
        if (!obj_seems_whole(file, arena)) return "it seems cut short; if it is whole, end its last line";
    }
    if (file.size == 0) return "it is empty";
    if (has_extension(path, "glb")) file = glb_padded(file, arena);
    if (has_extension(path, "gltf")) file = (WholeFile){0};
    const char *fault = assimp->read(path, file, arena, polygons);
    malloc_trim(0); /* assimp took a small block for each face */
    if (fault) return fault;
    if (stl) polygons->normals = NULL; /* they are those of the facets, and often wrong */
    fault = polygons_check(polygons);
    return fault ? fault : polygons_weld(polygons);
}

static bool load(const char *path, bool patches, Place place, Arena *scratch, Arena *arena,
                 TriangleMesh *mesh, KilnError *error) {
    const MeshModule *assimp = NULL;
    if (has_extension(path, "obj") || has_extension(path, "stl") || has_extension(path, "gltf") ||
        has_extension(path, "glb")) {
        assimp = module_symbol("meshes", "kiln_mesh_module", "assimp", place, error);
        if (!assimp) return false;
    } else if (!has_extension(path, "ply")) {
        return refuse(error, place, "%s is not a mesh that kiln reads: .ply, .obj, .stl, .gltf or .glb",
                      path);
    }
    WholeFile file;
    if (!whole_file_read(path, place, scratch, &file, error)) return false;
    if (is_text(path, file)) mend_line_ends(file);
    Polygons polygons;
    const char *fault = assimp ? read_with_assimp(assimp, path, file, scratch, &polygons)
                               : ply_read(file, scratch, &polygons);
    if (!fault && patches) fault = polygons_dice(&polygons, scratch);
    if (!fault) fault = polygons_triangulate(&polygons, arena, mesh);
    return !fault || refuse(error, place, "cannot read the mesh %s: %s", path, fault);
}

static const TriangleMesh *read_mesh(const char *path, bool patches, Place place, Arena *arena,
                                     KilnError *error) {
    TriangleMesh *mesh = arena_take(arena, 1, sizeof *mesh);
    Arena scratch = {0};
    bool loaded = load(path, patches, place, &scratch, arena, mesh, error);
    arena_free(&scratch);
    return loaded ? mesh : NULL;
}

const TriangleMesh *mesh_read(const char *path, Place place, Arena *arena, KilnError *error) {
    return read_mesh(path, false, place, arena, error);
}

const TriangleMesh *mesh_read_patches(const char *path, Place place, Arena *arena, KilnError *error) {
    return read_mesh(path, true, place, arena, error);
}
