/* Finds one chain between two ends, and estimates one over the chance P of finding it. Further walks from
 * fresh seeds, the trials, are counted until one finds it again. That count has the mean 1 / P. */
#ifndef KILN_TRANSPORT_VARIANCE_MANIFOLD_SEARCH_H
#define KILN_TRANSPORT_VARIANCE_MANIFOLD_SEARCH_H

#include "transport/variance/manifold_seeds.h"

typedef struct {
    ChainEnds ends;
    Ints photon_leaf;
    FoundChain found;
    Ints trials;    /* 0 during the first walk */
    Ints successes; /* those that have found the chain again */
    ManifoldWalk walk;
} ChainSearch;

/* For searches whose ends and leaf are set. */
KILN_FN void start_chain_search(const PhotonMap *map, ChainSearch *search, Random *random, Mask active) {
    seed_walk(&search->walk, draw_seed(map, &search->ends, search->photon_leaf, random, active), active);
}

/* Gives all lanes of a record the values of the first chosen one. */
#define SPREAD_LANE(record, chosen) spread_words(record, (int)(sizeof *(record) / sizeof(Ints)), chosen)

KILN_FN void spread_words(void *record, int words, Mask chosen) {
    for (int i = 0; i < words; i++) {
        Ints word;
        memcpy(&word, (Ints *)record + i, sizeof word);
        word = splat_int(first_value(word, chosen));
        memcpy((Ints *)record + i, &word, sizeof word);
    }
}

/* Draws the seeds of one lane's search in all lanes at once, until one is in its basin or the stage is due
 * to go on with others. Returns how many that took. */
KILN_STAGE int32_t draw_trial_seeds(const PhotonMap *map, const ChainSearch *search, Random random, Mask lane,
                                    Seed *seed) {
    enum { MOST_DRAWS = 1 << 14 };
    ChainSearch alone = *search;
    SPREAD_LANE(&alone, lane);
    SPREAD_LANE(&random, lane);
    for (Ints number = lane_numbers() + 1;; number += KILN_LANES) {
        Random own = random_child(random, (Bits)number);
        Seed drawn = draw_seed(map, &alone.ends, alone.photon_leaf, &own, mask_if(true));
        Mask taken = is_in_basin(&alone.found, drawn) | (number == MOST_DRAWS);
        if (!any(taken)) continue;
        SPREAD_LANE(&drawn, taken);
        COPY_LANES(seed, &drawn, lane);
        return first_value(number, taken);
    }
}

/* A seed outside the basin is a trial that fails at once. */
KILN_STAGE void start_trial(const PhotonMap *map, ChainSearch *search, Random *random, Mask active) {
    Seed seed = search->walk.seed;
    Mask rest = active;
    for (Mask before = mask_if(false); any(rest) && any(before != rest);) {
        Seed drawn = draw_seed(map, &search->ends, search->photon_leaf, random, rest);
        COPY_LANES(&seed, &drawn, rest);
        search->trials = pick_int(rest, search->trials + 1, search->trials);
        before = rest;
        rest = and_not(rest, is_in_basin(&search->found, seed));
    }
    Random fork = random_fork(random);
    FOR_EACH_LANE (number, rest) {
        Mask lane = lane_numbers() == (int32_t)number;
        int32_t draws = draw_trial_seeds(map, search, fork, lane, &seed);
        search->trials = pick_int(lane, search->trials + draws, search->trials);
    }
    seed_walk(&search->walk, seed, active);
}

/* Takes one more Newton step for a chain that the first walk has found, and that `path` has traced again.
 * Returns the chains that were within their tolerance. Where J jumps at the edge of a triangle, a walk may
 * end at a chain that is not there. However seldom that happens, the trials would give it its full weight. */
KILN_FN Mask confirm_chain(FoundChain *found, const Path *path, const ChainJacobian *jacobian, Vec3 wanted,
                           Mask active) {
    Vec3 step = newton_step(jacobian, found->direction, path->ray.direction, wanted);
    active &= ((jacobian->determinant < 0.0f) == found->is_inverted) & (length(step) < found->tolerance);
    found->direction = pick3(active, normalise(add(found->direction, step)), found->direction);
    return active;
}

/* A trial must pass the same test as the first walk did. */
KILN_FN Mask is_same_chain(const FoundChain *confirmed, const FoundChain *other) {
    return (other->length == confirmed->length) & (other->is_inverted == confirmed->is_inverted) &
           (length(sub(other->direction, confirmed->direction)) < confirmed->tolerance);
}

/* A chain that focuses light is bright and hard to find, so its count is the mean of several. */
KILN_FN Mask has_enough_successes(const ChainSearch *search) {
    return to_floats(search->successes) > at_most(2.0f / search->found.spread - 2.0f, 15);
}

/* The estimate of 1 / P, for a search that has ended by finding its chain again. */
KILN_FN Floats inverse_chance(const ChainSearch *search) {
    return to_floats(search->trials) / to_floats(search->successes);
}

/* One step of each search's walk. Returns those that are still at work. The others have failed, or have
 * `converged` for the first time and wait for start_trial, or have found their chain `again`. */
KILN_FN Mask chain_search_step(const Scene *scene, const PhotonMap *map, ChainSearch *search, Random *random,
                               Mask active, Mask *converged, Mask *again) {
    const ManifoldWalk *walk = &search->walk;
    FoundChain found;
    Mask ended = walk_step(scene, &search->ends, &search->walk, random, active, &found);
    Mask in_trial = active & (search->trials > 0), first = and_not(ended, in_trial);
    COPY_LANES(&search->found, &found, first);
    Mask counts = ended & is_in_basin(&search->found, walk->seed);
    Mask same = counts & in_trial & is_same_chain(&search->found, &found);
    search->successes = pick_int(same, search->successes + 1, search->successes);
    same &= has_enough_successes(search);
    *converged |= counts & first, *again |= same;
    ended |= walk->patience <= 0;
    Mask retries = and_not(in_trial & (ended | (walk->length != search->found.length)), same);
    if (any(retries)) start_trial(map, search, random, retries);
    return and_not(active, ended) | retries;
}

#endif
