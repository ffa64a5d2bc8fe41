#include "input/document.h"

#include <string.h>
#include <strings.h>

Node *node_new(Arena *arena, Place place, NodeKind kind) {
    Node *node = arena_take(arena, 1, sizeof *node);
    node->kind = kind;
    node->place = place;
    return node;
}

Node *node_text(Arena *arena, Place place, const char *text) {
    Node *node = node_new(arena, place, NODE_TEXT);
    node->text = arena_print(arena, "%s", text);
    return node;
}

Node *node_numbers(Arena *arena, Place place, const double *numbers, size_t count) {
    Node *node = node_new(arena, place, NODE_NUMBERS);
    double *copy = arena_take(arena, count, sizeof *copy);
    for (size_t i = 0; i < count; i++) copy[i] = numbers[i];
    node->numbers = copy;
    node->count = count;
    return node;
}

Node *node_number(Arena *arena, Place place, double number) { return node_numbers(arena, place, &number, 1); }

Node *node_object(Arena *arena, Place place, NodeKind kind, const void *object, uint64_t hash) {
    Node *node = node_new(arena, place, kind);
    node->object = object;
    node->hash = hash;
    return node;
}

void node_append(Arena *arena, Node *list, const Node *item) {
    list->items = arena_grow(arena, list->items, list->count, sizeof(const Node *));
    list->items[list->count++] = item;
}

void node_put(Arena *arena, Node *map, const char *key, const Node *value) {
    map->members = arena_grow(arena, map->members, map->count, sizeof *map->members);
    map->members[map->count++] = (Member){key, value->place, value};
}

const Member *node_member(const Node *map, const char *key) {
    if (!map || map->kind != NODE_MAP) return NULL;
    for (size_t i = 0; i < map->count; i++)
        if (strcasecmp(map->members[i].key, key) == 0) return &map->members[i];
    return NULL;
}
