#include "input/yaml_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

static int add_text(yaml_document_t *out, const char *text, yaml_scalar_style_t style) {
    return yaml_document_add_scalar(out, NULL, (const yaml_char_t *)text, -1, style);
}

static bool is_scalar(const Node *node) { return node->kind == NODE_TEXT || node->kind == NODE_EMPTY; }

static int add_node(yaml_document_t *out, const Node *node);

static int add_list(yaml_document_t *out, const Node *list) {
    bool flat = list->count == 0 || is_scalar(list->items[0]);
    int id = yaml_document_add_sequence(out, NULL, flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_ANY_SEQUENCE_STYLE);
    for (size_t i = 0; i < list->count; i++)
        yaml_document_append_sequence_item(out, id, add_node(out, list->items[i]));
    return id;
}

static int add_map(yaml_document_t *out, const Node *map) {
    int id = yaml_document_add_mapping(out, NULL, YAML_ANY_MAPPING_STYLE);
    for (size_t i = 0; i < map->count; i++) {
        int key = add_text(out, map->members[i].key, YAML_ANY_SCALAR_STYLE);
        yaml_document_append_mapping_pair(out, id, key, add_node(out, map->members[i].value));
    }
    return id;
}

static int add_node(yaml_document_t *out, const Node *node) {
    if (node->kind == NODE_LIST) return add_list(out, node);
    if (node->kind == NODE_MAP) return add_map(out, node);
    if (node->kind != NODE_TEXT) return add_text(out, "null", YAML_PLAIN_SCALAR_STYLE);
    bool looks_null = !*node->text || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0;
    return add_text(out, node->text, looks_null ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

const char *yaml_text_write(const Node *document, Arena *arena) {
    char *buffer = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&buffer, &size);
    yaml_document_t out;
    yaml_document_initialize(&out, NULL, NULL, NULL, 1, 1);
    add_node(&out, document);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_dump(&emitter, &out); /* deletes `out` */
    yaml_emitter_delete(&emitter);
    fclose(stream);
    const char *text = arena_print(arena, "%s", buffer);
    free(buffer);
    return text;
}
