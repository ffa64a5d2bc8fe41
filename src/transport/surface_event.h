/* What happens to a path at a surface: it gathers emission, samples the lights (next-event estimation), and
 * bounces or ends. docs/surfaces.md has the equations. */
#ifndef KILN_TRANSPORT_SURFACE_EVENT_H
#define KILN_TRANSPORT_SURFACE_EVENT_H

#include "transport/light_path_weights.h"
#include "transport/roulette.h"
#include "transport/specular_chain.h"
#include "transport/stratification.h"
#include "transport/trapped.h"
#include "transport/variance/window_sampling.h"

enum { STREAM_DISTANT = 0x5d15, STREAM_LOCAL = 0x510c };

/* Throughput x the emission that the path has hit x its MIS weight against light sampling. */
KILN_FN Spectrum found_emission(const Scene *scene, const Path *path, Ints shape, const Surface *surface,
                                Mask active) {
    const Ray *ray = &path->ray;
    Spectrum radiance = GATHER_SPECTRUM(scene->geometry.shapes, emission, shape, active);
    Spectrum light = spectrum_mul(ray->throughput, radiance);
    Mask weighted = active & (path->inverse_pdf > 0.0f);
    if (has_manifolds(scene) && any(active & is_in_chain(path))) {
        Mask chained = active & is_in_chain(path);
        light = spectrum_scale(light,
                               pick(chained, chain_emission_weight(scene, path, surface, chained), splat(1)));
        weighted = and_not(weighted, chained);
    }
    Floats pdf = splat(0);
    if (any(weighted)) {
        pdf = local_light_pdf(scene, surface, along(ray->origin, ray->direction, -path->behind),
                              ray->direction, path->behind + ray->length, weighted);
        light = spectrum_scale(light, mis_weight(zero_unless(weighted, path->inverse_pdf * pdf)));
    }
    if (has_light_paths(scene))
        light = spectrum_scale(light, camera_share_of_lamp(scene, path, surface, radiance, pdf, active));
    return black_unless(active, light);
}

/* The same from a lamp that light passes through, and that coincides with the face that scatters. */
KILN_STAGE Spectrum coincident_emission(const Scene *scene, const Path *path, const Interface *interface) {
    Mask active =
        interface->precise & (interface->lamp.shape >= 0) & (interface->lamp.shape != path->hit.shape);
    active &= has_flag(GATHER_INT_FIELD(scene->geometry.shapes, flags, interface->lamp.shape, active),
                       SHAPE_NULL | SHAPE_GLASS);
    if (!any(active)) return grey(splat(0));
    Surface lamp;
    describe_precise_hit(&scene->geometry, &path->ray, &interface->lamp, interface->line.origin, active,
                         active, &lamp);
    return found_emission(scene, path, interface->lamp.shape, &lamp, active);
}

/* An interface and a path that arrived at it. */
typedef struct {
    Interface interface;
    SurfaceVertex vertex;
    CameraEnd camera_end; /* with light paths */
} Arrival;

/* The lanes in which a path scatters at an interface. Those that go straight through are `passing`. */
KILN_FN Mask scatters_at(const Scene *scene, Path *path, const Interface *interface, Mask active,
                         Mask *passing) {
    Ray *ray = &path->ray;
    *passing = has_flag(interface->surface.flags, SHAPE_NULL);
    Mask scatters = and_not(active, *passing) & (ray->bounces < scene->max_bounces);
    if (scene->geometry.has_false_intersections) {
        Mask false_intersection = is_false_intersection(scene, interface, scatters);
        ray->bounces = pick_int(false_intersection, ray->bounces + 1, ray->bounces);
        *passing |= false_intersection, scatters = and_not(scatters, false_intersection);
    }
    path->behind += zero_unless(*passing, ray->length);
    return scatters;
}

/* Makes the shadow ray of a light sample, with the throughput x f |cos| x the MIS weight x the light's
 * weight. The light was sampled from the arriving ray's side. Returns the lanes that enter too many media. */
KILN_STAGE Mask surface_shadow_ray(const Scene *scene, Path *path, const Arrival *arrival,
                                   const LightSample *light, uint32_t stream, Mask active,
                                   ShadowRay *shadow) {
    const SurfacePoint *point = &arrival->vertex.point;
    Ray *ray = &shadow->ray;
    ray->random = random_child(path->ray.random, splat_bits(stream));
    active &= has_light(light->weight);
    VertexValue response = vertex_eval(&arrival->vertex, light->direction, &ray->random, active);
    if (has_light_paths(scene))
        response = shared_response(scene, &arrival->interface.surface, &arrival->vertex, response,
                                   light->direction, arrival->camera_end,
                                   sampled_light_end(scene, light, point->position), path->ray.bounces + 1);
    ray->throughput = spectrum_mul(
        spectrum_mul(path->ray.throughput, weighted_response(response, light->pdf)), light->weight);
    shadow->active = active &= has_light(ray->throughput);
    ray->origin = offset_origin(point, light->direction);
    ray->direction = light->direction;
    ray->length = light->distance;
    ray->tag = path->ray.tag;
    ray->bounces = path->ray.bounces + 1;
    Mask through = active & (dot(light->direction, point->normal) < 0.0f) & (light->distance < FAR);
    if (any(through)) {
        Vec3 span = along(scale(light->direction, light->distance), point->normal, 2.0f * point->ray_offset);
        ray->length = pick(through, length(span), ray->length);
        ray->direction = pick3(through, normalise(span), ray->direction);
    }
    return leave_interface(scene, &arrival->interface, ray, &shadow->medium_stack, active);
}

KILN_FN Mask sample_lights_at_surface(const Scene *scene, Path *path, const Arrival *arrival, Mask active,
                                      ShadowRay *distant, ShadowRay *local) {
    const Lights *lights = &scene->lights;
    Mask fault = mask_if(false);
    if (!any(active) || lights->distant_count + lights->local_count == 0) return fault;
    Vec2 u = bounce_numbers(scene, path, PAIR_LIGHT, active);
    if (lights->distant_count) {
        LightSample light = sample_distant_light(lights, u, active);
        fault |= surface_shadow_ray(scene, path, arrival, &light, STREAM_DISTANT, active, distant);
    }
    if (lights->local_count) {
        const SurfacePoint *point = &arrival->vertex.point;
        LightSample light = sample_local_light(
            scene, along(point->position, point->normal, point->ray_offset), u, active, NULL);
        fault |= surface_shadow_ray(scene, path, arrival, &light, STREAM_LOCAL, active, local);
    }
    return fault;
}

/* The threshold of Russian roulette, or 0 for none. Refraction lowers the throughput without absorbing. A
 * path that is `aimed` at the sun has a tiny throughput and much light ahead, so no specular bounce raises a
 * throughput above what it was. */
KILN_FN Floats threshold_after(const Ray *ray, const BsdfSample *bounce, Floats threshold, Mask aimed) {
    threshold = pick(bounce->specular, minimum(spectrum_max(ray->throughput), threshold), threshold);
    return zero_unless(mask_not(aimed | (bounce->specular & bounce->transmitted)), threshold);
}

/* A path's next direction, and the outcome of its Russian roulette. */
typedef struct {
    BsdfSample bounce;
    Floats boost; /* of the throughput, on top of the bounce's weight */
    Mask aimed, survives;
} SurfaceTurn;

KILN_FN void count_surface_bounce(Path *path, Mask active) {
    Ints step = pick_int(active, splat_int(1), splat_int(0));
    path->ray.bounces += step;
    path->surface_bounces += step;
}

/* Samples the BSDF and plays Russian roulette. */
KILN_FN SurfaceTurn choose_turn(const Scene *scene, Path *path, const Arrival *arrival, Floats threshold,
                                Mask active) {
    Ray *ray = &path->ray;
    Vec2 choices = bounce_numbers(scene, path, PAIR_LOBE_AND_ROULETTE, active);
    BsdfNumbers u = {bounce_numbers(scene, path, PAIR_DIRECTION, active), choices.x};
    SurfaceTurn turn;
    turn.bounce = bounce_toward_windows(scene, &arrival->vertex, u, &ray->random, active, &turn.aimed);
    count_surface_bounce(path, active);
    Floats survival = survival_chance(ray, spectrum_max(spectrum_mul(ray->throughput, turn.bounce.weight)),
                                      threshold_after(ray, &turn.bounce, threshold, turn.aimed));
    Mask trapped = active & (path->surface_bounces >= LONG_PATH_BOUNCES);
    if (any(trapped))
        survival *=
            trapped_survival_chance(scene, path, &arrival->interface.surface, &arrival->vertex, trapped);
    turn.survives = active & (choices.y < survival);
    turn.boost = pick(turn.survives, 1.0f / survival, splat(1));
    return turn;
}

KILN_FN void take_turn(const Scene *scene, Path *path, const Arrival *arrival, const SurfaceTurn *turn,
                       Mask active) {
    Ray *ray = &path->ray;
    Vec3 arriving = ray->direction;
    Floats distance = path->behind + ray->length;
    BsdfSample bounce = turn->bounce;
    ray->throughput = pick_spectrum(
        active, spectrum_scale(spectrum_mul(ray->throughput, bounce.weight), turn->boost), ray->throughput);
    ray->direction = pick3(active, bounce.in, ray->direction);
    path->inverse_pdf =
        pick(active, zero_unless(mask_not(bounce.specular), 1.0f / bounce.pdf), path->inverse_pdf);
    path->behind = zero_unless(mask_not(active), path->behind);
    const Surface *surface = &arrival->interface.surface;
    const SurfaceVertex *vertex = &arrival->vertex;
    Mask followed = active & mask_if(has_manifolds(scene));
    if (has_light_paths(scene)) {
        follow_path_ends(path, zero_unless(is_reversible(surface, vertex, bounce.in), arrival->camera_end),
                         vertex->point.position, zero_unless(mask_not(bounce.specular), bounce.pdf),
                         dot(bounce.in, vertex->point.normal), active);
        Mask from_camera = active & is_camera_chain(path);
        distance = pick(from_camera & (path->chain.length == 0),
                        length(sub(vertex->point.position, path->chain.receiver)), distance);
        followed |= from_camera;
    }
    if (any(followed))
        follow_chain(scene, path, surface, vertex, arriving, distance, bounce.specular, turn->aimed,
                     followed);
}

/* A step along the normal steepens each chord of a sphere, until a path that total reflection holds leaks
 * out. So a long path steps along its own line, unless that is too flat to clear the ray offset soon. */
KILN_FN Vec3 next_origin(const Path *path, const Surface *surface, Mask active) {
    const int long_path = 8; /* bounces */
    const SurfacePoint *point = &surface->point;
    Vec3 direction = path->ray.direction, origin = offset_origin(point, direction);
    active &= path->surface_bounces >= long_path;
    if (!any(active)) return origin;
    Floats cosine = absolute(dot(point->normal, direction));
    active &= (surface->flags >> SHAPE_FORM_SHIFT == FORM_SPHERE) & (cosine > 0.1f);
    return pick3(active, along(point->position, direction, point->ray_offset / cosine), origin);
}

/* Finds what the pixel gets at the surface, and sets up the vertex in the lanes that scatter, which it
 * returns. Those that go straight through are `passing`. */
KILN_FN Mask arrive_at_surface(const Scene *scene, Path *path, Mask active, Arrival *arrival,
                               Spectrum *emitted, Mask *passing) {
    const Interface *interface = &arrival->interface;
    const Surface *surface = &interface->surface;
    describe_interface(scene, &path->ray, &path->medium_stack, &path->hit, active, &arrival->interface);
    Mask emits = has_flag(surface->flags, SHAPE_EMITS) &
                 (interface->in_front | has_flag(surface->flags, SHAPE_TWO_SIDED));
    *emitted = any(emits) ? found_emission(scene, path, path->hit.shape, surface, emits) : grey(splat(0));
    if (has_precise_shapes(scene) && any(interface->precise))
        *emitted = spectrum_add(*emitted, coincident_emission(scene, path, interface));

    Mask scatters = scatters_at(scene, path, interface, active, passing);
    path->subpath_ratio = splat(0); /* no sun subpath gets past a surface, even a null interface */
    if (!any(scatters)) return scatters;
    set_up_vertex(scene, path, interface, scatters, &arrival->vertex);
    if (has_light_paths(scene))
        arrival->camera_end = camera_end_on_surface(path, surface, &arrival->vertex, scatters);
    return scatters;
}

/* Sets up the next flight, apart from its length, and returns the lanes that have one. */
KILN_FN Mask leave_surface(const Scene *scene, Path *path, const Interface *interface, Mask going,
                           Mask *fault) {
    Ray *ray = &path->ray;
    ray->origin = pick3(going, next_origin(path, &interface->surface, going), ray->origin);
    going = and_not(going, is_spent(scene, ray, going));
    *fault |= leave_interface(scene, interface, ray, &path->medium_stack, going);
    return going;
}

/* For paths that reached path->hit at ray.length. `emitted` is what the pixel gets there, at the bounce count
 * that the path came with. Returns the lanes that go on. `fault` marks those that overflow their medium
 * stack. */
KILN_STAGE Mask surface_event(const Scene *scene, Path *path, Mask active, Spectrum *emitted,
                              ShadowRay *distant, ShadowRay *local, Mask *fault) {
    Arrival arrival;
    Mask going, scatters = arrive_at_surface(scene, path, active, &arrival, emitted, &going);
    *fault = distant->active = local->active = mask_if(false);
    if (any(scatters)) {
        *fault = sample_lights_at_surface(
            scene, path, &arrival, scatters & has_nonspecular_lobe(&arrival.vertex.bsdf), distant, local);
        SurfaceTurn turn = choose_turn(scene, path, &arrival, splat(ROULETTE_THRESHOLD), scatters);
        take_turn(scene, path, &arrival, &turn, scatters);
        going |= turn.survives;
    }
    return leave_surface(scene, path, &arrival.interface, going, fault);
}

#endif
