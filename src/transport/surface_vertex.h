/* A material at one point of a surface, with directions in transport's space.
 *
 * A shading normal tilts the material, so that some of the light that it reflects would go into the geometry,
 * and some that it transmits would not. Such directions are mirrored in the geometry's plane, and keep their
 * weight, so energy is conserved. A shape with SHAPE_NORMALS_AS_GIVEN does without this. */
#ifndef KILN_TRANSPORT_SURFACE_VERTEX_H
#define KILN_TRANSPORT_SURFACE_VERTEX_H

#include "transport/geometry/interface.h"
#include "transport/materials/material.h"

typedef struct {
    SurfacePoint point; /* its normal is turned toward the arriving ray */
    Frame frame;        /* of the material */
    Vec3 out;           /* in that frame */
    Bsdf bsdf;
    Mask mirrors_strays; /* as above */
} SurfaceVertex;

#define LEAST_NORMAL_COSINE 0.05f

/* The shading normal, on the side of `out`. One that faces away is flipped where it is used `as_given`, and
 * elsewhere bent until it does not. */
KILN_FN Vec3 material_normal(const Surface *surface, Vec3 facing, Vec3 out, Mask has_normals, Mask as_given) {
    Vec3 normal = normalise(surface->shading);
    normal = negate_where(dot(normal, pick3(as_given, out, facing)) < 0.0f, normal);
    if (any(and_not(has_normals, as_given))) {
        Floats shortfall = minimum(dot(facing, out), splat(LEAST_NORMAL_COSINE)) - dot(normal, out);
        normal = pick3(as_given, normal, normalise(along(normal, out, positive_part(shortfall))));
    }
    return pick3(has_normals & (dot(normal, normal) > 0.5f), normal, facing);
}

/* Shading normals can draw a path into a cycle of total reflections that it never leaves. So from this bounce
 * on, a normal is drawn at random between the shading and the geometric one. */
enum { LOOSE_NORMAL_BOUNCES = 64 };

KILN_FN Vec3 loosened(Vec3 normal, Vec3 facing, Random *random, Mask active) {
    if (!any(active)) return normal;
    return pick3(active, normalise(along(normal, sub(facing, normal), uniform(random))), normal);
}

KILN_FN Frame frame_along(Vec3 normal, Vec3 tangent) {
    Frame frame = frame_around(normal);
    Vec3 y = cross(normal, tangent);
    Mask usable = dot(y, y) > 1e-10f * dot(tangent, tangent) + 1e-36f;
    frame.y = pick3(usable, normalise(y), frame.y);
    frame.x = cross(frame.y, normal);
    return frame;
}

/* As Bsdf.eta. */
KILN_FN Floats vertex_eta(const Scene *scene, const Interface *interface, Mask from_behind, Mask active) {
    const Surface *surface = &interface->surface;
    active &= has_flag(surface->flags, SHAPE_HAS_INDEX);
    if (!any(active)) return splat(1);
    Floats ior = GATHER_FIELD(scene->materials.items, ior, surface->material, active);
    Floats eta = relative_index(scene, interface, ior, active);
    return pick(active, pick(has_flag(surface->flags, SHAPE_GLASS) & from_behind, 1.0f / eta, eta), splat(1));
}

KILN_FN void set_up_vertex(const Scene *scene, Path *path, const Interface *interface, Mask active,
                           SurfaceVertex *vertex) {
    const Surface *surface = &interface->surface;
    Mask in_front = interface->in_front;
    Vec3 out = negate(path->ray.direction);
    vertex->point = surface->point;
    vertex->point.normal = negate_where(mask_not(in_front), surface->point.normal);
    Vec3 normal = vertex->point.normal;
    Mask has_normals = active & has_flag(surface->flags, SHAPE_HAS_NORMALS), from_behind = mask_not(in_front);
    Mask as_given = has_normals & has_flag(surface->flags, SHAPE_NORMALS_AS_GIVEN);
    if (any(has_normals)) {
        normal = material_normal(surface, normal, out, has_normals, as_given);
        from_behind = pick_int(as_given, dot(normal, surface->point.normal) < 0.0f, from_behind);
    }
    vertex->mirrors_strays = and_not(has_normals, as_given);
    normal = loosened(normal, vertex->point.normal, &path->ray.random,
                      vertex->mirrors_strays & (path->surface_bounces >= LOOSE_NORMAL_BOUNCES));
    vertex->frame =
        scene->materials.anisotropic ? frame_along(normal, surface->tangent) : frame_around(normal);
    vertex->out = to_frame(&vertex->frame, out);
    vertex->out.z = maximum(vertex->out.z, splat(1e-6f));
    Floats eta = vertex_eta(scene, interface, from_behind, active);
    material_load(&vertex->bsdf, &scene->materials, surface->material, surface->uv, eta, active);
}

KILN_FN Vec3 mirrored_in_plane(const SurfaceVertex *vertex, Vec3 direction) {
    return along(direction, vertex->point.normal, -2.0f * dot(direction, vertex->point.normal));
}

/* Light can be scattered from a direction as it is, and as the mirror image of another. */
typedef struct {
    BsdfValue direct, mirrored;
} VertexValue;

KILN_FN BsdfValue eval_in_frame(const SurfaceVertex *vertex, Vec3 in, Random *random, Mask active) {
    BsdfValue none = {grey(splat(0)), splat(0)};
    if (!any(active)) return none;
    return pick_bsdf_value(active, material_eval(&vertex->bsdf, vertex->out, in, random, active), none);
}

KILN_FN VertexValue vertex_eval(const SurfaceVertex *vertex, Vec3 direction, Random *random, Mask active) {
    Mask above = dot(direction, vertex->point.normal) > 0.0f;
    Vec3 in = to_frame(&vertex->frame, direction);
    VertexValue response = {
        eval_in_frame(vertex, in, random, and_not(active, vertex->mirrors_strays & (above != (in.z > 0.0f)))),
        {grey(splat(0)), splat(0)}};
    active &= vertex->mirrors_strays;
    if (!any(active)) return response;
    in = to_frame(&vertex->frame, mirrored_in_plane(vertex, direction));
    response.mirrored = eval_in_frame(vertex, in, random, active & (above == (in.z > 0.0f)));
    return response;
}

/* f |cos|, times the MIS weight of a light sample of density `light_pdf`. */
KILN_FN Spectrum weighted_response(VertexValue response, Floats light_pdf) {
    Floats per_pdf = 1.0f / light_pdf;
    return spectrum_add_scaled(
        spectrum_scale(response.direct.value, mis_weight(response.direct.pdf * per_pdf)),
        response.mirrored.value, mis_weight(response.mirrored.pdf * per_pdf));
}

/* A bounce in a direction that was drawn otherwise. Its weight is yet to be divided by that density, and its
 * pdf stays the BSDF's, which light samples are weighed against. The BSDF can reach the direction directly or
 * mirrored, and `u` draws one of the two. */
KILN_FN BsdfSample vertex_bounce_along(const SurfaceVertex *vertex, Vec3 direction, Floats u, Random *random,
                                       Mask active) {
    VertexValue response = vertex_eval(vertex, direction, random, active);
    Floats both = response.direct.pdf + response.mirrored.pdf;
    BsdfValue way = pick_bsdf_value(u * both < response.mirrored.pdf, response.mirrored, response.direct);
    Spectrum weight = black_unless(way.pdf != 0.0f, spectrum_scale(way.value, both / way.pdf));
    BsdfSample bounce = {direction, weight, way.pdf, mask_if(false), mask_if(false)};
    return bounce;
}

/* BsdfSample.in is in transport's space. */
KILN_FN BsdfSample vertex_sample(const SurfaceVertex *vertex, BsdfNumbers u, Random *random, Mask active) {
    BsdfSample sample = material_sample(&vertex->bsdf, vertex->out, u, random, active);
    Vec3 direction = from_frame(&vertex->frame, sample.in);
    direction = scale(direction, 1.5f - 0.5f * dot(direction, direction)); /* or rounding would build up */
    /* Rounding can put a grazing direction on the wrong side of a flat surface too. */
    Mask astray = (dot(direction, vertex->point.normal) < 0.0f) != (sample.in.z < 0.0f);
    Mask flat = dot(vertex->frame.z, vertex->point.normal) > 0.999999f;
    sample.in =
        pick3(astray & (vertex->mirrors_strays | flat), mirrored_in_plane(vertex, direction), direction);
    return sample;
}

#endif
