/* The writing rank's thread that adds batches to the result in order, writes checkpoints and decides when the
 * run ends. While it writes, the scheduler buffers batches and tracing goes on. */
#ifndef KILN_RUN_WRITER_THREAD_H
#define KILN_RUN_WRITER_THREAD_H

#include "run/output.h"
#include "run/work_queue.h"

/* Times are clock_now()'s. */
typedef struct {
    double start, deadline;
    int64_t least_passes; /* that the run makes even if the deadline has passed */
    double cpu_start;     /* clock_cpu() at the start */
} Timetable;

typedef struct {
    KilnContext *context;
    WorkQueue *queue;
    Output *output;
    const KilnRenderOptions *options;
    Timetable timetable;

    WorkResult group; /* the counts of the light items so far, while their group goes on */
    int64_t group_items;
    int64_t items, samples;   /* that this run has added */
    double reduction_seconds; /* spent adding them */
    double tracing_seconds;   /* from the first batch handed out to the last one added */
    KilnError error;
} WriterThread;

/* Returns when the job is complete, stopped or failed, with the work queue shut down and the file written.
 */
void writer_thread_run(WriterThread *writer);

#endif
