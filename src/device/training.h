/* Traces the tasks of the pilot run, or of any other training, shared among the ranks and their threads. */
#ifndef KILN_DEVICE_TRAINING_H
#define KILN_DEVICE_TRAINING_H

#include "device/backend.h"

/* Collective, and only for use during device_open. All ranks pass the same tasks, with results that have room
 * for their layouts, and all get the same results to the bit, whatever their number. A task with splats adds
 * them to its result's `splats`, which tasks may share; every rank gets those sums too. Nothing else that a
 * task writes reaches the other ranks.
 *
 * False if this rank's device failed or the scene has no answer. If any rank was cancelled, or another has
 * failed, it returns true with no result `finished`. */
bool trace_all(Backend *backend, const char *job, const Task *tasks, WorkResult *const *results, size_t count,
               KilnError *error);

#endif
