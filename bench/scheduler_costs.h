/* What the scheduler's simulation needs to know, measured with the real device, reduction, file and MPI. */
#ifndef KILN_BENCH_SCHEDULER_COSTS_H
#define KILN_BENCH_SCHEDULER_COSTS_H

#include "run/job.h"

/* Times are processor seconds. */
typedef struct {
    SensorGrid grid;      /* of the job's first sensor */
    Tiling tiling;        /* of one slice a pass */
    int64_t item_count;   /* whole passes */
    double *item_seconds; /* [pass][tile] */
    double *item_bytes;   /* in a message */
    double mean_item_seconds, mean_item_bytes;
    double reduction_seconds;             /* for one result */
    double message_seconds, byte_seconds; /* for the writer's MPI progress thread; unpacking is included */
    double splat_byte_seconds;            /* the same for splat sums, with adding them to their group's */
    double group_seconds; /* for adding a group's splat sums to the result, for each of them */
    double write_seconds, file_bytes;
} Costs;

/* Collective, for two ranks; rank 0 gets the costs. The result file `scratch` is written and removed. */
bool costs_measure(const KilnJob *loaded, const char *scratch, Costs *costs, KilnError *error);
void costs_free(Costs *costs);

#endif
