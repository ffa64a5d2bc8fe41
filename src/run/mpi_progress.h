#ifndef KILN_RUN_MPI_PROGRESS_H
#define KILN_RUN_MPI_PROGRESS_H

#include "run/work_queue.h"

/* Carries requests and batches between this rank's work queue and the others, until the writer's has shut
 * down and nothing is left on its way. No other thread may make a collective call meanwhile. */
void mpi_progress_run(WorkQueue *queue);

/* The longest that the MPI progress thread sleeps before it looks for messages again. */
static const double LONGEST_POLL_SECONDS = 0.004;
/* How long it sleeps while more than so many bytes are under way. It adds no part of splat sums to those. */
static const double STREAMING_POLL_SECONDS = 0.0001;
enum { LONG_MESSAGE_BYTES = 1 << 20 };

/* Splat sums are as large as the images, so they travel in parts, a few at a time, ahead of their batch.
 * Neither end then needs a copy of them, and the writer adds each part while it is in the cache. */
enum { PART_SUMS = 1 << 15 };

#endif
