/* Starts light paths: a local light is chosen by its power, and a distant one shines from a disc. */
#ifndef KILN_TRANSPORT_LIGHT_PATHS_EMISSION_H
#define KILN_TRANSPORT_LIGHT_PATHS_EMISSION_H

#include "transport/geometry/camera_regions.h"
#include "transport/light_path_weights.h"
#include "transport/lights/by_area.h"
#include "transport/shadow_ray.h"
#include "transport/stratification.h"

/* Where a light path began. */
typedef struct {
    Vec3 position, normal; /* on a local light; the normal is that of its front */
    Floats ray_offset;
    Ints node, flags; /* in the light tree, or 0 for a distant light; and its shape's flags */
    LightEnd end;     /* a local light's per_weight is still that of one area or steradian */
} Source;

typedef struct {
    Path path;    /* its throughput starts at 1 in the largest channel, */
    Floats power; /* and this is the rest of the flux */
    Source source;
    Floats light_end; /* E, once the path has left a receiver; until then 0 */
    Mask is_chained;  /* a specular bounce came before any receiver */
    Mask is_astray;   /* it has been in a medium that a camera path the other way would not be in */
} LightPath;

/* Of one emitter, in the `chosen` lanes. The throughput becomes the flux, if this emitter had the chance 1.
 */
KILN_FN void emit_from(const Scene *scene, const Emitter *emitter, int32_t node, Vec2 place, Vec2 turn,
                       Mask chosen, LightPath *light) {
    Ray *ray = &light->path.ray;
    Source *source = &light->source;
    SurfacePoint point = {splat3(scene->lights.nodes[node].centre), polar_direction(2.0f * turn.x, turn.y),
                          splat(0)};
    Vec3 direction = point.normal;
    Floats size = splat(4 * PI);
    int32_t flags = 0;
    if (emitter->shape < 0) { /* as in sample_sphere, a surface that the point lies on casts no shadow */
        point.ray_offset = 8 * ROUNDING * total(absolute3(point.position));
    } else {
        const Shape *shape = &scene->geometry.shapes[emitter->shape];
        flags = shape->flags;
        point = point_by_area(&scene->geometry, shape, emitter, place, chosen);
        size = (flags & SHAPE_TWO_SIDED ? 2 * PI : PI) * area_at(shape, emitter, point.normal);
        if (flags & SHAPE_REVERSED) point.normal = negate(point.normal);
        Mask backward = (turn.x >= 0.5f) & mask_if(flags & SHAPE_TWO_SIDED);
        if (flags & SHAPE_TWO_SIDED) turn.x = 2.0f * turn.x - zero_unless(backward, splat(1));
        Frame frame = frame_around(negate_where(backward, point.normal));
        direction = from_frame(&frame, cosine_direction(turn));
        if (flags & SHAPE_HAS_SIDES) {
            Ints *region = &light->path.medium_stack.inside[0];
            *region =
                pick_int(chosen, pick_int(backward, splat_int(shape->region), splat_int(shape->front_region)),
                         *region);
        }
    }
    Spectrum emission = splat_spectrum(emitter->emission);
    ray->origin = pick3(chosen, offset_origin(&point, direction), ray->origin);
    ray->direction = pick3(chosen, direction, ray->direction);
    ray->throughput = pick_spectrum(chosen, spectrum_scale(emission, size), ray->throughput);
    source->position = pick3(chosen, point.position, source->position);
    source->normal = pick3(chosen, point.normal, source->normal);
    source->ray_offset = pick(chosen, point.ray_offset, source->ray_offset);
    source->flags = pick_int(chosen, splat_int(flags), source->flags);
    Floats per_emission = 1.0f / spectrum_sum(emission);
    source->end.per_weight = pick(chosen, per_emission, source->end.per_weight);
    if (emitter->shape >= 0) source->end.per_radiance = pick(chosen, per_emission, source->end.per_radiance);
}

KILN_FN void emit_locally(const Scene *scene, Vec2 place, Vec2 turn, Mask active, LightPath *light) {
    const Lights *lights = &scene->lights;
    DiscreteSample chosen = sample_discrete(&scene->emission.emitters, splat_int(0), place.x, active);
    for (Mask rest = active; any(rest);) {
        int32_t index = first_value(chosen.index, rest);
        Mask same = rest & (chosen.index == index);
        emit_from(scene, &lights->emitters[index], lights->local_count + index, vec2(chosen.rest, place.y),
                  turn, same, light);
        rest = and_not(rest, same);
    }
    light->power = pick(active, 1.0f / (scene->emission.local.share * chosen.chance), light->power);
    light->source.node = pick_int(active, lights->local_count + chosen.index, light->source.node);
    light->source.end.density = pick(active, splat(scene->emission.local.density), light->source.end.density);
}

/* In all lanes. */
KILN_FN void emit_from_afar(const Scene *scene, Vec2 place, Vec2 turn, Mask active, LightPath *light) {
    const Emission *emission = &scene->emission;
    LightSample sample = sample_distant_light(&scene->lights, turn, active);
    Frame frame = frame_around(sample.direction);
    Floats sine, cosine, radius = emission->radius * square_root(place.x);
    sine_cosine(place.y, &sine, &cosine);
    Ray *ray = &light->path.ray;
    ray->origin = add(splat3(emission->centre),
                      from_frame(&frame, vec3(radius * cosine, radius * sine, splat(emission->reach))));
    ray->direction = negate(sample.direction), ray->throughput = sample.weight;
    light->power = splat(PI * emission->radius * emission->radius / emission->distant.share);
    LightEnd end = sampled_light_end(scene, &sample, splat3(emission->centre));
    light->source.end.density = end.density;
    light->source.end.per_radiance = zero_unless(active, end.per_radiance);
    light->source.end.per_weight = end.per_weight;
}

/* Planes and endless media may lie between a distant light and its disc. */
KILN_FN Mask reach_disc(const Scene *scene, Path *path, const volatile int *cancel, Mask active,
                        Mask *too_nested) {
    Ray back = path->ray;
    back.direction = negate(back.direction), back.length = splat(FAR),
    back.random = random_fork(&path->ray.random);
    ShadowFlight shadow = new_shadow(&back, &path->medium_stack);
    Mask lit = trace_shadow(scene, &shadow, cancel, active, too_nested);
    path->ray.throughput = pick_spectrum(lit, shadow.ray.throughput, path->ray.throughput);
    return lit;
}

/* `light` is zero but for its random numbers. A lamp that names no medium is in the camera's `region`.
 * Returns the paths that have any light. */
KILN_STAGE Mask emit_light_paths(const Scene *scene, int32_t region, const volatile int *cancel, Mask active,
                                 LightPath *light, Mask *too_nested) {
    const Emission *emission = &scene->emission;
    Path *path = &light->path;
    Vec2 place = stratified_pair(scene, path, splat_int(PAIR_LENS));
    Vec2 turn = stratified_pair(scene, path, splat_int(PAIR_PIXEL));
    Mask distant = active & (uniform(&path->ray.random) < emission->distant.share),
         local = and_not(active, distant);
    path->medium_stack.inside[0] = splat_int(region);
    if (any(distant)) emit_from_afar(scene, place, turn, distant, light);
    if (any(local)) emit_locally(scene, place, turn, local, light);
    if (emission->around_count) {
        Ray start = path->ray;
        start.origin = pick3(active, start.origin, zero3());
        Mask fault = mask_if(false);
        path->medium_stack =
            medium_stack_at(&scene->geometry, 0, emission->around, emission->around_count, &start, &fault);
        *too_nested |= fault & active;
    }
    if (any(distant))
        active =
            local | reach_disc(scene, path, cancel, distant & has_light(path->ray.throughput), too_nested);
    Floats largest_channel = spectrum_max(path->ray.throughput);
    light->power *= largest_channel;
    path->ray.throughput = spectrum_scale(path->ray.throughput, 1.0f / largest_channel);
    return active & (largest_channel > 1e-30f);
}

/* The light, as a path sees it whose last receiver is the first of this light path, at `position`. */
KILN_FN LightEnd light_end_at(const Scene *scene, const LightPath *light, Vec3 position, Mask active) {
    const Source *source = &light->source;
    LightEnd end = source->end;
    Vec3 offset = sub(source->position, position);
    Mask direct = and_not(active & (source->node > 0), light->is_chained);
    Mask lamp = direct & (end.per_radiance > 0.0f), point = and_not(direct, lamp);
    if (any(lamp)) {
        Surface surface;
        surface.emitter = source->node, surface.flags = source->flags, surface.point.normal = source->normal;
        Floats pdf = local_light_pdf(scene, &surface, position, negate(light->path.ray.direction),
                                     length(offset), lamp);
        end.per_weight *= pick(lamp, pdf, splat(1));
    }
    if (any(point))
        end.per_weight *= pick(
            point, dot(offset, offset) * local_light_chance(&scene->lights, source->node, position, point),
            splat(1));
    end.is_chained = light->is_chained;
    end.per_weight = pick(light->is_chained, behind_chain(scene, end, source->node == 0, offset).per_weight,
                          end.per_weight);
    return end;
}

#endif
