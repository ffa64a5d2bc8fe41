#ifndef KILN_FAULTS_MANIFOLD_WALK_H
#define KILN_FAULTS_MANIFOLD_WALK_H

#include "fault.h"

#define walk_step sound_walk_step
#include_next "transport/variance/manifold_walk.h"
#undef walk_step

KILN_FN Mask walk_step(const Scene *scene, const ChainEnds *ends, ManifoldWalk *walk, Random *random,
                       Mask active, FoundChain *found) {
    Mask converged = sound_walk_step(scene, ends, walk, random, active, found);
    return planted_fault == FAULT_SHORT_CHAINS ? converged & (walk->length <= 6) : converged;
}

#endif
