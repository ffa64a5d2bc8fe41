/* Shadow roulette: Russian roulette on light samples in media, most of which are made deep in a cloud and
 * bring almost nothing. It is played three times: on a vertex, before any light is sampled; on the light
 * sample; and along the shadow ray. A survivor is divided by its chance. A path's first vertex is spared the
 * first two. */
#ifndef KILN_TRANSPORT_VARIANCE_SHADOW_ROULETTE_H
#define KILN_TRANSPORT_VARIANCE_SHADOW_ROULETTE_H

#include "transport/shadow_ray.h"
#include "transport/variance/light_depth_cache.h"

/* A sample of a distant light faces roulette if it is expected to bring less than this share of its
 * irradiance. */
#define SHADOW_THRESHOLD 0.06f
/* Ratio tracking now and then lets a ray through where the cache says that it is dark. So that this makes no
 * firefly, roulette on a light sample raises it to no more than this multiple of the irradiance. */
#define SHADOW_CEILING 4.0f
/* A shadow ray faces roulette once its throughput has fallen by this factor. */
#define SHADOW_FADE 0.1f

/* The chance that a vertex gets light samples and sun subpaths at all. The cache knows nothing of local
 * lights. */
KILN_FN Floats visit_chance(const Scene *scene, Ints cell_word, Ints bounces) {
    if (has_local_lights(scene) || !uses(scene, TECHNIQUE_SHADOW_ROULETTE)) return splat(1);
    return pick(bounces == 1, splat(1), clamp(light_importance(cell_word), LEAST_CHANCE, 1));
}

/* Roulette on the shadow ray to a distant light whose sample has the weight `light_size`, at a vertex that
 * was visited with the chance `visited`. The survivors' throughput makes up for both. */
KILN_FN Mask light_sample_roulette(const Scene *scene, Ray *ray, Floats light_size, Ints cell_word,
                                   Floats visited, Mask active) {
    if (!uses(scene, TECHNIQUE_SHADOW_ROULETTE)) return active;
    Floats unshadowed = spectrum_max(ray->throughput) / light_size;
    Floats chance =
        unshadowed * at_least(cached_transmittance(cell_word) * (1 / SHADOW_THRESHOLD), 1 / SHADOW_CEILING);
    chance = pick(ray->bounces == 1, splat(1), clamp(chance, LEAST_CHANCE, 1));
    chance = minimum(chance, visited);
    active &= uniform(&ray->random) * visited < chance;
    ray->throughput = spectrum_scale(ray->throughput, 1.0f / chance);
    return active;
}

/* For a new shadow ray. */
KILN_FN void set_shadow_threshold(const Scene *scene, ShadowFlight *shadow) {
    if (uses(scene, TECHNIQUE_SHADOW_ROULETTE))
        shadow->roulette_threshold = at_least(SHADOW_FADE * spectrum_max(shadow->ray.throughput), FAINTEST);
}

KILN_FN Mask shadow_ray_roulette(ShadowFlight *shadow, Mask active) {
    return russian_roulette(&shadow->ray, spectrum_max(shadow->ray.throughput) / shadow->roulette_threshold,
                            active);
}

#endif
