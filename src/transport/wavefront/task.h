/* One work item, as transport sees it. The same at every width. */
#ifndef KILN_TRANSPORT_WAVEFRONT_TASK_H
#define KILN_TRANSPORT_WAVEFRONT_TASK_H

#include "base/lanes.h"
#include "base/work.h"

typedef enum {
    TRACE_FINISHED,
    TRACE_CANCELLED,
    TRACE_ENDLESS, /* light is trapped between surfaces, or in a medium, that absorb nothing */
    TRACE_TOO_NESTED
} TraceOutcome;

/* Each pixel's samples, as a multiple of the mean: one value for each square block of 2^shift pixels. */
typedef struct {
    const float *shares; /* NULL for equal shares */
    int shift, across;
} SamplePlan;

KILN_FN int planned_samples(const SamplePlan *plan, int x, int y, int spp) {
    if (!plan->shares) return spp;
    float share = plan->shares[(y >> plan->shift) * plan->across + (x >> plan->shift)];
    int count = (int)((float)spp * share + 0.5f);
    return count > 1 ? count : 1;
}

typedef struct {
    uint32_t stream[2]; /* names the seed and the pass */
    Tile tile;
    int image_width;
    uint32_t slice;
    int slice_spp, full_slice_spp; /* the last slice may be short */
    double weight;                 /* of the slice's mean in the pass */
    SamplePlan plan;
    /* For the trial that makes the plan, the side of a block, and otherwise 0. A trial's pixels are blocks.
     * Their first channel is the sum of all three, and their last the steps taken for each sample. */
    int trial_block;
} Task;

#endif
