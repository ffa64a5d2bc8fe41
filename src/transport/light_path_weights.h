/* The MIS weights that share each path between the camera and the lights. A receiver is a collision, or a
 * vertex that scatters by a lobe that is not specular. Between a path's first receiver and its last, the two
 * sides sample with about the same densities. So the ratio of their pdfs is taken as
 *
 *     light path / camera path = K x E
 *
 * where K depends only on the first receiver and E only on the last. Both sides work out the same K and E, so
 * the weights sum to 1 however rough that is. docs/light-paths.md has the derivation. */
#ifndef KILN_TRANSPORT_LIGHT_PATH_WEIGHTS_H
#define KILN_TRANSPORT_LIGHT_PATH_WEIGHTS_H

#include "transport/projection.h"
#include "transport/specular_chain.h"
#include "transport/view.h"

/* What a sample of a light by way of a specular chain is worth beside a shadow ray. */
#define CHAIN_EFFICIENCY 0.005f
#define TYPICAL_PDF 0.25f /* of a direction that leaves a receiver */
enum { LONGEST_CAMERA_CHAIN = 8 };

/* The camera's weight, given K x E. It is the power heuristic, but lowered to reach 0: the camera's rarest
 * finds can be far larger than K x E foretells. */
KILN_FN Floats camera_weight(Floats ratio) {
    const float least = 0.04f;
    return positive_part(mis_weight(ratio) - least) * (1 / (1 - least));
}

/* K at a receiver, before its direction toward the light is known. At the first receiver, K still lacks the
 * factor |cos| / pdf of that direction, and is stored with a minus sign. */
typedef Floats CameraEnd;

KILN_FN CameraEnd first_camera_end(Floats area, Floats cos_out) {
    return -area / at_least(absolute(cos_out), 1e-6f);
}

/* The area that a chain spreads one steradian over, `distance` past its last vertex. */
KILN_FN Floats chain_area(const ChainJacobian *jacobian, Floats distance) {
    return absolute(jacobian->determinant) * square(distance);
}

/* NULL unless light paths also reach this sensor through specular chains. */
KILN_FN const GatherMap *gather_map_of(const Scene *scene, const View *view) {
    return view->gather_map ? &scene->emission.gather_maps[view->gather_map - 1] : NULL;
}

/* The density of a map's rays, for each pixel's area. */
KILN_FN Floats gather_density(const GatherMap *map, Vec2 at, Mask active) {
    Floats x = (at.x - map->corner[0]) / map->cell[0], y = (at.y - map->corner[1]) / map->cell[1];
    active &= minimum(x, y) >= 0.0f;
    active &= maximum(x, y) < (float)GATHER_MAP_SIDE;
    Ints cell = pick_int(active, to_ints(y) * GATHER_MAP_SIDE + to_ints(x), splat_int(0));
    return zero_unless(active, discrete_probability(&map->cells, splat_int(0), cell, active) /
                                   (map->cell[0] * map->cell[1]));
}

/* A photon counts for no gather ray that is farther from its chain than this many gather angles. */
#define WIDEST_GATHER 4.0f

/* How many of a batch's gather rays are expected to pass a photon along one chain. `area` is what that chain
 * spreads a steradian over, and the photon is `offset` away from the lens. */
KILN_FN Floats expected_gathers(Floats gather_rays, Floats area, Vec3 offset) {
    return PI * gather_rays * at_most(dot(offset, offset) / area, WIDEST_GATHER * WIDEST_GATHER);
}

/* What stands for a chain's footprint in K: that area, times about the chance that a photon is gathered. */
KILN_FN Floats chain_weight_area(const Path *chain, const PathEnds *ends, const ChainJacobian *jacobian,
                                 Floats distance, Vec3 offset) {
    Mask found = chain->chain.is_open & (chain->chain.length <= LONGEST_CAMERA_CHAIN) &
                 (manifold_density(jacobian) > 0.0f);
    Floats area = chain_area(jacobian, distance), gathers = expected_gathers(ends->gather_rays, area, offset);
    return zero_unless(found, area * square(ends->footprint.widening) * ends->gather_worth * gathers /
                                  (1.0f + gathers));
}

/* For a camera ray through `at`, where a pixel has `rate` light paths for each of its samples. */
KILN_FN PathEnds first_path_ends(const Scene *scene, const View *view, Vec2 at, Vec3 direction, float rate,
                                 Mask active) {
    PathEnds ends;
    memset(&ends, 0, sizeof ends);
    Footprint footprint = camera_footprint(&view->camera, direction);
    Floats factor = zero_unless(is_principal(&view->camera, at), splat(sqrtf(rate)));
    ends.footprint.width = factor * footprint.width, ends.footprint.widening = factor * footprint.widening;
    const GatherMap *map = gather_map_of(scene, view);
    if (!map) return ends;
    /* CHAIN_EFFICIENCY suits a receiver with very many chains. One with few does better by itself. */
    float spread = scene->photon_map.typical_spread;
    ends.gather_worth = splat(spread > 0 ? fminf(powf(fmaxf(spread, 1) / 16, 2), 1) : 1);
    ends.gather_rays = (float)map->rays * map->angle * map->angle * gather_density(map, at, active) /
                       square(footprint.widening);
    return ends;
}

/* Gives a new path from the camera what it needs to share its light. */
KILN_STAGE void start_path_ends(const Scene *scene, const View *view, float rate, Vec2 at, Vec2 lens,
                                Path *path, Mask active) {
    path->ends = first_path_ends(scene, view, at, path->ray.direction, rate, active);
    if (view->gather_map)
        open_chain(path, lens_position(&view->camera, lens), path->ends.footprint.widening > 0.0f,
                   mask_if(true));
}

/* Whether a path has met only specular surfaces since the camera. */
KILN_FN Mask is_camera_chain(const Path *path) {
    return path->ends.is_chained & (path->ends.footprint.widening > 0.0f);
}

/* For a path that has reached the end of its ray, at `position`. In a medium, the cosines are 1. */
KILN_STAGE CameraEnd camera_end_at(const Path *path, Vec3 position, Floats cos_out, Mask active) {
    Floats distance = path->behind + path->ray.length, area = footprint_area(path->ends.footprint, distance);
    Mask chained = active & is_camera_chain(path);
    if (any(chained)) {
        ChainJacobian jacobian = chain_jacobian(path, 1.0f / distance);
        area = pick(
            chained,
            chain_weight_area(path, &path->ends, &jacobian, distance, sub(position, path->chain.receiver)),
            area);
    }
    return path->ends.camera_end + first_camera_end(area, cos_out);
}

/* K x pdf, for a direction that the receiver samples with that pdf. */
KILN_FN Floats camera_end_times(CameraEnd end, Floats pdf, Floats cos_in) {
    return end * pick(end < 0.0f, -absolute(cos_in), pdf);
}

/* What E needs to know of the light, as the last receiver sees it. */
typedef struct {
    Floats density; /* as in EmissionKind; 0 if no light path starts there */
    Floats per_radiance;
    Floats per_weight; /* the pdf of a light sample, over the radiance */
    Mask is_chained;   /* specular bounces lie between the two */
} LightEnd;

/* E / pdf, where the last receiver samples the direction toward the light with that pdf. Behind a chain, E is
 * the same for all directions, so that manifold sampling knows its share before it looks for one. */
KILN_FN Floats light_end_over(LightEnd end, Floats pdf) {
    Floats taken = pick(end.is_chained, splat(TYPICAL_PDF), pdf);
    return pick(end.is_chained, TYPICAL_PDF / at_least(pdf, 1e-9f), splat(1)) * end.density /
           at_least(taken * end.per_radiance + end.per_weight, 1e-30f);
}

/* The same light, if specular bounces lie between it and the receiver. A local one is `offset` away. */
KILN_FN LightEnd behind_chain(const Scene *scene, LightEnd end, Mask is_distant, Vec3 offset) {
    end.per_weight = CHAIN_EFFICIENCY * pick(is_distant, splat(scene->emission.distant.per_strength),
                                             scene->emission.local.per_strength * dot(offset, offset));
    end.is_chained = mask_if(true);
    return end;
}

/* The share of the light paths whose start on a lamp is itself connected to the camera. */
#define GLINT_RATE (1.0f / 16)

/* E of a lamp that the camera sees directly, or by way of specular surfaces alone. */
KILN_FN Floats glint_light_end(LightEnd end) { return GLINT_RATE * PI * end.density / end.per_radiance; }

/* The density of the light paths that come from a distant light and first scatter at `vertex`. */
KILN_FN Floats distant_emission_density(const Emission *emission, Vec3 vertex, Vec3 toward) {
    Vec3 offset = sub(vertex, splat3(emission->centre));
    Floats height = dot(offset, toward);
    Vec3 across = along(offset, toward, -height);
    return zero_unless((height < emission->reach) &
                           (dot(across, across) < emission->radius * emission->radius),
                       splat(emission->distant.density));
}

/* For a light sample from `vertex`, which is the path's last. */
KILN_FN LightEnd sampled_light_end(const Scene *scene, const LightSample *light, Vec3 vertex) {
    Floats per_weight = 1.0f / spectrum_sum(light->weight);
    LightEnd end = {pick(light->distance < FAR, splat(scene->emission.local.density),
                         distant_emission_density(&scene->emission, vertex, light->direction)),
                    zero_unless(light->pdf < FAR, per_weight / light->pdf), per_weight, mask_if(false)};
    return end;
}

/* The camera's share of a path of so many bounces. */
KILN_FN Floats camera_share(const Scene *scene, Floats camera_end_times_pdf, LightEnd light, Floats pdf,
                            Ints bounces) {
    Mask shared =
        (camera_end_times_pdf > 0.0f) & (light.density > 0.0f) & (bounces <= scene->emission.most_bounces);
    return camera_weight(zero_unless(shared, camera_end_times_pdf * light_end_over(light, pdf)));
}

/* Its share of a light that the path has hit, whose sample would have had `light_pdf`. `lamp` is a local
 * light's point. */
KILN_FN Floats camera_share_of_hit(const Scene *scene, const Path *path, Spectrum radiance, Floats light_pdf,
                                   Floats density, bool is_distant, Vec3 lamp) {
    const PathEnds *ends = &path->ends;
    Floats per_radiance = 1.0f / at_least(spectrum_sum(radiance), 1e-30f);
    LightEnd end = {density, per_radiance, light_pdf * per_radiance, ends->is_chained};
    end.per_weight = pick(ends->is_chained,
                          behind_chain(scene, end, mask_if(is_distant), sub(lamp, ends->receiver)).per_weight,
                          end.per_weight);
    return camera_share(scene, ends->camera_end * ends->pdf, end, ends->pdf, path->ray.bounces);
}

/* The same for a lamp. */
KILN_STAGE Floats camera_share_of_lamp(const Scene *scene, const Path *path, const Surface *lamp,
                                       Spectrum radiance, Floats light_pdf, Mask active) {
    Floats density = zero_unless(lamp->emitter > 0, splat(scene->emission.local.density));
    Floats share =
        camera_share_of_hit(scene, path, radiance, light_pdf, density, false, lamp->point.position);
    Mask glints = active & (path->ends.footprint.width + path->ends.footprint.widening > 0.0f) &
                  (path->ray.bounces <= scene->emission.most_bounces);
    if (!any(glints)) return share;
    LightEnd end = {density, 1.0f / spectrum_sum(radiance), splat(0), mask_if(false)};
    CameraEnd camera =
        camera_end_at(path, lamp->point.position, dot(path->ray.direction, lamp->point.normal), glints);
    return pick(glints, camera_weight(camera * glint_light_end(end)), share);
}

/* distant_radiance, times the camera's share of each light. */
KILN_STAGE Spectrum shared_distant_radiance(const Scene *scene, const Path *path, Mask active) {
    const Lights *lights = &scene->lights;
    const Ray *ray = &path->ray;
    Floats density = distant_emission_density(
        &scene->emission, along(ray->origin, ray->direction, -path->behind), ray->direction);
    Spectrum sum = splat_spectrum(lights->constant_sky);
    for (int32_t i = 0; i < lights->sun_count + lights->map_count; i++) {
        SeenLight light = distant_light_toward(lights, i, ray->direction, active);
        Floats share = camera_share_of_hit(scene, path, light.radiance, light.pdf,
                                           zero_unless(light.pdf > 0.0f, density), true, ray->origin);
        sum = spectrum_add_scaled(sum, light.radiance, share * mis_weight(path->inverse_pdf * light.pdf));
    }
    return sum;
}

/* Whether light leaves or arrives along a direction by the material's own, reciprocal BSDF: no shading normal
 * is bent for it, and no stray direction is mirrored onto it (surface_vertex.h). Light paths use no others.
 */
KILN_FN Mask is_reversible(const Surface *surface, const SurfaceVertex *vertex, Vec3 direction) {
    if (!any(vertex->mirrors_strays)) return mask_if(true);
    Vec3 plane = vertex->point.normal, normal = normalise(surface->shading);
    Floats height = dot(plane, direction), level = height * dot(plane, normal);
    Floats least_cosine = absolute(level) - absolute(dot(normal, direction) - level);
    return mask_not(vertex->mirrors_strays) |
           (least_cosine >= 0.99f * at_most(absolute(height), LEAST_NORMAL_COSINE));
}

KILN_FN CameraEnd camera_end_on_surface(const Path *path, const Surface *surface, const SurfaceVertex *vertex,
                                        Mask active) {
    const SurfacePoint *point = &vertex->point;
    return zero_unless(is_reversible(surface, vertex, path->ray.direction),
                       camera_end_at(path, point->position, dot(path->ray.direction, point->normal), active));
}

/* A surface's response to a light sample from `direction`, times the camera's share. */
KILN_FN VertexValue shared_response(const Scene *scene, const Surface *surface, const SurfaceVertex *vertex,
                                    VertexValue response, Vec3 direction, CameraEnd camera, LightEnd light,
                                    Ints bounces) {
    camera = zero_unless(is_reversible(surface, vertex, direction), camera);
    Floats pdf = response.direct.pdf,
           product = camera_end_times(camera, pdf, dot(direction, vertex->point.normal));
    response.direct.value =
        spectrum_scale(response.direct.value, camera_share(scene, product, light, pdf, bounces));
    return response;
}

/* For a path that has just left a vertex at `position`, in a direction of that pdf, or 0 if it is specular.
 * `end` is what camera_end_at gave there, or 0 if a light path cannot take that turn. */
KILN_FN void follow_path_ends(Path *path, CameraEnd end, Vec3 position, Floats pdf, Floats cos_in,
                              Mask active) {
    PathEnds *ends = &path->ends;
    Mask received = active & (pdf > 0.0f);
    Floats kept = pick(received, camera_end_times(end, pdf, cos_in) / pdf, positive_part(end));
    ends->camera_end = pick(active, kept, ends->camera_end);
    Mask unchanged =
        mask_not(active) | and_not(path->chain.is_open & (ends->footprint.widening > 0.0f), received);
    ends->footprint.width = zero_unless(unchanged, ends->footprint.width);
    ends->footprint.widening = zero_unless(unchanged, ends->footprint.widening);
    ends->receiver = pick3(received, position, ends->receiver);
    ends->pdf = pick(received, pdf, ends->pdf);
    ends->is_chained = pick_int(active, mask_not(received), ends->is_chained);
}

#endif
