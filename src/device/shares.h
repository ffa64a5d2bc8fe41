/* Shares a pass's samples out between pixels, in proportion to sqrt(variance / cost). */
#ifndef KILN_DEVICE_SHARES_H
#define KILN_DEVICE_SHARES_H

#include "device/trial.h"

enum { LONG_PATH = 30 }; /* steps */

/* For each block, its samples as a multiple of `spp`. Their mean is close to 1. */
float *share_samples(const Trial *trial, int64_t spp, Arena *arena);

#endif
