/* Forced collisions. In thin haze few samples collide, and those few hold nearly all of a pixel's noise. So
 * the first flight is cut into two strata, and a path is traced for each. The short one draws its optical
 * depth from the first share P = 2^-forcing of the distribution, and has the weight P. The long one draws
 * from the rest, and has the weight 1 - P. The pilot run sets P a little above the chance of a collision, so
 * that the short flight often collides, and the long one hardly ever. */
#ifndef KILN_TRANSPORT_VARIANCE_FORCED_COLLISIONS_H
#define KILN_TRANSPORT_VARIANCE_FORCED_COLLISIONS_H

#include "transport/free_flight.h"
#include "transport/stratification.h"

enum { STREAM_FORCED = 0xf04c };

/* Makes a camera's path the long one, and returns the short one. Its weight goes into the tag, where Russian
 * roulette does not see it. */
KILN_FN PathFlight force_collision(const Scene *scene, PathFlight *flying, Ints forcing, Mask active) {
    Floats u = flight_number(scene, &flying->path, 0, active), share = tag_share(forcing * ONE_SPLIT);
    PathFlight forced = *flying;
    forced.path.ray.random = random_child(flying->path.ray.random, splat_bits(STREAM_FORCED));
    forced.path.sobol.scramble =
        mix_bits(flying->path.sobol.scramble); /* alike for all of a pixel's samples */
    forced.path.ray.tag += forcing * ONE_SPLIT;
    forced.flight.depth = at_least(sample_optical_depth(u * share), FAINTEST);
    flying->flight.depth = sample_optical_depth(share) + sample_optical_depth(u);
    flying->path.ray.throughput = spectrum_scale(flying->path.ray.throughput, 1.0f - share);
    return forced;
}

#endif
