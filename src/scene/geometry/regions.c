/* The regions: the insides of closed shapes that hold a medium or refract. */
#include "scene/geometry/builder.h"
#include "scene/geometry/tree.h"

#include <stdlib.h>

typedef struct {
    double volume;
    int32_t shape;
    int level; /* how many steps its faces are drawn in */
} Enclosure;

static int32_t side_key(int medium) {
    return medium == NO_MEDIUM ? 0 : (medium + 1) << REGION_SHIFT | REGION_UNBOUNDED;
}

static void build_explicit_sides(GeometryBuilder *builder, Region *regions) {
    const Description *description = builder->description;
    for (size_t medium = 0; medium < description->medium_count; medium++)
        regions[medium + 1] = (Region){(int32_t)medium, 1};
    int32_t used = builder->geometry->camera_region = side_key(description->camera.medium);
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        if (!spec->has_sides) continue;
        used |= builder->shapes[i].region = side_key(spec->interior);
        used |= builder->shapes[i].front_region = side_key(spec->exterior);
    }
    builder->geometry->region_depth = used != 0;
}

/* What the shape encloses; 0 if it is open. A plane with a medium behind it encloses a half-space. */
static double volume_within(GeometryBuilder *builder, size_t index) {
    const ShapeSpec *spec = &builder->description->shapes[index];
    double scale = fabs(affine_determinant(builder->drafts[index].to_world));
    if (spec->type == SHAPE_SPHERE) return 4 * M_PI / 3 * scale;
    if (spec->type == SHAPE_BOX) return scale;
    if (spec->type == SHAPE_PLANE) return spec->interior == NO_MEDIUM ? 0 : INFINITY;
    MeshFacts *mesh = builder->drafts[index].mesh;
    if (!mesh) return 0;
    if (!mesh->has_volume) mesh->volume = enclosed_volume(spec->mesh, mesh->bounds);
    mesh->has_volume = true;
    return mesh->volume * scale;
}

static int larger_first(const void *first, const void *second) {
    const Enclosure *a = first, *b = second;
    return a->volume != b->volume ? (a->volume < b->volume) - (a->volume > b->volume) : a->shape - b->shape;
}

static bool find_enclosures(GeometryBuilder *builder, Enclosure *enclosures, size_t *count) {
    for (size_t i = 0; i < builder->description->shape_count; i++) {
        const ShapeSpec *spec = &builder->description->shapes[i];
        Shape *shape = &builder->shapes[i];
        if (spec->interior == NO_MEDIUM && !(shape->flags & SHAPE_GLASS)) continue;
        double volume = volume_within(builder, i);
        if (volume == 0 && spec->interior != NO_MEDIUM)
            return refuse(
                builder->error, spec->place,
                "an interior needs a closed shape, with no holes and all its faces wound the same way");
        if (volume == 0) continue;
        /* The inside is what the shape encloses, whichever way it is wound. */
        shape->flags = (shape->flags & ~SHAPE_REVERSED) | (volume < 0 ? SHAPE_REVERSED : 0);
        enclosures[(*count)++] = (Enclosure){fabs(volume), (int32_t)i, 0};
    }
    qsort(enclosures, *count, sizeof *enclosures, larger_first);
    return true;
}

/* A huge box's face at 0 needs parting only as far as coordinates go in and around the frame. */
static double near_face_reach(const GeometryBuilder *builder, int32_t index, Affine to_local, int axis) {
    const double frames = 100;
    if (shape_form(&builder->shapes[index]) != FORM_BOX) return INFINITY;
    const Tables *tables = builder->tables;
    double view = tables->origin_depth - tables->start_depth + tables->frame_width;
    return frames * (view * triple_length(affine_row(to_local, axis)) + fabs(to_local.m[axis][3])) + ROUNDING;
}

/* Draws a shape's faces in by a few times the rounding error, so that a ray meets them one at a time where
 * they lie on another surface: fog on a floor, or water in a tank. It must fall behind those of a lower
 * `level`, also as the camera sees them. */
static void shrink(GeometryBuilder *builder, int32_t index, int level) {
    Draft *draft = &builder->drafts[index];
    Bounds local = standard_bounds(builder, (size_t)index), world = builder->shapes[index].bounds;
    Affine to_local = affine_inverse(draft->to_world);
    bool flat_faces = shape_form(&builder->shapes[index]) != FORM_SPHERE;
    Triple factors, shift;
    for (int axis = 0; axis < 3; axis++) {
        Triple row = affine_row(to_local, axis);
        double own = 3 * (reach_along(world, row) + fabs(to_local.m[axis][3]));
        double seen = viewing_distance(builder, world) * triple_length(row),
               size = bounds_size(local).at[axis];
        double reach[2] = {fmin(own, near_face_reach(builder, index, to_local, axis)), own}, inset[2];
        for (int side = 0; side < 2; side++)
            inset[side] =
                fmin(ROUNDING * (flat_faces * reach[side] + level * (reach[side] + seen)), 5e-3 * size);
        factors.at[axis] = 1 - (inset[0] + inset[1]) / size;
        shift.at[axis] = local.low[axis] * (1 - factors.at[axis]) + inset[0];
    }
    draft->to_world =
        affine_then(affine_then(affine_scaling(factors), affine_translation(shift)), draft->to_world);
}

/* A sphere can lie only on one that is all but the same. */
static bool may_lie_on(const GeometryBuilder *builder, const Enclosure *inner, const Enclosure *outer) {
    const Shape *shape = &builder->shapes[inner->shape];
    if (shape_form(shape) != FORM_SPHERE) return true;
    const ShapeSpec *specs = builder->description->shapes;
    Triple apart = triple_sub(affine_column(specs[inner->shape].to_world, 3),
                              affine_column(specs[outer->shape].to_world, 3));
    double radius = cbrt(inner->volume), tolerance = (shape->flags & SHAPE_CLOSE ? 1e-10 : 1e-5) * radius;
    return triple_length(apart) + fabs(cbrt(outer->volume) - radius) < tolerance;
}

typedef struct {
    const GeometryBuilder *builder;
    Enclosure *enclosures;
    Bounds *boxes; /* of each */
    BoxTree tree;
} Nesting;

/* Adds a bit for each level that an earlier enclosure rules out: its own if the two overlap, and all up to
 * that if it holds this one's centre. Only so many neighbours are asked. */
static void bar_levels(const Nesting *nesting, Subtree at, int32_t index, unsigned *barred, int *to_ask) {
    const BoxTree *tree = &nesting->tree;
    Bounds box = nesting->boxes[index], centre = bounds_of_point(narrow_triple(bounds_centre(box)));
    for (int32_t i = at.first; i < at.first + at.count; i++) {
        int32_t other = tree->order[i];
        if (other >= index || !bounds_overlap(nesting->boxes[other], box)) continue;
        --*to_ask;
        if (!may_lie_on(nesting->builder, &nesting->enclosures[index], &nesting->enclosures[other])) continue;
        unsigned bit = 1u << nesting->enclosures[other].level;
        *barred |= bounds_overlap(nesting->boxes[other], centre) ? 2 * bit - 1 : bit;
    }
    for (int side = 0; at.count == BRANCH && side < 2 && *to_ask > 0; side++)
        if (bounds_overlap(tree->nodes[at.first].bounds[side], box))
            bar_levels(nesting, tree->nodes[at.first].child[side], index, barred, to_ask);
}

static int free_level(const Nesting *nesting, int32_t index) {
    unsigned barred = 0;
    int to_ask = 64, level = 0;
    bar_levels(nesting, nesting->tree.root, index, &barred, &to_ask);
    while (level < MAX_REGIONS && barred >> level & 1) level++;
    return level;
}

static bool part_touching_faces(GeometryBuilder *builder, Enclosure *enclosures, size_t count) {
    Nesting nesting = {builder, enclosures, .boxes = builder_scratch(builder, count, sizeof(Bounds))};
    if (!nesting.boxes) return false;
    for (size_t i = 0; i < count; i++) nesting.boxes[i] = builder->shapes[enclosures[i].shape].bounds;
    bool built =
        build_box_tree(nesting.boxes, (int32_t)count, (TreeStyle){1, 4, 1}, &nesting.tree, builder->error);
    for (int32_t i = 0; built && i < (int32_t)count; i++) {
        if (shape_form(&builder->shapes[enclosures[i].shape]) == FORM_PLANE) continue;
        enclosures[i].level = free_level(&nesting, i);
        shrink(builder, enclosures[i].shape, enclosures[i].level);
    }
    free_box_tree(&nesting.tree);
    return built;
}

static Bounds camera_bounds(const GeometryBuilder *builder) {
    const CameraSpec *camera = &builder->description->camera;
    double reach = camera->aperture;
    for (int side = 0; camera->orthographic && side < 4; side++)
        reach = fmax(reach, camera->aperture + fabs(camera->window[side]));
    Bounds film = {{(float)-reach, (float)-reach, 0}, {(float)reach, (float)reach, 0}};
    return bounds_padded(bounds_mapped(film, tables_place(builder->tables, camera->to_world)));
}

/* Whether a medium, or a surface whose index of refraction is relative to the shape's, may lie within it. */
static bool may_have_contents(const GeometryBuilder *builder, int32_t index) {
    const Description *description = builder->description;
    const Shape *own = &builder->shapes[index];
    for (const Shape *other = builder->shapes; other < builder->shapes + description->shape_count; other++)
        if (other != own && other->flags & SHAPE_HAS_INDEX &&
            (shape_form(other) == FORM_PLANE || bounds_overlap(other->bounds, own->bounds)))
            return true;
    return description->shapes[index].interior != NO_MEDIUM;
}

/* A lone, empty piece of glass needs no tracking: the side that a ray meets tells all. */
static int32_t depth_needed(const GeometryBuilder *builder, const Enclosure *enclosures, size_t count) {
    size_t depth = 0;
    for (size_t i = 0; i < count; i++)
        depth += builder->drafts[enclosures[i].shape].mesh ? MAX_REGIONS / 2 : 1;
    if (depth == 1 && !may_have_contents(builder, enclosures[0].shape)) return 0;
    return depth < MAX_REGIONS ? (int32_t)depth : MAX_REGIONS;
}

static bool build_nesting(GeometryBuilder *builder, Region *regions) {
    const Description *description = builder->description;
    Geometry *geometry = builder->geometry;
    size_t count = 0;
    Enclosure *enclosures = builder_scratch(builder, description->shape_count, sizeof *enclosures);
    if (!enclosures || !find_enclosures(builder, enclosures, &count)) return false;
    int32_t *around =
        tables_add(builder->tables, &geometry->around_camera, count, sizeof *around, builder->error);
    if (!around) return false;
    geometry->region_depth = depth_needed(builder, enclosures, count);
    Bounds camera = camera_bounds(builder);
    for (size_t i = 0; i < count && geometry->region_depth; i++) {
        const ShapeSpec *spec = &description->shapes[enclosures[i].shape];
        Shape *shape = &builder->shapes[enclosures[i].shape];
        bool glass = shape->flags & SHAPE_GLASS, plane = spec->type == SHAPE_PLANE;
        regions[i + 1] =
            (Region){spec->interior, glass ? (float)description->materials[spec->material].ior : 1};
        shape->region =
            (int32_t)(i + 1) << REGION_SHIFT | (glass ? REGION_REFRACTS : 0) | (plane ? REGION_UNBOUNDED : 0);
        if (plane || bounds_overlap(shape->bounds, camera))
            around[geometry->around_camera_count++] = enclosures[i].shape;
    }
    return part_touching_faces(builder, enclosures, count);
}

bool build_regions(GeometryBuilder *builder) {
    const Description *description = builder->description;
    size_t most = description->pbrt_surfaces ? description->medium_count : description->shape_count;
    Region *regions =
        tables_add(builder->tables, &builder->geometry->regions, most + 1, sizeof *regions, builder->error);
    if (!regions) return false;
    regions[0] = (Region){NO_MEDIUM, 1};
    if (!description->pbrt_surfaces) return build_nesting(builder, regions);
    build_explicit_sides(builder, regions);
    return true;
}
