/* Builds a tree over boxes by the surface area heuristic, with bins (Wald 2007). */
#ifndef KILN_SCENE_GEOMETRY_TREE_H
#define KILN_SCENE_GEOMETRY_TREE_H

#include "scene/geometry/bounds.h"

typedef struct {
    float node_cost; /* relative to testing one item */
    int32_t largest_leaf;
    int32_t lanes; /* how many unrelated rays walk the tree together */
} TreeStyle;

typedef struct {
    Subtree root;
    TreeNode *nodes;
    int32_t node_count;
    int32_t *order; /* a leaf is a range of these box numbers */
} BoxTree;

/* Call free_box_tree after a failure too. */
bool build_box_tree(const Bounds *boxes, int32_t count, TreeStyle style, BoxTree *tree, KilnError *error);
void free_box_tree(BoxTree *tree);

#endif
