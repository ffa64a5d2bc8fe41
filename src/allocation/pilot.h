/* What the pilot run measured of one sensor: where its noise and its cost lie. */
#ifndef KILN_ALLOCATION_PILOT_H
#define KILN_ALLOCATION_PILOT_H

#include <stddef.h>

/* For one sample of a block, summed over the channels. */
typedef struct {
    double mean, variance, steps;
    double collided;  /* the chance that its first flight ends in a medium */
    double rebounded; /* that it begins with two bounces off surfaces */
    double entered;   /* that it comes to a collision at which a plan could split it */
    double manifold_steps,
        manifold_squares; /* manifold sampling's part of the cost, and the squares of its finds */
} PilotBlock;

typedef struct {
    int shift; /* a block is 2^shift pixels wide and high */
    int across, down;
    PilotBlock *blocks;
    int samples; /* of each block */
} Pilot;

/* A pilot run has few samples in each block, so each borrows from its neighbours. */
PilotBlock smoothed_block(const Pilot *pilot, size_t index);

#endif
