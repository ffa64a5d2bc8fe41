/* Expectation maximisation for a mixture of the lobes and the BSDF's own pdf, with each direction weighted by
 * the light that it found. The BSDF takes the light that it finds well enough, and the lobes the rest. */
#include "allocation/guiding_lobes.h"

#include <sys/param.h>

enum { MOST_RAYS = 1024, LEAST_RAYS = 24, CANDIDATES = 24, ITERATIONS = 12 };
static const float FIRST_WIDTH = 0.01f, NARROWEST = 1e-4f,
                   WIDEST = 0.1f; /* a wider lobe is left to the BSDF */
static const float PRIOR_RAYS = 2, LEAST_SHARE = 0.05f;

typedef struct {
    Vec3 offset, direction; /* the offset is from the cell's centre */
    float pdf, weight;
} LitRay;

typedef struct {
    LitRay rays[MOST_RAYS];
    int count;
    Vec3 centre;
    float spread;                     /* the mean squared offset */
    GuidingLobe lobes[GUIDING_LOBES]; /* about the centre; the rest of the weight is the BSDF's */
} Fit;

/* One lobe's sums over the rays, each of which counts with the share of its weight that is the lobe's. */
typedef struct {
    float weight, versine;
    /* In these, a ray far from the axis counts less, as a fit of Student's t requires. */
    float near;
    Vec3 direction, offset;
    float covariance, variance; /* of direction with offset, and of offset, across the axis */
} LobeSums;

static Vec3 axis_at(const GuidingLobe *lobe, Vec3 position) {
    Vec3 axis = along(splat3(lobe->toward), position, -lobe->parallax);
    return dot(axis, axis) > 1e-12f ? normalise(axis) : vec3(0, 0, 1);
}

float lobes_density(const GuidingLobe *lobes, const GuidingSample *sample) {
    float pdf = 0;
    for (const GuidingLobe *lobe = lobes; lobe < lobes + GUIDING_LOBES; lobe++)
        pdf += lobe->weight *
               lobe_density(lobe->width, versine_between(axis_at(lobe, sample->position), sample->direction));
    return pdf;
}

/* The weights get a mean of 1, and none is left so large that one ray would make a lobe. */
static void gather_rays(Fit *fit, const GuidingSample *samples, size_t count) {
    const float most_weight = 4;
    float sum = 0, capped = 0;
    for (const GuidingSample *s = samples; s < samples + count && fit->count < MOST_RAYS; s++) {
        if (s->onward <= 0 || s->pdf <= 0) continue;
        fit->rays[fit->count++] = (LitRay){s->position, s->direction, s->pdf, s->onward * s->count};
        sum += s->onward * s->count;
    }
    float per_ray = 1 / (float)MAX(fit->count, 1);
    for (LitRay *ray = fit->rays; ray < fit->rays + fit->count; ray++) {
        capped += ray->weight = MIN(ray->weight, most_weight * sum * per_ray);
        fit->centre = along(fit->centre, ray->offset, per_ray);
    }
    for (LitRay *ray = fit->rays; ray < fit->rays + fit->count; ray++) {
        ray->weight /= capped * per_ray, ray->offset = sub(ray->offset, fit->centre);
        fit->spread += dot(ray->offset, ray->offset) * per_ray;
    }
}

/* Each lobe starts along the ray that has the most light around it, of what the others leave. */
static void place_lobes(Fit *fit) {
    const float first_weight = 0.5f / GUIDING_LOBES;
    float others[MOST_RAYS];
    for (int i = 0; i < fit->count; i++) others[i] = fit->rays[i].pdf / 2;
    for (int k = 0; k < GUIDING_LOBES; k++) {
        Vec3 best = fit->rays->direction;
        float most = 0;
        for (int c = 0; c < CANDIDATES; c++) {
            Vec3 axis =
                fit->rays[(c * GUIDING_LOBES + k) * fit->count / (CANDIDATES * GUIDING_LOBES)].direction;
            float light = 0;
            for (int i = 0; i < fit->count; i++) {
                float own =
                    first_weight * lobe_density(FIRST_WIDTH, versine_between(axis, fit->rays[i].direction));
                light += fit->rays[i].weight * own / (own + others[i]);
            }
            if (light > most) most = light, best = axis;
        }
        fit->lobes[k] = (GuidingLobe){{best.x, best.y, best.z}, .width = FIRST_WIDTH, .weight = first_weight};
        for (int i = 0; i < fit->count; i++)
            others[i] +=
                first_weight * lobe_density(FIRST_WIDTH, versine_between(best, fit->rays[i].direction));
    }
}

static void add_ray(LobeSums *sums, const GuidingLobe *lobe, const LitRay *ray, float versine, float weight) {
    float near = weight * 2 * lobe->width / (lobe->width + versine);
    Vec3 axis = splat3(lobe->toward), across = along(ray->offset, axis, -dot(ray->offset, axis));
    sums->weight += weight, sums->near += near, sums->versine += near * versine;
    sums->direction = along(sums->direction, ray->direction, near),
    sums->offset = along(sums->offset, across, near);
    sums->covariance += near * dot(ray->direction, across), sums->variance += near * dot(across, across);
}

/* The parallax is the slope of a regression of direction on offset. It is drawn toward 0, and the width
 * toward its first value, as if by a few more rays. */
static void update_lobe(const Fit *fit, const LobeSums *sums, GuidingLobe *lobe) {
    lobe->weight = sums->weight / (float)fit->count;
    if (!(sums->near > 1e-6f)) return;
    Vec3 offset = scale(sums->offset, 1 / sums->near), direction = scale(sums->direction, 1 / sums->near);
    float covariance = sums->covariance - dot(direction, sums->offset),
          variance = sums->variance - dot(offset, sums->offset);
    float slope = -covariance / (MAX(variance, 0) + 0.1f * PRIOR_RAYS * fit->spread + 1e-30f);
    Vec3 axis = normalise(along(direction, offset, MAX(slope, 0)));
    if (!isfinite(total(axis))) return;
    lobe->toward = (Float3){axis.x, axis.y, axis.z}, lobe->parallax = MAX(slope, 0);
    lobe->width = MAX((sums->versine + PRIOR_RAYS * FIRST_WIDTH) / (sums->weight + PRIOR_RAYS), NARROWEST);
}

static void improve_lobes(Fit *fit) {
    LobeSums sums[GUIDING_LOBES] = {0};
    float bsdf_weight = 1;
    for (int k = 0; k < GUIDING_LOBES; k++) bsdf_weight -= fit->lobes[k].weight;
    for (const LitRay *ray = fit->rays; ray < fit->rays + fit->count; ray++) {
        float versines[GUIDING_LOBES], pdfs[GUIDING_LOBES], all = MAX(bsdf_weight, 0.01f) * ray->pdf;
        for (int k = 0; k < GUIDING_LOBES; k++) {
            const GuidingLobe *lobe = &fit->lobes[k];
            versines[k] = versine_between(axis_at(lobe, ray->offset), ray->direction);
            all += pdfs[k] = lobe->weight * lobe_density(lobe->width, versines[k]);
        }
        for (int k = 0; k < GUIDING_LOBES; k++)
            add_ray(&sums[k], &fit->lobes[k], ray, versines[k], ray->weight * pdfs[k] / all);
    }
    for (int k = 0; k < GUIDING_LOBES; k++) update_lobe(fit, &sums[k], &fit->lobes[k]);
}

float fit_lobes(const GuidingSample *samples, size_t count, GuidingLobe *lobes) {
    Fit fit = {0};
    gather_rays(&fit, samples, count);
    if (fit.count < LEAST_RAYS) return 0;
    place_lobes(&fit);
    for (int i = 0; i < ITERATIONS; i++) improve_lobes(&fit);
    float share = 0;
    for (GuidingLobe *lobe = fit.lobes; lobe < fit.lobes + GUIDING_LOBES; lobe++)
        share += lobe->weight = lobe->width > WIDEST ? 0 : lobe->weight;
    if (!(share > LEAST_SHARE)) return 0;
    for (int k = 0; k < GUIDING_LOBES; k++) {
        GuidingLobe lobe = fit.lobes[k];
        Vec3 toward = along(splat3(lobe.toward), fit.centre, lobe.parallax);
        lobes[k] = (GuidingLobe){
            {toward.x, toward.y, toward.z}, lobe.parallax, lobe.width, .weight = lobe.weight / share};
    }
    return share;
}
