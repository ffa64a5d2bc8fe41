#include "input/pbrt/importer.h"

/* The light's colour times "scale" and, if it is given, times `measure` / `unit`. */
static Triple scaled_colour(Statement *statement, const char *name, const char *measure, double unit) {
    double amount = measure ? parameter_float(statement, measure, 0) : 0;
    return triple_scale(parameter_light(statement, name, 1),
                        parameter_float(statement, "scale", 1) * (amount > 0 ? amount / unit : 1));
}

static void read_infinite(Map map, Statement *statement, Affine transform) {
    const char *file = parameter_word(statement, "string", "filename", "");
    put_triple(map, "radiance", scaled_colour(statement, "L", *file ? NULL : "illuminance", M_PI), "scale");
    if (!*file) return;
    if (parameter_peek(statement, "L"))
        parameter_fault(statement, "L", "cannot be given with a \"filename\"");
    if (parameter_peek(statement, "illuminance"))
        parameter_fault(statement, "illuminance", NOT_SUPPORTED " with a \"filename\"; use \"scale\"");
    put_text(map, "file", file, "filename");
    put_text(map, "layout", "octahedral", NULL);
    put_transform(map, transform);
}

static void read_distant(Map map, Statement *statement, Affine transform) {
    Triple toward = triple_sub(parameter_point(statement, "from", triple(0, 0, 0)),
                               parameter_point(statement, "to", triple(0, 0, 1)));
    put_triple(map, "toward", affine_vector(transform, toward), "from");
    put_triple(map, "irradiance", scaled_colour(statement, "L", "illuminance", 1), "scale");
    put_number(map, "angle", 0, NULL);
}

static void read_point_light(Map map, Statement *statement, Affine transform) {
    put_triple(map, "position", affine_point(transform, parameter_point(statement, "from", triple(0, 0, 0))),
               "from");
    put_triple(map, "intensity", scaled_colour(statement, "I", "power", 4 * M_PI), "scale");
}

void on_light_source(Importer *importer, Statement *statement) {
    static const struct {
        const char *name, *type;
        void (*read)(Map, Statement *, Affine);
    } LIGHTS[] = {{"infinite", "environment", read_infinite},
                  {"distant", "sun", read_distant},
                  {"point", "point", read_point_light}};
    add_defaults(importer, statement, "light");
    for (size_t i = 0; i < sizeof LIGHTS / sizeof *LIGHTS; i++) {
        if (!same(statement->names[0], LIGHTS[i].name)) continue;
        Map map = map_new(importer, statement, LIGHTS[i].type);
        LIGHTS[i].read(map, statement, importer->state.transform);
        if (LIGHTS[i].read != read_infinite) importer->sizeless_light = statement;
        parameters_finish(statement);
        node_append(importer->arena, importer->lights, map.node);
        return;
    }
    statement_fault(statement, NOT_SUPPORTED "; kiln has infinite, distant and point");
}

void on_area_light_source(Importer *importer, Statement *statement) {
    if (!same(statement->names[0], "diffuse")) {
        statement_fault(statement, NOT_SUPPORTED "; kiln has diffuse");
        return;
    }
    add_defaults(importer, statement, "light");
    AreaLight *light = arena_take(&importer->scratch, 1, sizeof *light);
    light->radiance = scaled_colour(statement, "L", NULL, 1);
    light->two_sided = parameter_flag(statement, "twosided", false);
    light->power = parameter_float(statement, "power", 0);
    light->statement = statement;
    parameter_require_word(statement, "filename", "");
    parameters_finish(statement);
    importer->state.area_light = light;
}
