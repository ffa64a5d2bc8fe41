/* Learns the guiding map, and judges whether it pays. */
#ifndef KILN_ALLOCATION_GUIDING_MAP_H
#define KILN_ALLOCATION_GUIDING_MAP_H

#include "allocation/guiding_samples.h"
#include "transport/tables/guiding.h"

enum { MOST_GUIDING_CELLS = 1024 };

/* A map that changes nothing, for training. */
GuidingMap blank_guiding_map(Arena *arena);

/* It has no nodes unless it lowers the second moment of paths that it was not fitted to by `least_gain`. */
GuidingMap learn_guiding_map(const GuidingSamples *samples, double least_gain, Arena *arena);

#endif
