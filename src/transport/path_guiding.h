/* Path guiding, by the learned map of tables/guiding.h. Where light comes from a few narrow directions that
 * no light sample finds, as through a door that is ajar, a vertex starts a second, guided path toward them.
 * The balance heuristic shares each direction between the two. The map also sets the thresholds of Russian
 * roulette, so that a guided path lives on where it is bright, and ends where it is dark.
 * guided_surface_event.h and variance/guided_collision.h apply this.
 *
 * Every other MIS weight keeps the pdf of the BSDF or phase function, whichever of the two paths took the
 * direction. */
#ifndef KILN_TRANSPORT_PATH_GUIDING_H
#define KILN_TRANSPORT_PATH_GUIDING_H

#include "transport/film.h"
#include "transport/phase/phase.h"
#include "transport/roulette.h"
#include "transport/stratification.h"

/* A guided path faces Russian roulette where the vertex's own pdf is below this, as beside a glossy lobe. */
#define FAINT_PDF 0.1f

/* The map, as one vertex sees it. */
typedef struct {
    Floats threshold, light_threshold;
    Floats rate; /* the chance of a guided path */
    Vec3 axes[GUIDING_LOBES];
    Floats widths[GUIDING_LOBES], weights[GUIDING_LOBES];
} Guidance;

/* Without `may_guide`, the rate is 0. */
KILN_FN void read_guidance(const GuidingMap *map, Vec3 position, Ints side, Floats throughput, bool may_guide,
                           Mask active, Guidance *guidance) {
    memset(guidance, 0, sizeof *guidance);
    Ints index = guiding_cell(map, position, side, active);
    Words cell = GATHER_WORDS(map->cells, threshold, index, active);
    guidance->threshold = pick(active, cell.word[0], splat(ROULETTE_THRESHOLD));
    guidance->light_threshold = cell.word[1];
    guidance->rate = zero_unless(active & mask_if(may_guide), at_most(throughput * cell.word[2], 1));
    active &= guidance->rate > 0.0f;
    if (!any(active)) return;
    UNROLLED for (int i = 0; i < GUIDING_LOBES; i++) {
        Words aim = GATHER_WORDS(map->cells, lobes[i].toward, index, active),
              shape = GATHER_WORDS(map->cells, lobes[i].width, index, active);
        Vec3 axis = along(vec3_of_words(aim, 0), position, -aim.word[3]);
        guidance->axes[i] =
            pick3(dot(axis, axis) > 1e-12f, normalise(axis), vec3(splat(0), splat(0), splat(1)));
        guidance->widths[i] = shape.word[0], guidance->weights[i] = shape.word[1];
    }
}

/* The density of guided paths. */
KILN_FN Floats guided_density(const Guidance *guidance, Vec3 direction) {
    Floats pdf = splat(0);
    UNROLLED for (int i = 0; i < GUIDING_LOBES; i++) pdf +=
        guidance->weights[i] *
        lobe_density(guidance->widths[i], versine_between(guidance->axes[i], direction));
    return guidance->rate * pdf;
}

KILN_FN Vec3 guided_direction(const Guidance *guidance, Floats choice, Vec2 u) {
    Vec3 axis = guidance->axes[0];
    Floats width = guidance->widths[0];
    UNROLLED for (int i = 1; i < GUIDING_LOBES; i++) {
        choice -= guidance->weights[i - 1];
        axis = pick3(choice >= 0.0f, guidance->axes[i], axis);
        width = pick(choice >= 0.0f, guidance->widths[i], width);
    }
    return turn(axis, lobe_sample(width, u.x), u.y);
}

/* The balance heuristic's weight for a direction that the vertex's own path took with this pdf. It must come
 * after Russian roulette, which would undo it for the very paths that head for the light. */
KILN_FN Floats unguided_share(const Guidance *guidance, Vec3 direction, Floats pdf, Mask active) {
    active &= guidance->rate > 0.0f;
    return any(active) ? pick(active, pdf / (pdf + guided_density(guidance, direction)), splat(1)) : splat(1);
}

/* Makes `guided` a copy of a path, with numbers of its own, and draws its direction. Returns the lanes that
 * start one. */
KILN_FN Mask aim_guided_path(const Scene *scene, const Guidance *guidance, Path *from, Path *guided,
                             Vec3 *direction) {
    Random random = random_fork(&from->ray.random);
    *guided = *from;
    guided->ray.random = random;
    /* It is alike for all of a pixel's samples, so that their guided paths are stratified too. */
    guided->sobol.scramble =
        mix_bits(from->sobol.scramble + (Bits)(from->ray.bounces + from->surface_bounces) + 1u);
    Mask active = guidance->rate > 0.0f;
    Floats u = bounce_numbers(scene, guided, PAIR_LOBE_AND_ROULETTE, active).x;
    *direction =
        guided_direction(guidance, u / guidance->rate, bounce_numbers(scene, guided, PAIR_DIRECTION, active));
    guided->sobol.scramble = mix_bits(guided->sobol.scramble);
    return active & (u < guidance->rate);
}

/* Plays a guided path's Russian roulette, given the vertex's own pdf for its direction. Returns the
 * survivors, whose f |cos| is to be multiplied by `factor`. */
KILN_FN Mask weigh_guided_path(const Guidance *guidance, Ray *ray, Vec3 direction, Floats pdf, Mask active,
                               Floats *factor) {
    Floats survival = at_most(pdf * (1 / FAINT_PDF), 1);
    *factor = 1.0f / (survival * (pdf + guided_density(guidance, direction)));
    return and_not(active, uniform(&ray->random) >= survival);
}

/* For training. The ray has counted the vertex's bounce, and has the throughput that it came with. */
KILN_STAGE void record_vertex(Film *film, Ray ray, Vec3 at, Ints side, Vec3 direction, Floats pdf,
                              Mask active) {
    Floats values[RECORD_LIGHT] = {
        at.x, at.y,           at.z, direction.x, direction.y, direction.z, spectrum_max(ray.throughput),
        pdf,  to_floats(side)};
    for (int i = 0; i < RECORD_LIGHT; i++)
        film_record(film, tag_pixel(ray.tag), ray.bounces, i, values[i], active);
}

#endif
