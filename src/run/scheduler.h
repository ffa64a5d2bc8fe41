/* Decides which rank traces what, and puts the results back in order. A plain state machine: no MPI, threads
 * or clocks, so that tests and simulations drive the very code that runs.
 *
 * The work items that a run has to trace are numbered 0, 1, 2...: through each pass's items in the order of
 * base/work.h. A rank requests work, is granted a batch of consecutive items, and delivers
 * their results together.
 *
 * The result of some light items is as large as all the images, however few the items are. So their grants
 * are long, and consecutive grants in one pass form a group, whose results the writer sums as they arrive. */
#ifndef KILN_RUN_SCHEDULER_H
#define KILN_RUN_SCHEDULER_H

#include "run/grant_size.h"

typedef struct {
    Tiling tiling;
    int64_t first_position; /* of item 0 in its pass */
    int64_t item_count;
    const Capacity *ranks;
    int rank_count;
} Workload;

typedef struct {
    int64_t serial; /* grants are numbered from 0 */
    int64_t first, count;
    int rank;
    /* If it begins with light items: the first item of their group, and whether the next grant is in it too.
     * The light items of each later pass are a group of their own. */
    int64_t group;
    bool group_goes_on;
} Grant;

typedef struct Scheduler Scheduler;

Scheduler *scheduler_create(const Workload *workload);
void scheduler_free(Scheduler *scheduler);

void scheduler_request(Scheduler *scheduler, int rank);
/* Whether a request is unanswered though there are items left. */
bool scheduler_has_work_for_request(const Scheduler *scheduler);
/* Answers the oldest request. False if there is none, or no work, or too many results are waiting to be
 * added.
 */
bool scheduler_grant(Scheduler *scheduler, Grant *grant);
/* `seconds` is the time that the items took, summed over threads. */
void scheduler_deliver(Scheduler *scheduler, int64_t serial, void *batch, double seconds);

/* The batch of the oldest grant that has not been released, or NULL if it is not in yet. */
void *scheduler_oldest(const Scheduler *scheduler);
/* Forgets the oldest grant, which makes room for others. False if there is none. */
bool scheduler_release(Scheduler *scheduler);
/* Whether every grant has been released. */
bool scheduler_idle(const Scheduler *scheduler);

/* The most results that may be on their way or waiting: this bounds the writer's memory. */
int64_t scheduler_window(const Scheduler *scheduler);
/* How many results a batch returns. A rank sums a tile's slices if its batch includes the first of them, and
 * the light items of a pass.
 */
int64_t scheduler_results_in(const Scheduler *scheduler, int64_t first, int64_t count);
/* Those of them that are sums of light items. */
int64_t scheduler_light_results_in(const Scheduler *scheduler, int64_t first, int64_t count);

/* The threads that the writing rank should trace with. In a large run it keeps cores for messages and the
 * reduction. */
int scheduler_writer_threads(int threads, int64_t threads_of_all_ranks);

#endif
