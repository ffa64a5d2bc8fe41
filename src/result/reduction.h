/* The ordered reduction: adds work results to a Result in one fixed order, so that neither the layout of a
 * run nor its stops change a bit. The items that a run has to trace are numbered 0, 1, 2...: through each
 * pass's items in the order of base/work.h, starting where the result left off. */
#ifndef KILN_RESULT_REDUCTION_H
#define KILN_RESULT_REDUCTION_H

#include "result/goal.h"

typedef struct Reduction Reduction;

/* The job ends at `max_passes` in all (INT64_MAX: no ceiling), or when it meets or gives up the targets
 * in result->job, if it has any. Sets result->complete, at once if there is nothing to do. */
Reduction *reduction_open(Result *result, int64_t max_passes, KilnError *error);
void reduction_close(Reduction *reduction);

/* Gives the result the light paths of the tiling that this run traces; call it before any item is named. The
 * MIS weights of a pass's items must agree, so an unfinished pass is dropped if it had other light paths, or
 * had any and was trained on another device or revision. */
void reduction_plan(Reduction *reduction, const Tiling *traced, const char *device);

/* Any thread may call this at any time. */
WorkItem reduction_item(const Reduction *reduction, int64_t index);

/* Takes the next item's result, or the sum of the next `items`: a tile's first slices, in order, or light
 * items of one pass, whose sums are left at zero. Not to be called once the result is complete. False if a
 * pass cannot be stored; that pass is then dropped. */
bool reduction_add(Reduction *reduction, const WorkResult *work, int64_t items, KilnError *error);

#endif
