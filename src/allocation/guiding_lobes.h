/* Fits the lobes of one cell of the guiding map. */
#ifndef KILN_ALLOCATION_GUIDING_LOBES_H
#define KILN_ALLOCATION_GUIDING_LOBES_H

#include "allocation/guiding_samples.h"
#include "transport/tables/guiding.h"

/* Returns the share of the samples' onward light that the lobes account for, or 0 if they are of no use. */
float fit_lobes(const GuidingSample *samples, size_t count, GuidingLobe *lobes);

/* Their density, for a sample's position and direction. */
float lobes_density(const GuidingLobe *lobes, const GuidingSample *sample);

#endif
