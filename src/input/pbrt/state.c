/* Blocks, and the attributes that they save. */
#include "input/pbrt/importer.h"

void on_world_begin(Importer *importer, Statement *statement) {
    on_identity(importer, statement);
    name_coordinate_system(importer, "world", affine_identity());
    importer->in_world = true;
}

void on_attribute_begin(Importer *importer, Statement *statement) {
    Block *block = arena_take(&importer->scratch, 1, sizeof *block);
    *block = (Block){importer->state, statement, importer->blocks};
    importer->blocks = block;
}

static void close_block(Importer *importer, const Statement *statement, bool is_object) {
    const Block *block = importer->blocks;
    if (!block) {
        statement_fault(statement, "has no block to end");
        return;
    }
    if (same(block->opening->directive, "ObjectBegin") != is_object)
        faults_add(&importer->faults, statement->place, "%s cannot end the %s of line %d",
                   statement->directive, block->opening->directive, block->opening->place.line);
    importer->state = block->saved;
    importer->blocks = block->outer;
}

void on_attribute_end(Importer *importer, Statement *statement) { close_block(importer, statement, false); }

void on_object_begin(Importer *importer, Statement *statement) {
    on_attribute_begin(importer, statement);
    if (importer->object != &importer->world) statement_fault(statement, "is inside another object");
    Object *object = registry_define(importer, statement, "object", sizeof *object);
    if (object) importer->object = object;
}

void on_object_end(Importer *importer, Statement *statement) {
    close_block(importer, statement, true);
    importer->object = &importer->world;
}

void on_reverse_orientation(Importer *importer, Statement *statement) {
    (void)statement;
    importer->state.reversed = !importer->state.reversed;
}

/* The list without the default that `newer` replaces, so that it does not grow with the scene. */
static const Default *without(Importer *importer, const Default *list, const Default *newer) {
    const Default *kept = NULL;
    for (; list; list = list->earlier) {
        if (same(list->target, newer->target) && same(list->parameter.name, newer->parameter.name)) continue;
        Default *copy = arena_take(&importer->scratch, 1, sizeof *copy);
        *copy = (Default){list->target, list->parameter, kept};
        kept = copy;
    }
    return kept;
}

static size_t count_defaults(const Default *list) {
    size_t count = 0;
    for (; list; list = list->earlier) count++;
    return count;
}

void on_attribute(Importer *importer, Statement *statement) {
    enum { MOST_DEFAULTS = 64 };
    static const char *const TARGETS[] = {"shape", "light", "material", "medium", "texture", NULL};
    if (!is_one_of(statement->names[0], TARGETS))
        statement_fault(statement, "must name shape, light, material, medium or texture");
    for (size_t i = 0; i < statement->parameter_count; i++) {
        if (count_defaults(importer->state.defaults) == MOST_DEFAULTS) {
            statement_fault(statement, "goes past the limit of 64 attributes at a time");
            return;
        }
        Default *added = arena_take(&importer->scratch, 1, sizeof *added);
        *added = (Default){statement->names[0], statement->parameters[i], NULL};
        added->earlier = without(importer, importer->state.defaults, added);
        importer->state.defaults = added;
    }
}

void add_defaults(Importer *importer, Statement *statement, const char *target) {
    /* A default may be meant for another type of shape or material, so it need not be read. These would
     * change the answer wherever they are given. */
    static const char *const LACKING[] = {"displacement", "normalmap",        "portal", "preset",
                                          "temperature",  "emissionfilename", NULL};
    for (const Default *given = importer->state.defaults; given; given = given->earlier) {
        if (!same(given->target, target) || parameter_peek(statement, given->parameter.name)) continue;
        statement->parameters = arena_grow(&importer->scratch, statement->parameters,
                                           statement->parameter_count, sizeof(Parameter));
        Parameter *parameter = &statement->parameters[statement->parameter_count++];
        *parameter = given->parameter;
        parameter->used = !is_one_of(parameter->name, LACKING);
    }
}
