#include "input/pbrt/read.h"

#include "input/hash.h"
#include "input/inputs.h"
#include "input/pbrt/importer.h"
#include "input/whole_file.h"

enum { MOST_INCLUDE_DEPTH = 32, MOST_INCLUDES = 100000 };

static Directive on_include, on_import;

typedef enum { ANYWHERE, BEFORE_WORLD, IN_WORLD } Part;

typedef struct {
    const char *name;
    Directive *follow; /* NULL if it does not change the answer */
    Part part;
    Syntax syntax;
} Rule;

#define BARE                                                                                                 \
    { 0, 0, 0, false }
#define NUMBERS(count)                                                                                       \
    { 0, 0, count, false }
#define NAME                                                                                                 \
    { 1, 1, 0, false }
#define NAME_AND_PARAMETERS                                                                                  \
    { 1, 1, 0, true }

static const Rule RULES[] = {
    {"Accelerator", NULL, BEFORE_WORLD, NAME_AND_PARAMETERS},
    {"ActiveTransform", on_active_transform, ANYWHERE, NAME},
    {"AreaLightSource", on_area_light_source, IN_WORLD, NAME_AND_PARAMETERS},
    {"Attribute", on_attribute, ANYWHERE, NAME_AND_PARAMETERS},
    {"AttributeBegin", on_attribute_begin, ANYWHERE, BARE},
    {"AttributeEnd", on_attribute_end, ANYWHERE, BARE},
    {"Camera", on_camera, BEFORE_WORLD, NAME_AND_PARAMETERS},
    {"ColorSpace", on_color_space, ANYWHERE, NAME},
    {"ConcatTransform", on_concat_transform, ANYWHERE, NUMBERS(16)},
    {"CoordinateSystem", on_coordinate_system, ANYWHERE, NAME},
    {"CoordSysTransform", on_coord_sys_transform, ANYWHERE, NAME},
    {"Film", on_film, BEFORE_WORLD, NAME_AND_PARAMETERS},
    {"Identity", on_identity, ANYWHERE, BARE},
    {"Import", on_import, IN_WORLD, NAME},
    {"Include", on_include, ANYWHERE, NAME},
    {"Integrator", on_integrator, BEFORE_WORLD, NAME_AND_PARAMETERS},
    {"LightSource", on_light_source, IN_WORLD, NAME_AND_PARAMETERS},
    {"LookAt", on_look_at, ANYWHERE, NUMBERS(9)},
    {"MakeNamedMaterial", on_make_named_material, IN_WORLD, NAME_AND_PARAMETERS},
    {"MakeNamedMedium", on_make_named_medium, ANYWHERE, NAME_AND_PARAMETERS},
    {"Material", on_material, IN_WORLD, NAME_AND_PARAMETERS},
    {"MediumInterface", on_medium_interface, ANYWHERE, {1, 2, 0, false}},
    {"NamedMaterial", on_named_material, IN_WORLD, NAME},
    {"ObjectBegin", on_object_begin, IN_WORLD, NAME},
    {"ObjectEnd", on_object_end, IN_WORLD, BARE},
    {"ObjectInstance", on_object_instance, IN_WORLD, NAME},
    {"Option", on_option, ANYWHERE, {0, 0, 0, true}},
    {"PixelFilter", on_pixel_filter, BEFORE_WORLD, NAME_AND_PARAMETERS},
    {"ReverseOrientation", on_reverse_orientation, IN_WORLD, BARE},
    {"Rotate", on_rotate, ANYWHERE, NUMBERS(4)},
    {"Sampler", NULL, BEFORE_WORLD, NAME_AND_PARAMETERS},
    {"Scale", on_scale, ANYWHERE, NUMBERS(3)},
    {"Shape", on_shape, IN_WORLD, NAME_AND_PARAMETERS},
    {"Texture", on_texture, IN_WORLD, {3, 3, 0, true}},
    {"Transform", on_transform, ANYWHERE, NUMBERS(16)},
    {"TransformBegin", on_attribute_begin, ANYWHERE, BARE},
    {"TransformEnd", on_attribute_end, ANYWHERE, BARE},
    {"TransformTimes", NULL, BEFORE_WORLD, NUMBERS(2)},
    {"Translate", on_translate, ANYWHERE, NUMBERS(3)},
    {"WorldBegin", on_world_begin, BEFORE_WORLD, BARE},
};
enum { RULE_COUNT = sizeof RULES / sizeof *RULES };

static void refuse_directive(const Statement *statement) {
    const char *names[RULE_COUNT];
    for (size_t i = 0; i < RULE_COUNT; i++) names[i] = RULES[i].name;
    const char *nearest = nearest_word(statement->directive, names, RULE_COUNT);
    if (same(statement->directive, "WorldEnd"))
        statement_fault(statement, "belongs to pbrt-v3; convert the scene with pbrt --upgrade");
    else
        faults_add(statement->faults, statement->place, "%.60s is not a directive of pbrt-v4%s%s",
                   statement->directive, nearest ? "; the nearest is " : "", nearest ? nearest : "");
}

static void follow(Importer *importer, Scanner *scanner, Statement *statement) {
    const Rule *rule = RULES;
    while (rule < RULES + RULE_COUNT && !same(rule->name, statement->directive)) rule++;
    if (rule == RULES + RULE_COUNT) {
        refuse_directive(statement);
        scan_past(scanner);
        return;
    }
    if (!scan_arguments(scanner, rule->syntax, statement)) return;
    if (rule->part == (importer->in_world ? BEFORE_WORLD : IN_WORLD))
        statement_fault(statement,
                        importer->in_world ? "cannot come after WorldBegin" : "must come after WorldBegin");
    else if (rule->follow)
        rule->follow(importer, statement);
}

static void note_input(Importer *importer, const char *path, WholeFile file) {
    Named *noted = registry_find(importer, "file", path, sizeof *noted);
    if (noted->defined) return;
    noted->defined = true;
    add_input(importer->job, path, path, hash_bytes(0, file.bytes, file.size));
}

/* `place` is where the file was named. */
static void read_file(Importer *importer, const char *path, Place place) {
    Arena text = {0};
    WholeFile file;
    KilnError error = {0};
    if (!whole_file_read(path, (Place){0}, &text, &file, &error)) {
        faults_add(&importer->faults, place, "%s", error.message);
    } else if (memchr(file.bytes, 0, file.size)) {
        faults_add(&importer->faults, place, "%s is not plain text; unpack it, or save it as UTF-8", path);
    } else {
        note_input(importer, path, file);
        Scanner scanner = {
            file.bytes, file.bytes + file.size, {path, 1}, &importer->scratch, &importer->faults};
        Statement next;
        while (!importer->stopped && scan_directive(&scanner, &next))
            follow(importer, &scanner,
                   memcpy(arena_take(&importer->scratch, 1, sizeof next), &next, sizeof next));
    }
    arena_free(&text);
}

static void on_include(Importer *importer, Statement *statement) {
    importer->stopped =
        importer->include_depth == MOST_INCLUDE_DEPTH || importer->include_count == MOST_INCLUDES;
    if (importer->stopped) {
        statement_fault(statement,
                        "goes past the limit of 32 levels or 100000 files; does a file include itself?");
        return;
    }
    importer->include_count++;
    importer->include_depth++;
    /* As in pbrt, every path starts from the main file's folder. */
    read_file(importer, path_beside(importer->arena, importer->path, statement->names[0]), statement->place);
    importer->include_depth--;
}

static void on_import(Importer *importer, Statement *statement) {
    State before = importer->state;
    on_include(importer, statement);
    importer->state = before;
}

static const Node *finish(Importer *importer) {
    Place whole = {importer->path, 0};
    if (!importer->in_world && importer->faults.count == 0)
        faults_add(&importer->faults, whole,
                   "there is no WorldBegin: the file is cut short, or is only part of a scene");
    for (const Block *block = importer->blocks; block; block = block->outer)
        statement_fault(block->opening, "is never ended: the file may be cut short");
    registry_check(importer);

    Node *root = node_new(importer->arena, whole, NODE_MAP);
    node_put(importer->arena, root, "conventions", node_text(importer->arena, whole, "pbrt"));
    finish_settings(importer, root);
    node_put(importer->arena, root, "lights", importer->lights);
    if (!importer->ignores_media) node_put(importer->arena, root, "media", importer->media);
    finish_materials(importer);
    finish_shapes(importer, root);
    return root;
}

const Node *pbrt_read(Description *job, KilnError *error) {
    Arena *arena = &job->arena;
    const char *path = job->path;
    static const Material DEFAULT_MATERIAL = {.type = "diffuse"};
    Importer importer = {.job = job,
                         .arena = arena,
                         .path = path,
                         .state = {.transform = affine_identity(), .material = &DEFAULT_MATERIAL},
                         .camera_state = {.transform = affine_identity()},
                         .lights = node_new(arena, (Place){path, 0}, NODE_LIST),
                         .media = node_new(arena, (Place){path, 0}, NODE_LIST)};
    importer.object = &importer.world;
    read_file(&importer, path, (Place){0});
    const Node *root = importer.stopped ? NULL : finish(&importer);
    if (importer.faults.count) root = NULL;
    faults_flush(&importer.faults, error);
    names_free(&importer.names);
    arena_free(&importer.scratch);
    return root;
}
