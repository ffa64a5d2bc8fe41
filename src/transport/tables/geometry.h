/* The tables of shapes. docs/surfaces.md has the equations. */
#ifndef KILN_TRANSPORT_TABLES_GEOMETRY_H
#define KILN_TRANSPORT_TABLES_GEOMETRY_H

#include "base/lanes_double.h"
#include "base/spectrum.h"

typedef struct {
    Ints shape;     /* -1: none */
    Ints primitive; /* a mesh's triangle, or a box's face: twice its axis, plus 1 for the far one */
} Hit;

enum { MAX_STACK_DEPTH = 8 };

/* What is added to a ray's origin and length where it is traced in double precision. */
typedef struct {
    Vec3 origin;
    Floats length;
} Residual;

/* The closed shapes that a ray is in. Queues keep only the first Geometry.stack_depth keys, unless the scene
 * needs residuals. */
typedef struct {
    Ints inside[MAX_STACK_DEPTH]; /* the keys of the closed shapes that hold it, in any order; 0 is a free
                                     slot */
    Residual residual;
} MediumStack;

/* A region's key is its place in Geometry.regions, shifted, and these flags. The larger key prevails. */
enum { REGION_UNBOUNDED = 1, REGION_REFRACTS = 2, REGION_SHIFT = 2 };

typedef struct {
    int32_t medium; /* -1: none */
    float ior;
} Region;

/* Bounds the rounding error of a short sum of products, relative to the sum of their magnitudes. */
#define ROUNDING 5e-7f

typedef enum {
    FORM_SPHERE,
    FORM_BOX,
    FORM_QUAD,
    FORM_DISK,
    FORM_PLANE,
    FORM_INSTANCE, /* of a mesh that stays in its own space */
    FORM_MESH      /* whose vertices are in transport's space */
} Form;

enum {
    SHAPE_REVERSED = 1,
    SHAPE_NULL = 2, /* a null interface: `material: none` */
    SHAPE_GLASS = 4,
    SHAPE_EMITS = 8,
    SHAPE_TWO_SIDED = 16,
    SHAPE_HAS_NORMALS = 32,
    SHAPE_HAS_UVS = 64,
    SHAPE_TEXTURED = 128,     /* its material reads uv or a tangent */
    SHAPE_HAS_SIDES = 256,    /* it names the region on each side, as pbrt does */
    SHAPE_WINDOW = 512,       /* specular glass with flat faces */
    SHAPE_HAS_INDEX = 1024,   /* of refraction: glass, or a coat */
    SHAPE_CLOSE = 2048,       /* a sphere: see close_sphere.h */
    SHAPE_PRECISE = 4096,     /* it is traced in double precision */
    SHAPE_POLAR_UV = 1 << 13, /* these two are as in ShapeSpec */
    SHAPE_NORMALS_AS_GIVEN = 1 << 14,
    SHAPE_MIRRORED_SHIFT = 15, /* a box: a bit for each axis along which its own space is mirrored */
    SHAPE_FORM_SHIFT = 18
};

typedef struct {
    float low[3], high[3];
} Bounds;

/* `count` primitives from `first` on or, if count is INNER_NODE, the node `first`. */
typedef struct {
    int32_t first, count;
} BvhLink;

enum { INNER_NODE = -1, MAX_BVH_DEPTH = 64 };

typedef struct {
    Bounds bounds[2];
    BvhLink child[2];
} BvhNode;

/* What Primitive.triangle[0] holds for a primitive that is a whole shape. */
enum { PRIMITIVE_SHAPE = -1, PRIMITIVE_IN_EMBREE = -2 };

/* A shape, a triangle, or two triangles that make a parallelogram. The rows of `to_square` take a point to
 * two coordinates, in which the parallelogram is [-1/2, 1/2]^2 and its first triangle has a sum below 0, and
 * to its height above the plane. Rounding moves those coordinates by less than (edge_error[0] |origin|_1 +
 * edge_error[1]) / |cos|, for a ray from `origin`. */
typedef struct {
    Transform to_square;
    float edge_error[2];
    float largest_sum; /* 0 for one triangle, 1 for two */
    int32_t shape, triangle[2];
} Primitive;

typedef struct {
    const BvhNode *nodes;
    const Primitive *primitives;
    BvhLink root;
    void *embree_scene; /* if not NULL, Geometry.trace_in_embree does this BVH's work */
} Bvh;

enum { MAX_LANES = 16 };

/* Rays for Embree to trace. A hit shortens `length` and sets `triangle`. */
typedef struct {
    float origin[3][MAX_LANES], direction[3][MAX_LANES], length[MAX_LANES];
    int32_t triangle[MAX_LANES];
} EmbreeRays;

/* Traces the lanes whose bits are set. With `any_hit`, it sets only `triangle`, to 0, where there is one. */
typedef void EmbreeTracer(void *embree_scene, EmbreeRays *rays, uint32_t lanes, bool any_hit);

typedef struct {
    int32_t vertex[3];
    int32_t owner; /* twice its FORM_MESH shape, plus 1 if its front is the clockwise side */
} Triangle;

typedef struct {
    Transform to_local, to_world; /* as in ShapeSpec; to_local defines the surface */
    /* These four are read at once. */
    int32_t flags; /* and the form, shifted */
    int32_t material;
    int32_t emitter;              /* its node in the light tree, or 0 */
    int32_t region, front_region; /* keys: behind the surface and, with SHAPE_HAS_SIDES, before it */
    StoredSpectrum emission;
    Bounds bounds; /* of all but a plane */
    int32_t first_triangle, triangle_count;
    int32_t bvh; /* of an instance */
    float inner_radius;
    float power;        /* with SHAPE_CLOSE */
    float uv_offset[2]; /* of a plane, whose local origin is moved near transport's */
    /* With SHAPE_PRECISE: */
    int32_t precise_map; /* its to_local in Geometry.precise_maps */
    float tolerance;     /* two faces coincide if they are within the tolerances of both */
    float least_offset;  /* bounds the error of double precision, for its faces and those that touch them */
} Shape;

typedef struct {
    int32_t shape_count;
    int32_t stack_depth;
    int32_t has_null_interfaces; /* some shape has `material: none`, or has_false_intersections, or
                                    has_precise_lamps */
    int32_t has_sides;           /* shapes name the media on their sides, so nothing makes them agree */
    int32_t has_precise_shapes, has_precise_lamps;
    int32_t has_false_intersections; /* shadow rays cross glass between equal indices */
    const Shape *shapes;

    const int32_t *planes; /* shapes, which no BVH can bound; the precise ones come last */
    int32_t plane_count, precise_plane_count;
    Bvh precise_top; /* the other precise shapes; their meshes are all instances */
    const DoubleTransform *precise_maps;
    Bvh top;          /* every other shape, or its triangles */
    Bvh large_meshes; /* the triangles of those that `top` holds as PRIMITIVE_IN_EMBREE */
    const Bvh *instanced;
    EmbreeTracer *trace_in_embree;
    void *embree; /* owns every embree_scene */
    void (*close_embree)(void *library);

    const Triangle *triangles;
    int32_t vertex_count;
    const Float3 *positions, *normals;
    const float *uvs;

    const Region *regions;
    const int32_t *around_camera; /* the shapes that may hold the start of any camera's ray */
    int32_t around_camera_count;
} Geometry;

#endif
