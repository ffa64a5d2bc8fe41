/* A job as it was written: a tree of maps, lists and scalars, not yet checked. Both the YAML and the pbrt
 * reader make one, and input/schema/ turns it into a Description. A node may have several parents. */
#ifndef KILN_INPUT_DOCUMENT_H
#define KILN_INPUT_DOCUMENT_H

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

typedef enum {
    NODE_EMPTY, /* YAML's null */
    NODE_TEXT,
    NODE_NUMBERS, /* packed; stands for a list of numbers or, if there is only one, for that number */
    NODE_LIST,
    NODE_MAP,
    NODE_MESH,  /* a TriangleMesh, in place of a file's name */
    NODE_VOXELS /* Voxels, likewise */
} NodeKind;

typedef struct Node Node;

typedef struct {
    const char *key;
    Place place; /* of the key */
    const Node *value;
} Member;

struct Node {
    NodeKind kind;
    Place place;
    size_t count; /* of numbers, items or members */
    union {
        const char *text;
        const double *numbers;
        const Node **items;
        Member *members;
        const void *object;
    };
    uint64_t hash; /* of an object's contents: see input/hash.h */
};

/* An empty node, list or map. */
Node *node_new(Arena *arena, Place place, NodeKind kind);
/* These copy their text and numbers. */
Node *node_text(Arena *arena, Place place, const char *text);
Node *node_numbers(Arena *arena, Place place, const double *numbers, size_t count);
Node *node_number(Arena *arena, Place place, double number);
Node *node_object(Arena *arena, Place place, NodeKind kind, const void *object, uint64_t hash);

void node_append(Arena *arena, Node *list, const Node *item);
/* Adds a member, written at the value's place. The key is not copied. */
void node_put(Arena *arena, Node *map, const char *key, const Node *value);
/* The first member with this key in any case, or NULL. `map` may be NULL or no map. */
const Member *node_member(const Node *map, const char *key);

#endif
