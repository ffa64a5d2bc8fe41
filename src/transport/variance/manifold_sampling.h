/* Specular manifold sampling (Zeltner, Georgiev and Jakob, 2020): next-event estimation through mirrors and
 * glass. A receiver samples a point of a light and a seed direction, and a manifold walk turns the seed into
 * a chain that joins the two. Its light is divided by the chance P of finding that chain. */
#ifndef KILN_TRANSPORT_VARIANCE_MANIFOLD_SAMPLING_H
#define KILN_TRANSPORT_VARIANCE_MANIFOLD_SAMPLING_H

#include "transport/shadow_ray.h"
#include "transport/variance/glints.h"
#include "transport/variance/manifold_search.h"
#include "transport/variance/window_sampling.h"
#include "transport/volume_event.h"

#define LEAST_MANIFOLD_RATE (1.0f / 16)
#define FULL_RATE_ANGLE 0.0125f /* steradians: a larger light is sampled less often */
#define FULL_RATE_BOUNCES 3.0f  /* the rate of samples falls as one over the bounces, from this many on */
/* A chain that dims light by more than this faces Russian roulette before its trials. */
#define DIM_CHAIN_SPREAD 256.0f

typedef struct {
    /* As it arrived at the receiver. Once a chain is found, its throughput is that chain's light. */
    Ray ray;
    Hit hit;
    MediumStack medium_stack;
    Ints medium; /* NO_COLLISION for a surface */
    CameraEnd camera_end;
    PixelReceiver pixel; /* if the receiver is the lens */

    LightPoint local;
    LightSample distant;
    ChainSearch search;
} ManifoldSample;

KILN_FN Mask is_at_lens(const ManifoldSample *sample) { return sample->search.ends.cone > 0.0f; }

/* No path can hit a light of no size, so manifold sampling takes every chain to one. */
KILN_FN Mask has_size(const ManifoldSample *sample) {
    return pick_int(sample->search.ends.is_distant, sample->distant.pdf < FAR, sample->local.shape >= 0);
}

/* For a chain whose last vertex is at `vertex`. */
KILN_FN LightEnd chain_light_end(const Scene *scene, const ChainEnds *ends, const LightSample *light,
                                 Vec3 vertex) {
    return behind_chain(scene, sampled_light_end(scene, light, vertex), ends->is_distant,
                        sub(ends->target, ends->origin));
}

/* Few samples are needed where light paths will take most of what they find. */
KILN_FN Floats chance_beside_light_paths(const Scene *scene, const ManifoldSample *sample) {
    const ChainEnds *ends = &sample->search.ends;
    LightEnd light = {pick(ends->is_distant,
                           distant_emission_density(&scene->emission, ends->origin, ends->target),
                           splat(scene->emission.local.density)),
                      splat(0), splat(0), mask_if(true)};
    light = behind_chain(scene, light, ends->is_distant, sub(ends->target, ends->origin));
    Floats pdf = splat(TYPICAL_PDF),
           product = camera_end_times(sample->camera_end, pdf, PI * pdf); /* if diffuse */
    return at_least(square_root(camera_share(scene, product, light, pdf, ends->bounces)), 1.0f / 64);
}

/* Samples a light for receivers whose ray and origin are set. Returns those that go on to a walk: few where
 * the light is so large that paths find it themselves. `rate` is the chance that a receiver has got this far.
 */
KILN_STAGE Mask start_manifold_sample(const Scene *scene, ManifoldSample *sample, Floats rate, Mask active) {
    const Lights *lights = &scene->lights;
    ChainEnds *ends = &sample->search.ends;
    Ray *ray = &sample->ray;
    float distant_share = !lights->local_count ? 1 : lights->distant_count ? 0.5f : 0;
    ends->is_distant = uniform(&ray->random) < distant_share;
    ends->lobes = random_bits(&ray->random);
    Vec2 u = uniform2(&ray->random);
    Mask distant = active & ends->is_distant, local = and_not(active, ends->is_distant);
    if (any(distant)) sample->distant = sample_distant_light(lights, u, distant);
    if (any(local)) sample->local = sample_light_point(scene, ends->origin, u, local);
    ends->target = pick3(distant, sample->distant.direction, sample->local.point.position);
    Mask sized = has_size(sample);
    active = (distant & has_light(sample->distant.weight)) | local;
    active &= pick_int(sized, has_fixed_normals(ends->bounces + 1),
                       and_not(mask_if(!lights->omit_point_caustics), is_at_lens(sample)));

    Vec3 offset = sub(ends->target, ends->origin);
    Floats pdf = pick(distant, sample->distant.pdf,
                      pick(sized, 4.0f * dot(offset, offset) / sample->local.area, splat(FAR)));
    const PhotonMap *map = &scene->photon_map;
    active &= ends->bounces < scene->max_bounces;
    Floats importance = splat(1);
    if (map->photons && any(and_not(active, is_at_lens(sample)))) {
        Ints first = sample->search.photon_leaf = photon_leaf(map, ends->origin, active);
        importance = caustic_importance(map, first, ends->origin, active);
        ends->reflection_chance =
            0.8f * importance * GATHER_FIELD(map->leaves, off_glass, first >> PHOTON_LEAF_SHIFT, active);
    }
    Floats need = at_most(FULL_RATE_ANGLE * pdf, 1) * importance;
    Floats chance =
        at_least(need, LEAST_MANIFOLD_RATE) * at_most(FULL_RATE_BOUNCES / to_floats(ends->bounces), 1);
    if (has_light_paths(scene)) chance *= chance_beside_light_paths(scene, sample);
    active = russian_roulette(ray, chance, active);
    ray->throughput = spectrum_scale(
        ray->throughput, 1.0f / (rate * pick(distant, splat(distant_share), splat(1 - distant_share))));
    start_chain_search(map, &sample->search, &ray->random, active);
    return active;
}

KILN_FN ManifoldSample new_manifold_sample(const Ray *ray, const MediumStack *medium_stack, Ints medium) {
    enum { STREAM_MANIFOLD = 0x3a71 };
    ManifoldSample sample;
    memset(&sample, 0, sizeof sample);
    sample.ray = *ray, sample.medium_stack = sample.search.ends.medium_stack = *medium_stack,
    sample.medium = medium;
    sample.ray.random = random_child(ray->random, splat_bits(STREAM_MANIFOLD));
    return sample;
}

/* `visited` is the chance that the vertex samples lights at all. */
KILN_FN Mask manifold_sample_in_medium(const Scene *scene, const VolumeVertex *vertex, Floats visited,
                                       Mask active, ManifoldSample *sample) {
    *sample = new_manifold_sample(&vertex->ray, &vertex->medium_stack, vertex->medium);
    sample->search.ends.origin = vertex->ray.origin, sample->search.ends.bounces = vertex->ray.bounces;
    sample->camera_end = vertex->camera_end;
    return start_manifold_sample(scene, sample, visited, active);
}

/* For paths that have just left the camera. */
KILN_STAGE Mask manifold_sample_at_lens(const Scene *scene, const Task *task, const Path *path,
                                        PixelReceiver pixel, Mask active, ManifoldSample *sample) {
    *sample = new_manifold_sample(&path->ray, &path->medium_stack, splat_int(NO_COLLISION));
    sample->ray.random =
        random_fork(&sample->ray.random); /* apart from the sample at the path's first vertex */
    sample->pixel = pixel;
    ChainEnds *ends = &sample->search.ends;
    ends->origin = path->chain.receiver, ends->cone = pixel_cone(task, pixel, &ends->normal);
    ends->reflection_chance = splat(0.5f);
    active &= uniform(&sample->ray.random) < LENS_SAMPLE_RATE;
    return start_manifold_sample(scene, sample, splat(LENS_SAMPLE_RATE), active);
}

/* The receiver of a sample that is on a surface. Returns the lanes where it has a lobe that can be evaluated.
 */
KILN_STAGE Mask set_up_receiver(const Scene *scene, const ManifoldSample *sample, Mask active,
                                Interface *interface, SurfaceVertex *vertex) {
    Path path;
    memset(&path, 0, sizeof path);
    path.ray = sample->ray, path.hit = sample->hit;
    describe_interface(scene, &path.ray, &sample->medium_stack, &path.hit, active, interface);
    active = and_not(active, has_flag(interface->surface.flags, SHAPE_NULL));
    active = and_not(active, is_false_intersection(scene, interface, active));
    set_up_vertex(scene, &path, interface, active, vertex);
    return active & has_nonspecular_lobe(&vertex->bsdf);
}

/* The chance of looking for a chain behind a receiver. Rough glass is lit from there, and so to a small
 * extent is a surface whose shading normals are used as given. */
KILN_FN Floats far_side_chance(const SurfaceVertex *vertex) {
    Mask leaks = and_not(dot(vertex->frame.z, vertex->point.normal) <= 0.999999f, vertex->mirrors_strays);
    return pick(has_trait(&vertex->bsdf, TRAIT_REFRACTS), splat(0.5f), zero_unless(leaks, splat(1.0f / 16)));
}

/* For paths that have just reached a surface. */
KILN_STAGE Mask manifold_sample_at_surface(const Scene *scene, const Path *path, Mask active,
                                           ManifoldSample *sample) {
    *sample = new_manifold_sample(&path->ray, &path->medium_stack, splat_int(NO_COLLISION));
    sample->hit = path->hit;
    Interface interface;
    SurfaceVertex vertex;
    active = set_up_receiver(scene, sample, active, &interface, &vertex);
    if (has_light_paths(scene))
        sample->camera_end = camera_end_on_surface(path, &interface.surface, &vertex, active);
    Ray leaving = path->ray;
    Floats chance = far_side_chance(&vertex);
    Mask behind = uniform(&sample->ray.random) < chance;
    leaving.direction = sample->search.ends.normal = negate_where(behind, vertex.point.normal);
    leaving.origin = sample->search.ends.origin = offset_origin(&vertex.point, leaving.direction);
    leave_interface(scene, &interface, &leaving, &sample->search.ends.medium_stack, active);
    sample->search.ends.bounces = path->ray.bounces + 1;
    return start_manifold_sample(scene, sample, pick(behind, chance, 1.0f - chance), active);
}

/* The receiver's f |cos| or phase function toward `direction`, times the MIS weight of the density `pdf`, and
 * times the camera's share of a path with that end and so many bounces. */
KILN_FN Spectrum receiver_response(const Scene *scene, ManifoldSample *sample, Vec3 direction, Floats pdf,
                                   LightEnd light, Ints bounces, Mask active) {
    Spectrum response = grey(splat(0));
    Mask in_medium = active & (sample->medium != NO_COLLISION), on_surface = and_not(active, in_medium);
    if (has_media(scene) && any(in_medium)) {
        Phase phase = scatterer_of(&scene->media, sample->medium, in_medium).phase;
        Floats p = phase_eval(&phase, versine_between(sample->ray.direction, direction)), share = splat(1);
        if (has_light_paths(scene))
            share = camera_share(scene, camera_end_times(sample->camera_end, p, splat(1)), light, p, bounces);
        response = grey(share * weighted_phase(p, pdf));
    }
    if (!any(on_surface)) return response;
    Interface interface;
    SurfaceVertex vertex;
    set_up_receiver(scene, sample, on_surface, &interface, &vertex);
    if (scene->lights.sun_behind_windows) /* those directions are window sampling's */
        on_surface =
            and_not(on_surface, is_aimed_direction(scene, &vertex, direction, on_surface & has_size(sample)));
    VertexValue value = vertex_eval(&vertex, direction, &sample->ray.random, on_surface);
    if (has_light_paths(scene))
        value = shared_response(scene, &interface.surface, &vertex, value, direction, sample->camera_end,
                                light, bounces);
    return pick_spectrum(on_surface, weighted_response(value, pdf), black_unless(in_medium, response));
}

/* For samples whose first walk has converged. `ray` gets the light of their chains, before the division by P.
 * Returns those that have any. */
KILN_STAGE Mask evaluate_chain(const Scene *scene, const Task *task, ManifoldSample *sample,
                               const volatile int *cancel, Mask active, Ray *ray, Mask *too_nested) {
    const ChainEnds *ends = &sample->search.ends;
    FoundChain *found = &sample->search.found;
    Path path = chain_along(ends, found->direction, random_fork(&sample->ray.random));
    trace_chain(scene, ends, found->length, cancel, &path, active);
    active &= path.chain.length == found->length;
    LightSample light = pick_light(
        ends->is_distant, sample->distant,
        light_point_from(scene, &sample->local, path.ray.origin, and_not(active, ends->is_distant)));
    Floats per_distance;
    Vec3 wanted = toward_target(ends, path.ray.origin, &per_distance);
    ChainJacobian jacobian = chain_jacobian(&path, per_distance);
    active = confirm_chain(found, &path, &jacobian, wanted, active);
    Floats spread = absolute(jacobian.determinant),
           worth = DIM_CHAIN_SPREAD * spectrum_max(path.ray.throughput) / found->spread;
    Floats pdf =
        pick(has_size(sample),
             zero_unless(has_fixed_normals(path.ray.bounces), light.pdf * manifold_density(&jacobian)),
             splat(FAR));
    active &= has_light(light.weight) & (pdf != 0.0f) & (spread != 0.0f);
    LightEnd light_end = chain_light_end(scene, ends, &light, path.ray.origin);
    light_end.density *= path.ends.camera_end;
    Spectrum response = receiver_response(scene, sample, found->direction, pdf, light_end, path.ray.bounces,
                                          and_not(active, is_at_lens(sample)));
    Mask glints = active & is_at_lens(sample), of_lamp = and_not(glints, ends->is_distant);
    if (any(glints)) {
        Floats seen = pixel_response(task, sample->pixel, found->direction, pdf);
        if (has_light_paths(scene) && any(of_lamp))
            seen *=
                pick(of_lamp,
                     camera_share_of_glint(scene, task, sample->pixel.lens, found->direction, path,
                                           &sample->local, spectrum_scale(light.weight, light.pdf), of_lamp),
                     splat(1));
        response = pick_spectrum(glints, grey(seen), response);
        worth /= pick(glints, square(ends->cone), splat(1)); /* a narrow cone has few chains */
    }
    path.ray.throughput = spectrum_mul(spectrum_mul(path.ray.throughput, sample->ray.throughput), response);
    *ray = ray_to_light(&path.ray, &light, 1.0f / spread);
    ray->throughput = black_unless(active, ray->throughput), ray->tag = sample->ray.tag;
    ray->direction = pick3(active, ray->direction, found->direction);
    active = russian_roulette(ray, worth, active & has_light(ray->throughput));
    ShadowFlight shadow = new_shadow(ray, &path.medium_stack);
    active = trace_shadow(scene, &shadow, cancel, active, too_nested);
    *ray = shadow.ray;
    return active & has_light(ray->throughput);
}

/* Keeps the chains that evaluate_chain has found light in, for their trials. */
KILN_FN void keep_chain(ManifoldSample *sample, const Ray *light, Mask active) {
    sample->ray.throughput = pick_spectrum(active, light->throughput, sample->ray.throughput);
    sample->ray.bounces = pick_int(active, light->bounces, sample->ray.bounces);
}

#endif
