/* Folds work results that arrive in any order into a Result, always in one order, so that neither the layout
 * of a run nor its stops change a bit.
 *
 * The items that a run has to trace are numbered by tickets 0, 1, 2...: through the tiles, then the slices,
 * then the passes, starting where the result left off. Every ticket from fold_done() on is wanted. A result
 * that comes early is held until those before it are in; what is still held at a stop is dropped. */
#ifndef KILN_RESULT_FOLD_H
#define KILN_RESULT_FOLD_H

#include "result/result.h"

enum { LEAST_PASSES_FOR_TARGET = 16 };

typedef struct Fold Fold;

/* The job ends at `max_passes` in all (INT64_MAX: no ceiling), or at the first count that meets the targets
 * in result->job, if it has any. Sets result->complete, at once if there is nothing to do. */
Fold *fold_open(Result *result, int64_t max_passes, KilnError *error);
void fold_close(Fold *fold);

/* Any thread may call these at any time. */
WorkItem fold_item(const Fold *fold, int64_t ticket);
/* The tickets before this one are folded in. */
int64_t fold_done(const Fold *fold);
/* Tickets before this one may be handed out: the job's end or fold_done() + fold_window(), whichever comes
 * first. Once the result is complete it equals fold_done(). */
int64_t fold_limit(const Fold *fold);
/* Copies the used part of a finished item, whose ticket was below fold_limit(). Once for each ticket. */
void fold_put(Fold *fold, int64_t ticket, const WorkResult *work);

/* Folds in all that is ready, up to the end of the job. One thread at a time, which alone may read the Result
 * or take a snapshot. Large images use an OpenMP team of `threads`. False if a pass cannot be stored. */
bool fold_advance(Fold *fold, int threads, KilnError *error);

/* How many items may be out or held at once, so that the writer of a 4K image stays under 2 GB. */
int64_t fold_window(const Tiling *tiling);

#endif
