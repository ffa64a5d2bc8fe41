/* A specular chain is the run of mirrors and glass that a path meets after a vertex that is not specular, its
 * receiver. Both the path itself and manifold sampling can find a light at the end of one. They weigh it by
 * the chain's Jacobian, which this file follows by ray differentials (Igehy, 1999). */
#ifndef KILN_TRANSPORT_SPECULAR_CHAIN_H
#define KILN_TRANSPORT_SPECULAR_CHAIN_H

#include "transport/lights/by_area.h"
#include "transport/surface_vertex.h"

/* In the MIS weights, this stands for the chance that a manifold walk finds a chain, over the walk's cost. */
#define MANIFOLD_EFFICIENCY 0.02f
/* Past these singular values of the Jacobian, rounding blurs a chain, so it is left to the path if that can
 * hit its light. */
#define LEAST_STRETCH 0.0005f
#define MOST_STRETCH 30000.0f

/* So is a later chain, since the path's shading normals are then random, and those of a walk are not. */
KILN_FN Mask has_fixed_normals(Ints bounces) { return bounces <= LOOSE_NORMAL_BOUNCES; }

KILN_FN Mask is_in_chain(const Path *path) { return path->chain.is_open & (path->chain.length > 0); }

/* For a path that has just left a receiver at `position`. Its inverse_pdf is that of its new direction. */
KILN_FN void open_chain(Path *path, Vec3 position, Mask receives, Mask active) {
    SpecularChain *chain = &path->chain;
    chain->is_open = pick_int(active, receives, chain->is_open);
    chain->length = pick_int(active, splat_int(0), chain->length);
    chain->receiver = pick3(active, position, chain->receiver);
    chain->inverse_pdf = pick(active, path->inverse_pdf, chain->inverse_pdf);
}

/* Turns the `tilts` of a shading normal into those of the one that material_normal has bent toward the ray.
 * That is along n + s out, with s = min(plane . out, LEAST_NORMAL_COSINE) - n . out. */
KILN_FN void bend_tilts(const SurfaceVertex *vertex, Vec3 shading, Vec3 arriving, const Vec3 turns[2],
                        Mask active, Vec3 tilts[2]) {
    Vec3 plane = vertex->point.normal, normal = vertex->frame.z;
    Floats facing = -dot(plane, arriving);
    Floats shortfall = at_most(facing, LEAST_NORMAL_COSINE) + dot(shading, arriving);
    active &= shortfall > 0.0f;
    if (!any(active)) return;
    Floats per_length = 1.0f / length(along(shading, arriving, -shortfall));
    for (int i = 0; i < 2; i++) {
        Floats growth = dot(tilts[i], arriving) + dot(shading, turns[i]) -
                        zero_unless(facing < LEAST_NORMAL_COSINE, dot(plane, turns[i]));
        Vec3 change = along(along(tilts[i], turns[i], -shortfall), arriving, -growth);
        tilts[i] = pick3(active, scale(along(change, normal, -dot(change, normal)), per_length), tilts[i]);
    }
}

/* Takes the differentials through a specular vertex, which the path came to along `arriving`, from `distance`
 * away, and leaves along its ray. A chain closes at a lobe that obeys neither Snell's law nor that of
 * reflection. */
KILN_STAGE void extend_chain(const Scene *scene, Path *path, const Surface *surface,
                             const SurfaceVertex *vertex, Vec3 arriving, Floats distance, Mask active) {
    SpecularChain *chain = &path->chain;
    Vec3 plane = vertex->point.normal, normal = vertex->frame.z, leaving = path->ray.direction;
    Frame across = frame_around(arriving);
    Mask first = chain->length == 0;
    Vec3 moves[2],
        turns[2] = {pick3(first, across.x, chain->turns[0]), pick3(first, across.y, chain->turns[1])};
    for (int i = 0; i < 2; i++) {
        Vec3 move = along(pick3(first, zero3(), chain->moves[i]), turns[i], distance);
        moves[i] = along(move, arriving, -dot(move, plane) / dot(arriving, plane));
    }
    Mask bends = active & vertex->mirrors_strays & (dot(surface->shading, surface->shading) > 0.0f);
    Vec3 tilts[2], shading = normalise(surface->shading);
    shading = pick3(bends, negate_where(dot(shading, plane) < 0.0f, shading), normal);
    normal_derivatives(&scene->geometry, &path->hit, surface, shading, moves, active, tilts);
    if (any(bends)) bend_tilts(vertex, shading, arriving, turns, bends, tilts);

    /* lawful = ratio arriving + bend normal. A reflection has the ratio 1, and a negative cos_out. */
    Mask refracts = dot(leaving, pick3(vertex->mirrors_strays, plane, normal)) < 0.0f;
    Floats cos_in = -dot(arriving, normal), ratio = pick(refracts, 1.0f / vertex->bsdf.eta, splat(1));
    Floats cos_out = pick(refracts, ratio * refracted_cosine(cos_in, vertex->bsdf.eta), -cos_in);
    Floats bend = ratio * cos_in - cos_out;
    Vec3 lawful = along(scale(arriving, ratio), normal, bend);
    Mask strays = (dot(lawful, plane) < 0.0f) != (dot(leaving, plane) < 0.0f);
    for (int i = 0; i < 2; i++) {
        Floats d_cos_in = -dot(turns[i], normal) - dot(arriving, tilts[i]);
        Floats d_bend = ratio * d_cos_in * (1.0f - ratio * cos_in / cos_out);
        Vec3 turn = along(along(scale(turns[i], ratio), normal, d_bend), tilts[i], bend);
        chain->moves[i] = pick3(active, moves[i], chain->moves[i]);
        chain->turns[i] =
            pick3(active, pick3(strays, mirrored_in_plane(vertex, turn), turn), chain->turns[i]);
    }
    lawful = pick3(strays, mirrored_in_plane(vertex, lawful), lawful);
    chain->off_glass =
        pick_int(active, and_not(has_trait(&vertex->bsdf, TRAIT_REFRACTS), refracts), chain->off_glass);
    chain->length = pick_int(active, chain->length + 1, chain->length);
    chain->is_open = pick_int(active, versine_between(lawful, leaving) < 1e-6f, chain->is_open);
}

/* How the chain's last ray turns, as seen from a light, when its first ray turns. */
typedef struct {
    Vec3 columns[2];
    Floats determinant; /* signed */
    Floats norm;        /* Frobenius's, so about the larger singular value */
} ChainJacobian;

/* `per_distance` is 0 for a distant light. */
KILN_FN ChainJacobian chain_jacobian(const Path *path, Floats per_distance) {
    ChainJacobian jacobian;
    Vec3 direction = path->ray.direction;
    for (int i = 0; i < 2; i++) {
        Vec3 column = along(path->chain.turns[i], path->chain.moves[i], per_distance);
        jacobian.columns[i] = along(column, direction, -dot(column, direction));
    }
    const Vec3 *columns = jacobian.columns;
    jacobian.determinant = dot(cross(columns[0], columns[1]), direction);
    jacobian.norm = square_root(dot(columns[0], columns[0]) + dot(columns[1], columns[1]));
    return jacobian;
}

/* Times a light's pdf at the chain's end, this is the pdf that stands for manifold sampling at the receiver.
 */
KILN_FN Floats manifold_density(const ChainJacobian *jacobian) {
    Floats spread = absolute(jacobian->determinant);
    Mask resolved = (spread > LEAST_STRETCH * jacobian->norm) & (jacobian->norm < MOST_STRETCH);
    return zero_unless(resolved, MANIFOLD_EFFICIENCY * spread);
}

/* The MIS weight of a path that has hit a local light at the end of its chain. */
KILN_STAGE Floats chain_emission_weight(const Scene *scene, const Path *path, const Surface *lamp,
                                        Mask active) {
    Floats distance = path->behind + path->ray.length;
    ChainJacobian jacobian = chain_jacobian(path, 1.0f / distance);
    Floats pdf = light_point_pdf(scene, lamp, path->chain.receiver, active) *
                 per_steradian(splat(1), distance, dot(lamp->point.normal, path->ray.direction));
    return mis_weight(path->chain.inverse_pdf * at_most(pdf, FAR) * manifold_density(&jacobian));
}

/* After a path's bounce at a surface. A direction that window sampling has `aimed` opens no chain. Within a
 * chain, inverse_pdf becomes what distant lights are weighed by. */
KILN_STAGE void follow_chain(const Scene *scene, Path *path, const Surface *surface,
                             const SurfaceVertex *vertex, Vec3 arriving, Floats distance, Mask specular,
                             Mask aimed, Mask active) {
    Mask extends = active & path->chain.is_open & specular & has_fixed_normals(path->ray.bounces);
    open_chain(path, offset_origin(&vertex->point, path->ray.direction), mask_not(specular | aimed),
               and_not(active, extends));
    if (!any(extends)) return;
    /* A camera's ray may start well ahead of its lens. */
    distance =
        pick(path->chain.length == 0, length(sub(vertex->point.position, path->chain.receiver)), distance);
    extend_chain(scene, path, surface, vertex, arriving, distance, extends);
    ChainJacobian jacobian = chain_jacobian(path, splat(0));
    path->inverse_pdf = pick(extends & path->chain.is_open,
                             path->chain.inverse_pdf * manifold_density(&jacobian), path->inverse_pdf);
}

#endif
