#include "input/mesh/mesh_module.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <limits.h>
#include <string.h>

/* One placing of one of the file's meshes. */
typedef struct {
    const struct aiMesh *mesh;
    Affine to_world;
} Part;

typedef struct {
    Part *parts;
    size_t count;
} Parts;

static void gather(const struct aiScene *scene, const struct aiNode *node, Affine parent, Arena *arena,
                   Parts *parts) {
    const struct aiMatrix4x4 *t = &node->mTransformation;
    Affine local = {
        {{t->a1, t->a2, t->a3, t->a4}, {t->b1, t->b2, t->b3, t->b4}, {t->c1, t->c2, t->c3, t->c4}}};
    Affine to_world = affine_then(local, parent);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        parts->parts = arena_grow(arena, parts->parts, parts->count, sizeof(Part));
        parts->parts[parts->count++] = (Part){scene->mMeshes[node->mMeshes[i]], to_world};
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        gather(scene, node->mChildren[i], to_world, arena, parts);
}

/* Points and lines have no area. In a mesh that claims to have none, they are broken faces, to be refused. */
static bool is_kept(const struct aiMesh *mesh, const struct aiFace *face) {
    return face->mNumIndices >= 3 ||
           !(mesh->mPrimitiveTypes & (aiPrimitiveType_POINT | aiPrimitiveType_LINE));
}

static const char *allocate(const Parts *parts, Arena *arena, Polygons *polygons) {
    Polygons total = {0};
    bool normals = false, uvs = false;
    for (size_t i = 0; i < parts->count; i++) {
        const struct aiMesh *mesh = parts->parts[i].mesh;
        normals |= mesh->mNormals != NULL;
        uvs |= mesh->mTextureCoords[0] != NULL;
        total.vertex_count += mesh->mNumVertices;
        total.face_count += mesh->mNumFaces;
        if (total.vertex_count > MESH_MOST_ITEMS || total.face_count > MESH_MOST_ITEMS) return MESH_TOO_LARGE;
        for (unsigned face = 0; face < mesh->mNumFaces; face++)
            total.corner_count += mesh->mFaces[face].mNumIndices;
    }
    total.face_sizes = arena_try(arena, total.face_count, sizeof(uint32_t));
    total.corners = arena_try(arena, total.corner_count, sizeof(uint32_t));
    if (!total.face_sizes || !total.corners || !polygons_allocate(&total, normals, uvs, arena))
        return MESH_NO_MEMORY;
    *polygons = total;
    polygons->vertex_count = polygons->face_count = polygons->corner_count = 0;
    return NULL;
}

static Triple to_triple(struct aiVector3D v) { return triple(v.x, v.y, v.z); }

static void store(float *values, size_t width, size_t slot, Triple value) {
    for (size_t i = 0; i < width; i++) values[width * slot + i] = (float)value.at[i];
}

/* The cofactors carry normals, up to the sign of the determinant. */
static Affine normal_map(Affine a) {
    Triple x = affine_column(a, 0), y = affine_column(a, 1), z = affine_column(a, 2);
    Affine cofactors =
        affine_from_axes(triple_cross(y, z), triple_cross(z, x), triple_cross(x, y), triple(0, 0, 0));
    return affine_determinant(a) < 0 ? affine_then(cofactors, affine_scaling(triple(-1, -1, -1))) : cofactors;
}

static void add_vertices(const Part *part, Polygons *polygons) {
    const struct aiMesh *mesh = part->mesh;
    Affine for_normals = normal_map(part->to_world);
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        size_t slot = polygons->vertex_count++;
        store(polygons->positions, 3, slot, affine_point(part->to_world, to_triple(mesh->mVertices[i])));
        if (mesh->mTextureCoords[0]) store(polygons->uvs, 2, slot, to_triple(mesh->mTextureCoords[0][i]));
        if (!mesh->mNormals) continue;
        Triple normal = affine_vector(for_normals, to_triple(mesh->mNormals[i]));
        if (triple_length(normal) > 0) store(polygons->normals, 3, slot, triple_unit(normal));
    }
}

static void add_faces(const Part *part, Polygons *polygons) {
    const struct aiMesh *mesh = part->mesh;
    bool mirrored = affine_determinant(part->to_world) < 0;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (!is_kept(mesh, face)) continue;
        polygons->face_sizes[polygons->face_count++] = face->mNumIndices;
        for (unsigned i = 0; i < face->mNumIndices; i++) {
            unsigned vertex = face->mIndices[mirrored ? face->mNumIndices - 1 - i : i];
            polygons->corners[polygons->corner_count++] =
                vertex < mesh->mNumVertices ? (uint32_t)polygons->vertex_count + vertex : UINT32_MAX;
        }
    }
}

static const char *read_polygons(const char *path, WholeFile contents, Arena *arena, Polygons *polygons) {
    if (contents.size > UINT_MAX) return "assimp reads at most 4 GB; save it as binary PLY";
    const struct aiScene *scene =
        contents.bytes
            ? aiImportFileFromMemory(contents.bytes, (unsigned)contents.size, 0, strrchr(path, '.') + 1)
            : aiImportFile(path, 0);
    if (!scene) return arena_print(arena, "it is cut short or damaged (assimp: %s)", aiGetErrorString());
    Parts parts = {0};
    if (scene->mRootNode) gather(scene, scene->mRootNode, affine_identity(), arena, &parts);
    const char *fault = allocate(&parts, arena, polygons);
    for (size_t i = 0; !fault && i < parts.count; i++) {
        add_faces(&parts.parts[i], polygons);
        add_vertices(&parts.parts[i], polygons);
    }
    aiReleaseImport(scene);
    return fault;
}

const MeshModule kiln_mesh_module = {read_polygons};
