/* The surface event with path guiding: see path_guiding.h. */
#ifndef KILN_TRANSPORT_GUIDED_SURFACE_EVENT_H
#define KILN_TRANSPORT_GUIDED_SURFACE_EVENT_H

#include "transport/path_guiding.h"
#include "transport/surface_event.h"

#define LEAST_SHADOW_CHANCE 0.1f

/* The path that a vertex may start, besides going on with its own. */
typedef struct {
    Path path;
    Mask active;
} GuidedPath;

/* From a vertex whose own path has yet to turn. Directions that window sampling aims at are left to that. */
KILN_STAGE void start_guided_paths(const Scene *scene, Path *from, const Arrival *arrival,
                                   const Guidance *guidance, GuidedPath *guided, Mask *fault) {
    Path *path = &guided->path;
    Vec3 direction;
    Mask active = aim_guided_path(scene, guidance, from, path, &direction);
    if (scene->lights.sun_behind_windows)
        active = and_not(active, is_aimed_direction(scene, &arrival->vertex, direction, active));
    if (!any(active)) return;
    SurfaceTurn turn;
    turn.bounce = vertex_bounce_along(&arrival->vertex, direction, uniform(&path->ray.random),
                                      &path->ray.random, active);
    turn.aimed = mask_if(false);
    turn.survives = weigh_guided_path(guidance, &path->ray, direction, turn.bounce.pdf, active, &turn.boost);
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

/* surface_event, with the map. Without `may_guide`, no guided path is started. */
KILN_STAGE Mask guided_surface_event(const Scene *scene, Film *film, Path *path, Mask active, bool may_guide,
                                     Spectrum *emitted, ShadowRay *distant, ShadowRay *local,
                                     GuidedPath *guided, Mask *fault) {
    Arrival arrival;
    const SurfacePoint *point = &arrival.vertex.point;
    Mask going, scatters = arrive_at_surface(scene, path, active, &arrival, emitted, &going),
                has_lobe = mask_if(false);
    *fault = distant->active = local->active = guided->active = mask_if(false);
    SurfaceTurn turn;
    memset(&turn, 0, sizeof turn);
    Floats pdf = splat(0); /* of a direction that guided paths share */
    if (any(scatters)) {
        has_lobe = scatters & has_nonspecular_lobe(&arrival.vertex.bsdf);
        Floats throughput = spectrum_max(path->ray.throughput);
        Guidance guidance;
        read_guidance(&scene->guiding, point->position, guiding_side(point->normal), throughput, may_guide,
                      has_lobe, &guidance);
        *fault = sample_lights_at_surface(scene, path, &arrival, has_lobe, distant, local);
        thin_shadow_rays(&guidance, throughput, distant);
        thin_shadow_rays(&guidance, throughput, local);
        if (any(guidance.rate > 0.0f)) start_guided_paths(scene, path, &arrival, &guidance, guided, fault);
        turn = choose_turn(scene, path, &arrival, guidance.threshold, scatters);
        pdf = zero_unless(mask_not(turn.bounce.specular | turn.aimed), turn.bounce.pdf);
        turn.boost *= unguided_share(&guidance, turn.bounce.in, pdf, turn.survives & (pdf > 0.0f));
    }
    if (film_has(film, TALLY_PATH_RECORDS) && team_any(has_lobe)) /* the whole team must score together */
        record_vertex(film, path->ray, point->position, guiding_side(point->normal), turn.bounce.in, pdf,
                      has_lobe);
    if (any(scatters)) take_turn(scene, path, &arrival, &turn, scatters);
    return leave_surface(scene, path, &arrival.interface, going | turn.survives, fault);
}

#endif
