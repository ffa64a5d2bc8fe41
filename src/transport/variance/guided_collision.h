/* Scattering in a medium with path guiding: see transport/path_guiding.h. */
#ifndef KILN_TRANSPORT_VARIANCE_GUIDED_COLLISION_H
#define KILN_TRANSPORT_VARIANCE_GUIDED_COLLISION_H

#include "transport/path_guiding.h"
#include "transport/variance/sun_subpaths.h"

/* From a collision whose own path has yet to turn. Returns the lanes that have a guided path, which has its
 * optical depth but has not started its flight. */
KILN_FN Mask guide_from_collision(const Scene *scene, const Guidance *guidance, PathFlight *from,
                                  const Phase *phase, PathFlight *guided) {
    Path *path = &guided->path;
    Vec3 direction;
    Mask active = aim_guided_path(scene, guidance, &from->path, path, &direction);
    Floats versine = versine_between(path->ray.direction, direction), p = phase_eval(phase, versine), factor;
    active = weigh_guided_path(guidance, &path->ray, direction, p, active, &factor);
    path->ray.throughput = spectrum_scale(path->ray.throughput, p * factor);
    Floats rate = subpath_rate(scene, &path->ray, from->flight.cell_word);
    turn_path(scene, path, phase, versine, direction, active);
    follow_subpaths(scene, path, rate, versine, active);
    guided->flight = from->flight;
    renew_depth(&guided->flight, &path->ray, active);
    return active;
}

/* Plays the Russian roulette of a collision's own path, and turns it. Returns the survivors. */
KILN_FN Mask scatter_beside_guided(const Scene *scene, Film *film, const Guidance *guidance,
                                   PathFlight *flying, const Phase *phase, Mask active) {
    Ray *ray = &flying->path.ray, arrived = *ray;
    Mask survives = russian_roulette(
        ray, survival_chance(ray, spectrum_max(ray->throughput), guidance->threshold), active);
    Floats pdf = phase_eval(
        phase, scatter_with_subpaths(scene, &flying->path, phase, flying->flight.cell_word, survives));
    ray->throughput =
        spectrum_scale(ray->throughput, unguided_share(guidance, ray->direction, pdf, survives));
    if (film_has(film, TALLY_PATH_RECORDS))
        record_vertex(film, arrived, ray->origin, splat_int(GUIDING_MEDIA), ray->direction, pdf, active);
    return survives;
}

#endif
