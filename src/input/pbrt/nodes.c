#include "input/pbrt/importer.h"

static Place place_of(Map map, const char *name) {
    const Parameter *parameter = name ? parameter_peek(map.statement, name) : NULL;
    return parameter ? parameter->place : map.statement->place;
}

Map map_new(Importer *importer, const Statement *statement, const char *type) {
    Map map = {importer->arena, statement, node_new(importer->arena, statement->place, NODE_MAP)};
    if (type) put_text(map, "type", type, NULL);
    return map;
}

void put_numbers(Map map, const char *key, const double *numbers, size_t count, const char *parameter) {
    node_put(map.arena, map.node, key, node_numbers(map.arena, place_of(map, parameter), numbers, count));
}

void put_number(Map map, const char *key, double number, const char *parameter) {
    put_numbers(map, key, &number, 1, parameter);
}

void put_triple(Map map, const char *key, Triple value, const char *parameter) {
    put_numbers(map, key, value.at, 3, parameter);
}

void put_text(Map map, const char *key, const char *text, const char *parameter) {
    node_put(map.arena, map.node, key, node_text(map.arena, place_of(map, parameter), text));
}

void put_true(Map map, const char *key, bool flag) {
    if (flag) put_text(map, key, "true", NULL);
}

void put_transform(Map map, Affine transform) {
    double numbers[12];
    memcpy(numbers, transform.m, sizeof numbers);
    Map step = {map.arena, map.statement, node_new(map.arena, map.statement->place, NODE_MAP)};
    put_numbers(step, "matrix", numbers, 12, NULL);
    Node *steps = node_new(map.arena, map.statement->place, NODE_LIST);
    node_append(map.arena, steps, step.node);
    node_put(map.arena, map.node, "transform", steps);
}

void put_float_parameter(Map map, Statement *statement, const char *key, const char *parameter) {
    const double *number = parameter_numbers(statement, "float", parameter, 1);
    if (number) put_number(map, key, *number, parameter);
}
