/* The work queue that the threads of one rank share. Tracing threads take batches of work items from it and
 * return their results. The MPI progress thread moves batches between ranks. On the writing rank, the writer
 * thread adds results to the image in order. Any thread may make these calls. */
#ifndef KILN_RUN_WORK_QUEUE_H
#define KILN_RUN_WORK_QUEUE_H

#include "result/reduction.h"
#include "run/batch.h"
#include "run/context.h"
#include "run/splat_store.h"

typedef struct {
    KilnContext *context;
    double cpu_start; /* clock_cpu() at the start of the render */
    ResultPool pool;
    Scheduler *scheduler; /* these two on the writer only */
    const Reduction *reduction;

    pthread_mutex_t lock; /* guards the scheduler and all below */
    pthread_cond_t for_tracers, for_mpi, for_writer;
    SplatStore splats; /* on the writer, one set for each group; elsewhere, for each piece */
    int64_t splat_sums_allowed;
    BatchList to_trace, to_send;
    int requests_to_send;
    int64_t batches_in_hand; /* taken in for tracing and not yet delivered */
    bool closing;
    double stalled_since;
    double other_ranks_cpu_seconds;
} WorkQueue;

/* Makes this rank's first requests for work. */
void work_queue_open(WorkQueue *queue, KilnContext *context, double cpu_start, const Tiling *tiling,
                     Capacity capacity, Scheduler *scheduler, const Reduction *reduction);
void work_queue_close(WorkQueue *queue);

/* No more work is granted, and what is being traced is cancelled. */
void work_queue_shut_down(WorkQueue *queue);
bool work_queue_shutting_down(WorkQueue *queue);

/* Some of a batch's items, for one call to the device. */
typedef struct {
    Batch *batch;
    int64_t first, count;
} Chunk;

/* For the tracing threads. Waits for work; false once there will be no more. */
bool work_queue_take(WorkQueue *queue, int64_t most, Chunk *chunk);
void work_queue_finish(WorkQueue *queue, Chunk chunk);

typedef struct {
    BatchList batches;
    int requests;
    bool closing;
    bool drained; /* closing, and nothing more will come to be sent */
} Outbox;

/* For the MPI progress thread. Waits at most so long for something to send. */
Outbox work_queue_collect(WorkQueue *queue, double seconds);
void work_queue_receive_request(WorkQueue *queue, int rank);
void work_queue_receive_batch(WorkQueue *queue, Batch *batch);

/* On the writer, a group's splat sums; NULL, with the queue shut down, if there is not enough memory. */
SplatSums *work_queue_group_sums(WorkQueue *queue, int64_t group);
/* For sums that have been sent, or added to the result. */
void work_queue_release_sums(WorkQueue *queue, const SplatSums *sums);

/* For the writer thread: the next batch in order, or NULL if it is not in within so long. */
Batch *work_queue_oldest(WorkQueue *queue, double seconds);
void work_queue_release(WorkQueue *queue, Batch *oldest);
/* Whether no batch is outstanding or buffered. */
bool work_queue_idle(WorkQueue *queue);
/* Since when a rank has waited because the buffer of results is full, or INFINITY if none is waiting. */
double work_queue_stalled_since(WorkQueue *queue);
/* Of all ranks, as far as they have reported. */
double work_queue_cpu_seconds(WorkQueue *queue);

#endif
