/* Whether a mesh is closed. Around a closed surface, the line integrals of any field along the edges of its
 * triangles cancel. Unlike pairing the edges, this holds with unwelded seams and T-junctions too. */
#include "scene/geometry/builder.h"

enum { FIELD_COUNT = 3 };

/* The field `along` (across . x + offset)^5, in the box [-1, 1]^3. No symmetry of a mesh hides from these. */
static const struct {
    Triple across, along;
    double offset;
} FIELDS[FIELD_COUNT] = {{{{0.41, 0.17, -0.23}}, {{-0.3, 0.9, 0.2}}, 0.61},
                         {{{-0.13, 0.43, 0.29}}, {{0.2, -0.4, 0.9}}, -0.57},
                         {{{0.19, -0.31, 0.37}}, {{0.9, 0.3, -0.2}}, 0.53}};

/* About the area of the smallest hole that is noticed, in that box. */
static const double LARGEST_GAP = 1e-4;

static double edge_integral(int field, Triple from, Triple to) {
    double a = triple_dot(FIELDS[field].across, from) + FIELDS[field].offset;
    double b = triple_dot(FIELDS[field].across, to) + FIELDS[field].offset;
    double mean = (a + b) * (a * a * a * a + a * a * b * b + b * b * b * b) / 6;
    return mean * triple_dot(FIELDS[field].along, triple_sub(to, from));
}

double enclosed_volume(const TriangleMesh *mesh, Bounds bounds) {
    Triple centre = bounds_centre(bounds), half = triple_scale(bounds_size(bounds), 0.5);
    if (!(triple_min(half) > 0)) return 0;
    double volume = 0, gaps[FIELD_COUNT] = {0};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Triple p[3];
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                p[corner].at[axis] =
                    (mesh->positions[3 * (size_t)mesh->indices[3 * i + corner] + axis] - centre.at[axis]) /
                    half.at[axis];
        volume += triple_dot(p[0], triple_cross(p[1], p[2])) / 6;
        for (int field = 0; field < FIELD_COUNT; field++)
            for (int corner = 0; corner < 3; corner++)
                gaps[field] += edge_integral(field, p[corner], p[(corner + 1) % 3]);
    }
    for (int field = 0; field < FIELD_COUNT; field++)
        if (fabs(gaps[field]) > LARGEST_GAP) return 0;
    return volume * half.x * half.y * half.z;
}

static Triple corner_of(const TriangleMesh *mesh, size_t corner) {
    const float *position = mesh->positions + 3 * (size_t)mesh->indices[corner];
    return triple(position[0], position[1], position[2]);
}

bool is_star_shaped(const TriangleMesh *mesh) {
    Triple centre = triple(0, 0, 0);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) centre = triple_add(centre, corner_of(mesh, i));
    centre = triple_scale(centre, 1 / (3 * (double)mesh->triangle_count));
    double sum = 0, size = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Triple p[3];
        for (size_t corner = 0; corner < 3; corner++)
            p[corner] = triple_sub(corner_of(mesh, 3 * i + corner), centre);
        double volume = triple_dot(p[0], triple_cross(p[1], p[2]));
        sum += volume, size += fabs(volume);
    }
    return fabs(sum) > (1 - 1e-9) * size;
}
