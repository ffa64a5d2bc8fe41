/* Keeping the share q of the manifold samples gives a relative variance of V + M / q at a cost of C + q D.
 * Their product is least at q = sqrt(M C / (V D)). */
#include "allocation/manifolds.h"

#include <math.h>

/* A pilot run sees too little of M's long tail, so q is raised, and the samples keep a part of the time. */
static const double CAUTION = 3, LEAST_TIME_SHARE = 0.25, LEAST_RATE = 1.0 / 32;

double choose_manifold_rate(const Pilot *pilot, double light_rate) {
    size_t count = (size_t)pilot->across * (size_t)pilot->down;
    double image_mean = 0, steps = 0, manifold_steps = 0, variance = 0, manifold_variance = 0;
    for (const PilotBlock *block = pilot->blocks; block < pilot->blocks + count; block++) {
        image_mean += block->mean / (double)count;
        steps += block->steps - block->manifold_steps, manifold_steps += block->manifold_steps;
    }
    if (!(manifold_steps > 0 && image_mean > 0)) return 1;
    for (size_t i = 0; i < count; i++) {
        const PilotBlock *block = &pilot->blocks[i];
        double scale = pow(smoothed_block(pilot, i).mean, 2) + pow(image_mean / 10, 2);
        variance += fmax(block->variance - block->manifold_squares, 0) / scale;
        manifold_variance += block->manifold_squares / scale;
    }
    double cheapness = steps * (1 + light_rate) / manifold_steps;
    double best = variance > 0 ? CAUTION * sqrt(manifold_variance / variance * cheapness) : 1;
    return fmin(fmax(fmax(best, LEAST_TIME_SHARE * cheapness), LEAST_RATE), 1);
}
