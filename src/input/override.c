#include "input/override.h"

#include "input/yaml_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Node *value;
    Place place;
    Arena *arena;
    KilnError *error;
} Override;

static const Node *with_value(const Override *override, const Node *node, char *path, int depth);

static const Node *with_item(const Override *override, const Node *list, const char *step, char *rest,
                             int depth) {
    char *end;
    size_t index = strtoul(step, &end, 10);
    if (!isdigit((unsigned char)*step) || *end || index > list->count) {
        refuse(override->error, override->place,
               "'%.60s' is not an item of this list of %zu; count from 0, or use %zu to add one", step,
               list->count, list->count);
        return NULL;
    }
    Node *copy = node_new(override->arena, list->place, NODE_LIST);
    for (size_t i = 0; i < list->count; i++)
        node_append(override->arena, copy,
                    list->kind == NODE_LIST ? list->items[i]
                                            : node_number(override->arena, list->place, list->numbers[i]));
    if (index == list->count) node_append(override->arena, copy, NULL);
    copy->items[index] = with_value(override, copy->items[index], rest, depth + 1);
    return copy->items[index] ? copy : NULL;
}

static const Node *with_member(const Override *override, const Node *map, const char *key, char *rest,
                               int depth) {
    const Member *old = node_member(map, key);
    const Node *value = with_value(override, old ? old->value : NULL, rest, depth + 1);
    if (!value) return NULL;
    Node *copy = node_new(override->arena, map->place, NODE_MAP);
    for (size_t i = 0; i < map->count; i++) {
        const Member *member = &map->members[i];
        node_put(override->arena, copy, member->key, member == old ? value : member->value);
        if (member != old) copy->members[i].place = member->place;
    }
    if (!old) node_put(override->arena, copy, key, value);
    return copy;
}

/* `node` is NULL where the path leads beyond what the document holds. */
static const Node *with_value(const Override *override, const Node *node, char *path, int depth) {
    if (!path) return override->value;
    const char *step = strsep(&path, ".");
    bool is_index = isdigit((unsigned char)*step);
    if (!*step || depth > MAX_YAML_DEPTH) {
        refuse(override->error, override->place, "the key must be a path such as volumes.0.phase.g");
        return NULL;
    }
    if (!node || node->kind == NODE_EMPTY)
        node = node_new(override->arena, override->place, is_index ? NODE_LIST : NODE_MAP);
    if (node->kind == NODE_TEXT && isalpha((unsigned char)*node->text) && !is_index) {
        Node *long_form = node_new(override->arena, node->place, NODE_MAP); /* of `material: glass` */
        node_put(override->arena, long_form, "type", node);
        node = long_form;
    }
    if (node->kind == NODE_MAP) return with_member(override, node, step, path, depth);
    if (node->kind == NODE_LIST || node->kind == NODE_NUMBERS)
        return with_item(override, node, step, path, depth);
    refuse(override->error, override->place, "a single value has no part '%.60s'; set the whole value", step);
    return NULL;
}

const Node *override_apply(const Node *document, const char *assignment, Arena *arena, KilnError *error) {
    Place place = {arena_print(arena, "--set %.200s", assignment), 0};
    const char *equals = strchr(assignment, '=');
    if (!equals) {
        refuse(error, place, "write KEY=VALUE, as in volumes.0.phase.g=0.5");
        return NULL;
    }
    Override override = {yaml_text_read(equals + 1, strlen(equals + 1), place, arena, error), place, arena,
                         error};
    if (!override.value) return NULL;
    return with_value(&override, document, arena_print(arena, "%.*s", (int)(equals - assignment), assignment),
                      1);
}
