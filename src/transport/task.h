/* One work item, as transport sees it. The same at every width. */
#ifndef KILN_TRANSPORT_TASK_H
#define KILN_TRANSPORT_TASK_H

#include "base/lanes.h"
#include "base/observer.h"
#include "base/work.h"
#include "transport/view.h"

typedef enum {
    TRACE_FINISHED,
    TRACE_CANCELLED,
    TRACE_ENDLESS, /* light is trapped between surfaces, or in a medium, that absorb nothing */
    TRACE_TOO_NESTED,
    TRACE_MAJORANT_VIOLATED, /* these two are faults of kiln's own */
    TRACE_QUEUE_FULL
} TraceOutcome;

typedef struct {
    float rate;      /* each pixel's samples, as a multiple of the mean */
    int32_t splits;  /* of a path at its first collision: see variance/first_collision_splitting.h */
    int32_t forcing; /* see variance/forced_collisions.h; 0 for none */
} BlockPlan;

/* The image is cut into square blocks of 2^shift pixels. */
typedef struct {
    const BlockPlan *blocks; /* NULL for equal rates and no splits */
    int first;               /* this sensor's first block; the list is shared with others */
    int shift, across;
} SamplePlan;

KILN_FN BlockPlan plan_at(const SamplePlan *plan, int x, int y) {
    BlockPlan even = {1, 0, 0};
    return plan->blocks ? plan->blocks[plan->first + (y >> plan->shift) * plan->across + (x >> plan->shift)]
                        : even;
}

KILN_FN int planned_samples(const SamplePlan *plan, int x, int y, int spp) {
    int count = (int)((float)spp * plan_at(plan, x, y).rate + 0.5f);
    return count > 1 ? count : 1;
}

/* Where a task's splats go. The backend sets the pointers. */
typedef struct {
    double per_quantum;            /* 0 if the task has no sums to add to */
    int64_t start[SCORED_TALLIES]; /* the number of each tally's first sum */
    SplatBuffer *buffer;           /* on a processor */
    unsigned long long *sums;      /* on a GPU; sums[-1] is set by an overflow */
} SplatTarget;

typedef struct {
    View view;
    uint32_t stream[2]; /* names the seed, the pass and the sensor */
    Tile tile;          /* of a light item: the whole stored image */
    WorkLayout layout;
    /* Streams are named by the pixel's number in the whole frame, so that crops are independent. */
    uint32_t frame_width, first_pixel;
    uint32_t slice;
    int slice_spp, full_slice_spp; /* the last slice may be short, and a light item has none */
    double weight;                 /* of the slice's mean in the pass */
    float layer_factor;            /* takes the image's scale out of that weight again */
    SamplePlan plan;
    float manifold_roulette; /* the share of manifold samples that is dropped */
    int32_t light_paths;     /* that this item traces */
    uint32_t light_item;     /* its number among the sensor's light items; with `stream` it names their random
                                numbers */
    float per_light_path; /* one over the sensor's light paths in a pass, or 0; set in its tiles' tasks too */
    float light_path_rate; /* those paths, over the mean samples of one pixel in a pass */
    SplatTarget splats;
    int pilot_block;    /* in the pilot run, whose pixels are blocks, the side of one; otherwise 0 */
    Observer *observer; /* NULL except in a replay */
} Task;

#endif
