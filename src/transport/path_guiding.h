/* Path guiding on surfaces, by the learned map of tables/guiding.h. Where light comes from a few narrow
 * directions that no light sample finds, as through a door that is ajar, a vertex starts a second, guided
 * path toward them. The balance heuristic shares each direction between the two. The map also sets the
 * thresholds of Russian roulette, so that a guided path lives on where it is bright, and ends where it is
 * dark.
 *
 * Every other MIS weight keeps the BSDF's own pdf, which is the same whichever of the two took the direction.
 */
#ifndef KILN_TRANSPORT_PATH_GUIDING_H
#define KILN_TRANSPORT_PATH_GUIDING_H

#include "transport/film.h"
#include "transport/phase/phase.h"
#include "transport/surface_event.h"

#define LEAST_SHADOW_CHANCE 0.1f
/* A guided path faces Russian roulette where the BSDF's pdf is below this, as beside a glossy lobe. */
#define FAINT_PDF 0.1f

/* The map, as one vertex sees it. */
typedef struct {
    Floats threshold, light_threshold;
    Floats rate; /* the chance of a guided path */
    Vec3 axes[GUIDING_LOBES];
    Floats widths[GUIDING_LOBES], weights[GUIDING_LOBES];
} Guidance;

/* The path that a vertex may start, besides going on with its own. */
typedef struct {
    Path path;
    Mask active;
} GuidedPath;

KILN_FN void read_guidance(const GuidingMap *map, const SurfacePoint *point, Floats throughput,
                           bool may_guide, Mask active, Guidance *guidance) {
    Ints index = guiding_cell(map, point->position, guiding_side(point->normal), active);
    Words cell = GATHER_WORDS(map->cells, threshold, index, active);
    guidance->threshold = pick(active, cell.word[0], splat(ROULETTE_THRESHOLD));
    guidance->light_threshold = cell.word[1];
    guidance->rate = zero_unless(active & mask_if(may_guide), at_most(throughput * cell.word[2], 1));
    active &= guidance->rate > 0.0f;
    if (!any(active)) return;
    UNROLLED for (int i = 0; i < GUIDING_LOBES; i++) {
        Words aim = GATHER_WORDS(map->cells, lobes[i].toward, index, active),
              shape = GATHER_WORDS(map->cells, lobes[i].width, index, active);
        Vec3 axis = along(vec3_of_words(aim, 0), point->position, -aim.word[3]);
        guidance->axes[i] = pick3(dot(axis, axis) > 1e-12f, normalise(axis), point->normal);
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

/* Starts guided paths from a vertex whose own path has yet to turn. Directions that window sampling aims at
 * are left to that. */
KILN_STAGE void start_guided_paths(const Scene *scene, Path *from, const Arrival *arrival,
                                   const Guidance *guidance, GuidedPath *guided, Mask *fault) {
    Path *path = &guided->path;
    Random random = random_fork(&from->ray.random);
    *path = *from;
    path->ray.random = random;
    path->sobol.scramble = mix_bits(from->sobol.scramble + (Bits)from->surface_bounces + 1u);
    Mask active = guidance->rate > 0.0f;
    Vec2 u = bounce_numbers(scene, path, PAIR_LOBE_AND_ROULETTE, active);
    active &= u.x < guidance->rate;
    if (!any(active)) return;
    Vec3 direction =
        guided_direction(guidance, u.x / guidance->rate, bounce_numbers(scene, path, PAIR_DIRECTION, active));
    if (scene->lights.sun_behind_windows)
        active = and_not(active, is_aimed_direction(scene, &arrival->vertex, direction, active));
    SurfaceTurn turn;
    turn.bounce = vertex_bounce_along(&arrival->vertex, direction, uniform(&path->ray.random),
                                      &path->ray.random, active);
    Floats survival = at_most(turn.bounce.pdf * (1 / FAINT_PDF), 1);
    turn.survives = active & mask_not(u.y >= survival), turn.aimed = mask_if(false);
    turn.boost = 1.0f / (survival * (turn.bounce.pdf + guided_density(guidance, direction)));
    if (!any(turn.survives)) return;
    count_surface_bounce(path, turn.survives);
    take_turn(scene, path, arrival, &turn, turn.survives);
    guided->active = leave_surface(scene, path, &arrival->interface, turn.survives, fault);
}

/* A path's first vertex is spared, as in survival_chance. */
KILN_FN void thin_shadow_rays(const Guidance *guidance, Floats throughput, ShadowRay *shadow) {
    if (!any(shadow->active)) return;
    Floats chance = at_least(throughput / guidance->light_threshold, LEAST_SHADOW_CHANCE);
    shadow->active =
        russian_roulette(&shadow->ray, pick(shadow->ray.bounces == 1, splat(1), chance), shadow->active);
}

/* For training, once the path has counted its bounce. */
KILN_STAGE void record_vertex(Film *film, const Ray *ray, const SurfacePoint *point, const SurfaceTurn *turn,
                              Mask active) {
    Vec3 at = point->position, in = turn->bounce.in;
    Floats values[RECORD_LIGHT] = {
        at.x,
        at.y,
        at.z,
        in.x,
        in.y,
        in.z,
        spectrum_max(ray->throughput),
        zero_unless(mask_not(turn->bounce.specular | turn->aimed), turn->bounce.pdf),
        to_floats(guiding_side(point->normal))};
    for (int i = 0; i < RECORD_LIGHT; i++)
        film_record(film, tag_pixel(ray->tag), ray->bounces, i, values[i], active);
}

/* surface_event, with the map. Without `may_guide`, no guided path is started. */
KILN_STAGE Mask guided_surface_event(const Scene *scene, Film *film, Path *path, Mask active, bool may_guide,
                                     Spectrum *emitted, ShadowRay *distant, ShadowRay *local,
                                     GuidedPath *guided, Mask *fault) {
    Arrival arrival;
    Mask going, scatters = arrive_at_surface(scene, path, active, &arrival, emitted, &going),
                has_lobe = mask_if(false);
    *fault = distant->active = local->active = guided->active = mask_if(false);
    SurfaceTurn turn;
    memset(&turn, 0, sizeof turn);
    if (any(scatters)) {
        has_lobe = scatters & has_nonspecular_lobe(&arrival.vertex.bsdf);
        Floats throughput = spectrum_max(path->ray.throughput);
        Guidance guidance;
        read_guidance(&scene->guiding, &arrival.vertex.point, throughput, may_guide, has_lobe, &guidance);
        *fault = sample_lights_at_surface(scene, path, &arrival, has_lobe, distant, local);
        thin_shadow_rays(&guidance, throughput, distant);
        thin_shadow_rays(&guidance, throughput, local);
        if (any(guidance.rate > 0.0f)) start_guided_paths(scene, path, &arrival, &guidance, guided, fault);
        turn = choose_turn(scene, path, &arrival, guidance.threshold, scatters);
        /* The weight comes after the roulette, which would undo it for the very paths that head for the
         * light. */
        Mask shared = and_not(guidance.rate > 0.0f, turn.bounce.specular | turn.aimed) & turn.survives;
        if (any(shared))
            turn.boost *=
                pick(shared, turn.bounce.pdf / (turn.bounce.pdf + guided_density(&guidance, turn.bounce.in)),
                     splat(1));
    }
    if (film_has(film, TALLY_PATH_RECORDS))
        record_vertex(film, &path->ray, &arrival.vertex.point, &turn, has_lobe);
    if (any(scatters)) take_turn(scene, path, &arrival, &turn, scatters);
    return leave_surface(scene, path, &arrival.interface, going | turn.survives, fault);
}

#endif
