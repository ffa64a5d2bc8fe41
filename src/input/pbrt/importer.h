/* What the parts of the pbrt reader share. Statements are followed in order; materials and shapes are turned
 * into nodes at the end, since pbrt lets a name be used before it is defined. */
#ifndef KILN_INPUT_PBRT_IMPORTER_H
#define KILN_INPUT_PBRT_IMPORTER_H

#include "input/document.h"
#include "input/pbrt/colours.h"
#include "scene/description.h"

#define NOT_SUPPORTED "is not supported"

/* Anything with a name starts with this. */
typedef struct {
    bool defined;
} Named;

typedef struct {
    Named named;
    Statement statement;
    const char *type;
    const Node *node; /* NULL for the default material */
    bool is_interface, is_anisotropic;
} Material;

typedef struct {
    Named named;
    size_t index; /* in the job's media */
} Medium;

typedef struct {
    Triple radiance;
    bool two_sided;
    double power; /* not above 0 unless it is given */
    const Statement *statement;
} AreaLight;

/* A parameter that `Attribute` gives to later statements. */
typedef struct Default {
    const char *target;
    Parameter parameter;
    const struct Default *earlier;
} Default;

/* What AttributeBegin saves. */
typedef struct {
    Affine transform;
    bool reversed;
    const Material *material;
    const AreaLight *area_light;
    const Medium *inside, *outside; /* NULL is vacuum */
    const Default *defaults;
} State;

typedef struct Block {
    State saved;
    const Statement *opening;
    const struct Block *outer;
} Block;

typedef struct {
    const Statement *statement;
    State state;
    const Node *geometry; /* the keys that all its instances share */
    bool reversed, has_tangents;
} Shape;

typedef struct {
    Named named;
    Shape *shapes;
    size_t shape_count;
} Object;

typedef struct {
    const Object *object;
    Affine transform;
} Instance;

/* A use of a name that was not yet defined. */
typedef struct {
    const Named *named;
    const char *name;
    const Statement *statement;
} Mention;

typedef enum {
    DEPARTS_NO_LIGHT_SAMPLES,
    DEPARTS_NO_BSDF_SAMPLES,
    DEPARTS_RANDOM_WALK,
    DEPARTS_INTERFACE_SHADOW,
    DEPARTS_MEDIUM_EMISSION,
    DEPARTS_GRID_BEFORE_CAMERA,
    DEPARTS_ORTHOGRAPHIC_LENS,
    DEPARTS_LAMP_SAMPLING,
    DEPARTS_TEXTURE_FILTER,
    DEPARTS_TEXTURE_CLAMP,
    DEPARTS_PATCHES,
    DEPARTS_ROUGH_COAT,
    DEPARTS_POINT_CAUSTICS,
    DEPARTURE_COUNT
} Departure;

typedef struct {
    Description *job;
    Arena *arena;  /* the document's */
    Arena scratch; /* ends with the reading */
    Faults faults;
    const char *path;
    int include_depth;
    size_t include_count;
    bool stopped, in_world, ignores_media;
    bool departures_noted[DEPARTURE_COUNT];
    const Statement *emitting_medium, *sizeless_light, *grid_before_camera; /* the last of each */

    State state, camera_state;
    const Block *blocks;
    Statement *camera, *film, *filter, *integrator; /* the last of each */
    Names names;                                    /* by kind and name */
    Mention *mentions;
    Material **materials;
    Instance *instances;
    size_t mention_count, material_count, instance_count;
    Object world, *object; /* the second takes new shapes */
    Node *lights, *media;
} Importer;

/* registry.c. Each kind of thing has its own names. A record starts with Named, and is zeroed at first. */
void *registry_find(Importer *importer, const char *kind, const char *name, size_t size);
/* NULL, after a fault, if the statement's first name is taken. */
void *registry_define(Importer *importer, const Statement *statement, const char *kind, size_t size);
/* The name has to be defined by the end. */
void *registry_mention(Importer *importer, const Statement *statement, const char *kind, const char *name,
                       size_t size);
void registry_check(Importer *importer);

/* departures.c. Each is noted for `kiln check` once, at the first statement that meets it. */
void note_departure(Importer *importer, const Statement *statement, Departure departure);

/* nodes.c. Builds one map of the document. A value is placed at the parameter it came from, if that is named.
 */
typedef struct {
    Arena *arena;
    const Statement *statement;
    Node *node;
} Map;

Map map_new(Importer *importer, const Statement *statement, const char *type);
void put_numbers(Map map, const char *key, const double *numbers, size_t count, const char *parameter);
void put_number(Map map, const char *key, double number, const char *parameter);
void put_triple(Map map, const char *key, Triple value, const char *parameter);
void put_text(Map map, const char *key, const char *text, const char *parameter);
void put_true(Map map, const char *key, bool flag);
void put_transform(Map map, Affine transform);
/* Copies a float parameter, if it is given. */
void put_float_parameter(Map map, Statement *statement, const char *key, const char *parameter);

/* Each follows one directive. */
typedef void Directive(Importer *importer, Statement *statement);
Directive on_identity, on_translate, on_scale, on_rotate, on_look_at, on_transform, on_concat_transform,
    on_coordinate_system, on_coord_sys_transform, on_active_transform; /* transforms.c */
Directive on_world_begin, on_attribute_begin, on_attribute_end, on_object_begin, on_object_end, on_attribute,
    on_reverse_orientation;                                                              /* state.c */
Directive on_camera, on_film, on_pixel_filter, on_integrator, on_option, on_color_space; /* settings.c */
Directive on_texture;                                                                    /* textures.c */
Directive on_material, on_make_named_material, on_named_material;                        /* materials.c */
Directive on_make_named_medium, on_medium_interface;                                     /* media.c */
Directive on_light_source, on_area_light_source;                                         /* lights.c */
Directive on_shape, on_object_instance;                                                  /* shapes.c */

void name_coordinate_system(Importer *importer, const char *name, Affine transform);
/* Gives the statement the parameters that `Attribute` has set for this target. */
void add_defaults(Importer *importer, Statement *statement, const char *target);
/* A reflectance, which may be a texture, at most `highest`. */
void put_reflectance(Importer *importer, Map map, Statement *statement, const char *name, double highest);
/* Parameters that pbrt lets vary over a surface and kiln does not: numbers, or a constant texture. */
double uniform_float(Importer *importer, Statement *statement, const char *name, double fallback);
Triple uniform_colour(Importer *importer, Statement *statement, const char *name, double fallback);
/* meshes.c. NULL after a fault. */
const Node *inline_mesh(Importer *importer, Statement *statement, uint32_t corners_each);

/* Each finishes its part, once all statements are read. */
void finish_settings(Importer *importer, Node *root);
void finish_materials(Importer *importer);
void finish_shapes(Importer *importer, Node *root);

#endif
