/* The steps that build the tables of shapes, and what they share. */
#ifndef KILN_SCENE_GEOMETRY_BUILDER_H
#define KILN_SCENE_GEOMETRY_BUILDER_H

#include "scene/built_scene.h"
#include "scene/geometry/bounds.h"
#include "scene/geometry/embree_module.h"

/* What is known of one of the description's meshes, however many shapes use it. */
typedef struct {
    Bounds bounds;
    double volume; /* negative if it is inside out; 0 if it is open. Found only where it matters. */
    bool has_volume;
    int32_t users;
    size_t first_user;
    int32_t first_instance; /* the shape whose triangles the other instances share, or -1 */
    int32_t bvh_holders[2]; /* those whose BVHs the ordinary and the precise instances share, or -1 */
} MeshInfo;

/* One shape, as it is worked on. */
typedef struct {
    Affine to_world; /* to transport's space */
    MeshInfo *mesh;
    bool in_embree;
} Draft;

typedef struct {
    const Description *description;
    BuildOptions options;
    Tables *tables;
    Scene *scene;
    Geometry *geometry;
    Shape *shapes;
    Draft *drafts;
    const EmbreeModule *embree;    /* NULL if it is not to be used */
    int32_t embree_triangle_count; /* the large meshes' triangles, which come first */
    Arena scratch;
    KilnError *error;
} GeometryBuilder;

static inline Float3 vertex_of(const float *values, size_t vertex) {
    return (Float3){values[3 * vertex], values[3 * vertex + 1], values[3 * vertex + 2]};
}

static inline bool is_precise(const GeometryBuilder *builder, size_t shape) {
    return needs_doubles(builder->tables, shape);
}

/* In the order in which they run. */
bool survey_meshes(GeometryBuilder *builder);
bool draft_shapes(GeometryBuilder *builder);
bool build_regions(GeometryBuilder *builder);
bool place_shapes(GeometryBuilder *builder);
bool build_meshes(GeometryBuilder *builder);
bool build_shape_bvhs(GeometryBuilder *builder);

/* Memory until the build ends. NULL, with a message, if there is none. */
void *builder_scratch(GeometryBuilder *builder, size_t count, size_t size);
/* Whether the shape keeps the mesh in its own space, to share it or to spare its precision. */
bool is_instanced(const GeometryBuilder *builder, size_t shape);
/* In the standard shape's space. */
Bounds standard_bounds(const GeometryBuilder *builder, size_t shape);
/* The volume that the mesh encloses, negative if it is inside out, or 0 if it is open. */
double enclosed_volume(const TriangleMesh *mesh, Bounds bounds);
/* Whether all its triangles face away from its centre, or all toward it. */
bool is_star_shaped(const TriangleMesh *mesh);

#endif
