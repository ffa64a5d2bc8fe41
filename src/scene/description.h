/* A job as the user meant it: checked, with its defaults filled in and its files loaded. The readers in
 * input/ make one, and scene/build.h turns it into the tables that transport reads. */
#ifndef KILN_SCENE_DESCRIPTION_H
#define KILN_SCENE_DESCRIPTION_H

#include "base/affine.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/key_value.h"
#include "base/notes.h"
#include "base/sensor_type.h"
#include "base/techniques.h"
#include "scene/phase.h"
#include "scene/voxels.h"
#include "transport/tables/material_types.h"

#include <stdint.h>

/* Linear RGB. Row 0 is the top. */
typedef struct {
    int width, height;
    float *rgb;
} Picture;

typedef struct {
    size_t vertex_count, triangle_count;
    Triple origin;     /* where the file puts position zero; a shape's `to_world` already includes it */
    float *positions;  /* 3 for each vertex */
    float *normals;    /* 3 for each vertex, or NULL; of any length, and zero where the surface is flat */
    float *uvs;        /* 2 for each vertex, or NULL; v = 0 is a texture's bottom row */
    uint32_t *indices; /* 3 for each triangle, anticlockwise seen from the front */
} TriangleMesh;

typedef enum { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN } FilterType;

typedef struct {
    int width, height; /* of the whole frame */
    int crop[4];       /* x0, y0, x1, y1: the part that is rendered and stored */
    FilterType filter;
    double filter_radius[2], filter_sigma; /* pixels; the Gaussian is lowered to reach zero at the radius */
    double scale;                          /* multiplies the radiance (pbrt's exposure); usually 1 */
    bool keep_passes;
    TallySet layers;
} ImageSpec;

enum { UNLIMITED_BOUNCES = INT32_MAX };

typedef enum { INTEGRATOR_AUTO, INTEGRATOR_PLAIN } Integrator;

typedef struct {
    int64_t passes, spp_per_pass;
    bool passes_given; /* with a target error, only a count that was given is a ceiling */
    uint64_t seed;
    int max_bounces;
    double target_error; /* 0: none */
    bool omit_point_caustics;
    Integrator integrator;
    double light_paths_per_sample; /* 0: the pilot run chooses */
    Techniques techniques_off;
} SamplingSpec;

/* Those of `wanted` that the job lets kiln use. */
static inline Techniques allowed_techniques(const SamplingSpec *sampling, Techniques wanted) {
    return sampling->integrator == INTEGRATOR_PLAIN ? 0 : wanted & ~sampling->techniques_off;
}

typedef enum { CAMERA_PERSPECTIVE, CAMERA_ORTHOGRAPHIC, CAMERA_FISHEYE, CAMERA_PANORAMA } CameraType;

typedef struct {
    CameraType type;
    Affine to_world; /* camera space: +x is the picture's right, +y its top, +z ahead; it may mirror */
    /* Left, right, bottom and top of the frame: on the plane z = 1 for a perspective camera, and in radians
     * for a fisheye or a panorama. */
    double window[4];
    double aperture, focus;
    double half_angle; /* of a fisheye's image circle, in radians */
    int medium; /* with explicit sides (see ShapeSpec), the medium that holds the camera, or NO_MEDIUM */
    Place place;
} CameraSpec;

typedef struct {
    const char *name; /* "" for the job's main camera */
    SensorType type;
    CameraSpec camera; /* makes its rays */
    ImageSpec image;
    double target_error; /* 0: none */
} SensorSpec;

typedef enum { LIGHT_ENVIRONMENT, LIGHT_SUN, LIGHT_POINT } LightType;
typedef enum { MAP_LATITUDE_LONGITUDE, MAP_OCTAHEDRAL } MapLayout;

typedef struct {
    LightType type;
    Triple colour;      /* radiance, irradiance or intensity */
    Triple vector;      /* toward the sun (unit), or the point's position */
    double angle;       /* the sun's diameter, degrees */
    const Picture *map; /* NULL for a constant environment */
    MapLayout layout;
    Affine to_world; /* of the map */
    Place place;
} LightSpec;

/* Too wide for one direction to stand for it. */
static inline bool is_wide_sun(const LightSpec *light) {
    return light->type == LIGHT_SUN && light->angle > 5;
}

typedef enum { TEXTURE_CONSTANT, TEXTURE_CHECKER, TEXTURE_IMAGE } TextureType;
typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_BLACK } TextureWrap;

/* A colour parameter: a constant, or a texture that is read at (s, t) = uv * uv_scale + uv_offset. */
typedef struct {
    TextureType type;
    Triple colour; /* the constant, the checks where floor(s) + floor(t) is even, or the image's factor */
    Triple other;  /* the other checks, or a term added to the image */
    const Picture *picture;
    TextureWrap wrap;
    bool nearest;
    bool clamped; /* values beyond 0 to 1 are clamped to an albedo, and not refused */
    double uv_scale[2], uv_offset[2];
} TextureSpec;

typedef struct {
    MaterialType type;
    TextureSpec albedo;
    bool has_eta_k; /* a metal given by these, and not by its albedo */
    Triple eta, k;
    double alpha[2]; /* GGX, along u and v; 0 is specular */
    double ior;
    bool multiscatter;
    struct {
        double thickness, g;
        TextureSpec albedo;
        int max_depth;
    } layer;
    Place place;
} MaterialSpec;

typedef struct {
    Triple sigma_t, albedo, emission;
    PhaseSpec phase;
    bool dark_at_limit; /* a path that has had all its bounces gathers none of its emission, as in pbrt */
    Place place;
} MediumSpec;

enum { NO_MEDIUM = -1 };

typedef enum { SHAPE_SPHERE, SHAPE_BOX, SHAPE_QUAD, SHAPE_DISK, SHAPE_PLANE, SHAPE_MESH } ShapeType;

/* `to_world` places a standard shape: the sphere of radius 1, the box [0, 1]^3, and in the plane z = 0 the
 * square [0, 1]^2, the disk of radius 1 or all of it. The front is the outside, or the side that +z is taken
 * to, also under a map that mirrors. Instances share a mesh. */
typedef struct {
    ShapeType type;
    Affine to_world;
    const TriangleMesh *mesh;
    double inner_radius; /* of a disk's hole, as a share of its radius */
    bool reversed;       /* front and back change places */
    int material;
    Triple emission;
    bool two_sided;
    int interior; /* the medium behind the surface, or NO_MEDIUM */
    /* pbrt names the medium on both sides and tracks no nesting; a surface without sides changes nothing. */
    bool has_sides;
    int exterior;
    bool polar_uv;         /* of a sphere or disk: u is the azimuth about its z axis */
    bool normals_as_given; /* vertex normals decide the front, and are not corrected to conserve energy */
    bool keeps_place;      /* a flat lamp is not lifted off a surface that it is flush with */
    Place place;
} ShapeSpec;

typedef enum {
    VOLUME_SLAB,
    VOLUME_BOX,
    VOLUME_SPHERE,
    VOLUME_METABALLS,
    VOLUME_CUMULUS,
    VOLUME_GRID
} VolumeType;

typedef struct {
    Triple center;
    double radius;
} BallSpec;

/* `to_world` places a standard volume: the slab 0 <= y <= 1, the box [0, 1]^3 (which a cumulus fills too),
 * the sphere of radius 1, the balls' own space, or a grid's index space. */
typedef struct {
    VolumeType type;
    Affine to_world;
    int medium;
    /* pbrt's grids exist only for rays that are in their medium: see ShapeSpec's sides. */
    bool confined;
    BallSpec *balls;
    size_t ball_count;
    uint64_t seed;
    const Voxels *voxels;
    bool nearest, periodic[3];
    Place place;
} VolumeSpec;

typedef struct {
    const char *name;
    int rect[4]; /* x0, y0, x1, y1 in the stored (cropped) image */
    bool has_expect;
    Triple expect, tolerance;
    double target_error; /* 0: none */
    double
        max_stderr; /* relative to `expect`: with a larger error the probe cannot tell, and fails; 0: none */
    Place place;
} ProbeSpec;

typedef struct {
    Arena arena; /* holds everything below */
    const char *path;
    const char *text; /* the job, overrides applied */
    SamplingSpec sampling;
    SensorSpec *sensors; /* at least one; the main camera, if there is one, comes first */
    size_t sensor_count;
    bool explicit_sides; /* shapes do not nest: only `sides` change a ray's medium, and all glass is in vacuum
                          */
    LightSpec *lights;
    MaterialSpec *materials;
    MediumSpec *media;
    ShapeSpec *shapes;
    VolumeSpec *volumes;
    ProbeSpec *probes;
    size_t light_count, material_count, medium_count, shape_count, volume_count, probe_count;
    KeyValue *fingerprint;    /* the same for jobs of the same scene */
    KeyValue *inputs;         /* each input file's name as written, and the hash of its contents */
    const char **input_paths; /* and the path that it was opened by */
    size_t fingerprint_size, input_count;
    Notes notes;
} Description;

#endif
