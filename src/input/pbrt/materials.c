#include "input/pbrt/importer.h"

static const double SMOOTH_BELOW = 1e-3, LEAST_ALPHA = 1e-4, HIGHEST_METAL_REFLECTANCE = 0.9999; /* pbrt's */

/* Returns whether the surface is rough. */
static bool put_roughness(Importer *importer, Map map, Material *material) {
    Statement *statement = &material->statement;
    double both = uniform_float(importer, statement, "roughness", 0);
    double alpha[] = {uniform_float(importer, statement, "uroughness", both),
                      uniform_float(importer, statement, "vroughness", both)};
    if (alpha[0] < 0 || alpha[1] < 0) statement_fault(statement, "has a negative roughness");
    bool remap = parameter_flag(statement, "remaproughness", true);
    for (int i = 0; remap && i < 2; i++) alpha[i] = sqrt(alpha[i]);
    bool smooth = alpha[0] < SMOOTH_BELOW && alpha[1] < SMOOTH_BELOW;
    for (int i = 0; i < 2; i++) alpha[i] = smooth ? 0 : fmax(alpha[i], LEAST_ALPHA);
    material->is_anisotropic = alpha[0] != alpha[1];
    put_numbers(map, "alpha", alpha, material->is_anisotropic ? 2 : 1, "roughness");
    if (smooth && importer->sizeless_light)
        note_departure(importer, importer->sizeless_light, DEPARTS_POINT_CAUSTICS);
    return !smooth;
}

static void put_ior(Map map, Statement *statement) {
    const Parameter *given = parameter_peek(statement, "eta");
    if (given && !same(given->type, "float"))
        parameter_fault(statement, "eta", NOT_SUPPORTED ": kiln has no dispersion; give \"float eta\"");
    else
        put_number(map, "ior", parameter_float(statement, "eta", 1.5), "eta");
}

static void put_metal_constant(Importer *importer, Map map, Statement *statement, const char *name,
                               const char *copper) {
    const Parameter *given = parameter_peek(statement, name);
    const Triple *measured = NULL;
    if (!given || (given->word && same(given->type, "spectrum")))
        measured = metal_constant(parameter_word(statement, "spectrum", name, copper));
    put_triple(map, name, measured ? *measured : uniform_colour(importer, statement, name, 1), name);
}

static void read_diffuse(Importer *importer, Map map, Material *material) {
    put_reflectance(importer, map, &material->statement, "reflectance", 1);
}

static void read_conductor(Importer *importer, Map map, Material *material) {
    Statement *statement = &material->statement;
    if (!parameter_peek(statement, "reflectance")) {
        put_metal_constant(importer, map, statement, "eta", "metal-Cu-eta");
        put_metal_constant(importer, map, statement, "k", "metal-Cu-k");
    } else if (parameter_peek(statement, "eta") || parameter_peek(statement, "k")) {
        parameter_fault(statement, "reflectance", "stands for \"eta\" and \"k\"; give either it or them");
        parameters_pass_over(statement, (const char *const[]){"eta", "k", NULL});
    } else {
        put_reflectance(importer, map, statement, "reflectance", HIGHEST_METAL_REFLECTANCE);
    }
    put_roughness(importer, map, material);
    put_text(map, "multiscatter", "false", NULL);
}

static void read_dielectric(Importer *importer, Map map, Material *material) {
    put_ior(map, &material->statement);
    put_roughness(importer, map, material);
    put_text(map, "multiscatter", "false", NULL);
}

static void read_coated_diffuse(Importer *importer, Map map, Material *material) {
    Statement *statement = &material->statement;
    read_diffuse(importer, map, material);
    put_ior(map, statement);
    if (put_roughness(importer, map, material)) note_departure(importer, statement, DEPARTS_ROUGH_COAT);
    put_number(map, "thickness", uniform_float(importer, statement, "thickness", 0.01), "thickness");
    put_triple(map, "layer_albedo", uniform_colour(importer, statement, "albedo", 0), "albedo");
    put_number(map, "g", uniform_float(importer, statement, "g", 0), "g");
    put_number(map, "max_depth", parameter_integer(statement, "maxdepth", 10), "maxdepth");
    parameters_pass_over(statement, (const char *const[]){"nsamples", NULL});
}

static void convert(Importer *importer, Material *material) {
    static const struct {
        const char *name, *type;
        void (*read)(Importer *, Map, Material *);
    } MODELS[] = {{"diffuse", "diffuse", read_diffuse},
                  {"conductor", "metal", read_conductor},
                  {"dielectric", "glass", read_dielectric},
                  {"coateddiffuse", "layered", read_coated_diffuse},
                  {"interface", "none", NULL},
                  {"none", "none", NULL},
                  {"", "none", NULL}};
    Statement *statement = &material->statement;
    for (size_t i = 0; i < sizeof MODELS / sizeof *MODELS; i++) {
        if (!same(material->type, MODELS[i].name)) continue;
        Map map = map_new(importer, statement, MODELS[i].type);
        material->node = map.node;
        material->is_interface = !MODELS[i].read;
        if (material->is_interface) return;
        MODELS[i].read(importer, map, material);
        parameter_require_float(statement, "displacement", 0);
        parameter_require_word(statement, "normalmap", "");
        parameters_finish(statement);
        return;
    }
    const char *cause =
        NOT_SUPPORTED "; kiln has diffuse, conductor, dielectric, coateddiffuse and interface";
    if (material->named.defined)
        parameter_fault(statement, "type", cause);
    else
        statement_fault(statement, cause);
}

static void add_material(Importer *importer, Statement *statement, const char *type, Material *material) {
    add_defaults(importer, statement, "material");
    material->statement = *statement;
    material->type = type;
    importer->materials =
        arena_grow(&importer->scratch, importer->materials, importer->material_count, sizeof(Material *));
    importer->materials[importer->material_count++] = material;
}

void on_material(Importer *importer, Statement *statement) {
    Material *material = arena_take(&importer->scratch, 1, sizeof *material);
    add_material(importer, statement, statement->names[0], material);
    importer->state.material = material;
}

void on_make_named_material(Importer *importer, Statement *statement) {
    const char *type = parameter_word(statement, "string", "type", NULL);
    Material *material = registry_define(importer, statement, "material", sizeof *material);
    if (!type)
        statement_fault(statement, "needs a \"string type\"");
    else if (material)
        add_material(importer, statement, type, material);
}

void on_named_material(Importer *importer, Statement *statement) {
    importer->state.material =
        registry_mention(importer, statement, "material", statement->names[0], sizeof(Material));
}

void finish_materials(Importer *importer) {
    for (size_t i = 0; i < importer->material_count; i++) convert(importer, importer->materials[i]);
}
