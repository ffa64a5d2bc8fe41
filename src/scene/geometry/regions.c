/* The regions: the insides of closed shapes that hold a medium or refract. */
#include "scene/geometry/regions.h"
#include "scene/camera.h"

#include "scene/geometry/builder.h"

#include <stdlib.h>

typedef struct {
    double volume;
    int32_t shape;
} Enclosure;

int32_t side_key(int medium) {
    return medium == NO_MEDIUM ? 0 : (medium + 1) << REGION_SHIFT | REGION_UNBOUNDED;
}

static void build_explicit_sides(GeometryBuilder *builder, Region *regions) {
    const Description *description = builder->description;
    for (size_t medium = 0; medium < description->medium_count; medium++)
        regions[medium + 1] = (Region){(int32_t)medium, 1};
    int32_t used = 0;
    for (size_t i = 0; i < builder->tables->viewpoint_count; i++)
        used |= side_key(builder->tables->viewpoints[i].sensor->camera.medium);
    for (size_t i = 0; i < description->shape_count; i++) {
        const ShapeSpec *spec = &description->shapes[i];
        if (!spec->has_sides) continue;
        used |= builder->shapes[i].region = side_key(spec->interior);
        used |= builder->shapes[i].front_region = side_key(spec->exterior);
    }
    builder->geometry->stack_depth = builder->geometry->has_sides = used != 0;
}

/* What the shape encloses; 0 if it is open. A plane with a medium behind it encloses a half-space. */
static double volume_within(GeometryBuilder *builder, size_t index) {
    const ShapeSpec *spec = &builder->description->shapes[index];
    double scale = fabs(affine_determinant(builder->drafts[index].to_world));
    if (spec->type == SHAPE_SPHERE) return 4 * M_PI / 3 * scale;
    if (spec->type == SHAPE_BOX) return scale;
    if (spec->type == SHAPE_PLANE) return spec->interior == NO_MEDIUM ? 0 : INFINITY;
    MeshInfo *mesh = builder->drafts[index].mesh;
    if (!mesh) return 0;
    if (!mesh->has_volume) mesh->volume = enclosed_volume(spec->mesh, mesh->bounds);
    mesh->has_volume = true;
    return mesh->volume * scale;
}

static int larger_first(const void *first, const void *second) {
    const Enclosure *a = first, *b = second;
    return a->volume != b->volume ? (a->volume < b->volume) - (a->volume > b->volume) : a->shape - b->shape;
}

/* Of two shapes of the same volume, to this share, one with a medium prevails over one without. */
static const double SAME_VOLUME = 1e-12;

static void note_filled_glass(GeometryBuilder *builder, const Enclosure *enclosures, size_t count) {
    for (size_t i = 1; i < count; i++) {
        int32_t outer = enclosures[i - 1].shape, inner = enclosures[i].shape;
        if (inner < outer && enclosures[i - 1].volume < enclosures[i].volume * (1 + 2 * SAME_VOLUME) &&
            builder->shapes[inner].flags & builder->shapes[outer].flags & SHAPE_PRECISE &&
            bounds_overlap(builder->shapes[inner].bounds, builder->shapes[outer].bounds))
            note_correction(
                &builder->tables->notes, "filled-glass",
                "left out a medium that exactly fills a piece of glass, if it came first in the job");
    }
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
        enclosures[(*count)++] =
            (Enclosure){fabs(volume) * (spec->interior == NO_MEDIUM ? 1 + SAME_VOLUME : 1), (int32_t)i};
    }
    qsort(enclosures, *count, sizeof *enclosures, larger_first);
    note_filled_glass(builder, enclosures, *count);
    return true;
}

static Bounds camera_bounds(const Tables *tables, const CameraSpec *camera) {
    double reach = camera->aperture;
    for (int side = 0; camera->type == CAMERA_ORTHOGRAPHIC && side < 4; side++)
        reach = fmax(reach, camera->aperture + fabs(camera->window[side]));
    Bounds film = {{(float)-reach, (float)-reach, 0}, {(float)reach, (float)reach, 0}};
    return bounds_padded(bounds_mapped(film, tables_place(tables, camera->to_world)));
}

static bool may_hold_camera(const Tables *tables, Bounds bounds) {
    for (size_t i = 0; i < tables->viewpoint_count; i++)
        if (bounds_overlap(bounds, camera_bounds(tables, &tables->viewpoints[i].sensor->camera))) return true;
    return false;
}

/* The inside of a closed, opaque lamp cannot be seen from outside. Rays cannot tell that if the lamp is
 * nearly as small as their rounding error, so a small one is made to emit outward only. A mesh must be
 * star-shaped, or its parts might be wound in opposite ways. */
static void hide_insides_of_lamps(GeometryBuilder *builder) {
    const double small = 0.01, tiny = 0.001; /* of its distance from the sensors */
    for (size_t i = 0; i < builder->description->shape_count; i++) {
        const ShapeSpec *spec = &builder->description->shapes[i];
        Shape *shape = &builder->shapes[i];
        int32_t kind = shape->flags & (SHAPE_EMITS | SHAPE_TWO_SIDED | SHAPE_NULL | SHAPE_GLASS);
        if (kind != (SHAPE_EMITS | SHAPE_TWO_SIDED) || spec->type == SHAPE_PLANE) continue;
        double size = triple_length(bounds_size(shape->bounds)) /
                      farthest_sensor(builder->tables, bounds_centre(shape->bounds));
        if (size > small || may_hold_camera(builder->tables, shape->bounds)) continue;
        double volume = volume_within(builder, i);
        int32_t flags = (shape->flags & ~SHAPE_REVERSED) | (volume < 0 ? SHAPE_REVERSED : 0);
        if (volume == 0 || (spec->has_sides && flags != shape->flags)) continue;
        bool is_mesh = builder->drafts[i].mesh;
        if (is_mesh && !is_star_shaped(spec->mesh)) continue;
        shape->flags = flags & ~SHAPE_TWO_SIDED;
        if (is_mesh && size < tiny)
            note_correction(&builder->tables->notes, "tiny-lamps",
                            "let the inside of a tiny two-sided mesh lamp shine through it");
    }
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
        depth += builder->drafts[enclosures[i].shape].mesh ? MAX_STACK_DEPTH / 2 : 1;
    if (depth == 1 && !may_have_contents(builder, enclosures[0].shape)) return 0;
    return depth < MAX_STACK_DEPTH ? (int32_t)depth : MAX_STACK_DEPTH;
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
    geometry->stack_depth = depth_needed(builder, enclosures, count);
    for (size_t i = 0; i < count && geometry->stack_depth; i++) {
        const ShapeSpec *spec = &description->shapes[enclosures[i].shape];
        Shape *shape = &builder->shapes[enclosures[i].shape];
        bool glass = shape->flags & SHAPE_GLASS, plane = spec->type == SHAPE_PLANE;
        regions[i + 1] =
            (Region){spec->interior, glass ? (float)description->materials[spec->material].ior : 1};
        shape->region =
            (int32_t)(i + 1) << REGION_SHIFT | (glass ? REGION_REFRACTS : 0) | (plane ? REGION_UNBOUNDED : 0);
        if (plane || may_hold_camera(builder->tables, shape->bounds))
            around[geometry->around_camera_count++] = enclosures[i].shape;
    }
    return true;
}

bool build_regions(GeometryBuilder *builder) {
    const Description *description = builder->description;
    size_t most = description->explicit_sides ? description->medium_count : description->shape_count;
    Region *regions =
        tables_add(builder->tables, &builder->geometry->regions, most + 1, sizeof *regions, builder->error);
    if (!regions) return false;
    regions[0] = (Region){NO_MEDIUM, 1};
    hide_insides_of_lamps(builder);
    if (!description->explicit_sides) return build_nesting(builder, regions);
    build_explicit_sides(builder, regions);
    return true;
}
