#include "run/work_queue.h"

#include "run/clock.h"
#include "run/memory.h"

#include <math.h>

/* The static functions here are called with the lock held. */

static void send_later(WorkQueue *queue, Batch *batch) {
    batch_list_push(&queue->to_send, batch);
    pthread_cond_signal(&queue->for_mpi);
}

static void trace_later(WorkQueue *queue, Batch *batch) {
    batch_list_push(&queue->to_trace, batch);
    queue->batches_in_hand++;
    pthread_cond_broadcast(&queue->for_tracers);
}

static void grant_work(WorkQueue *queue) {
    Grant grant;
    while (!queue->closing && scheduler_grant(queue->scheduler, &grant)) {
        Batch *batch = batch_create(grant);
        for (int64_t i = 0; i < grant.count; i++)
            batch->items[i] = reduction_item(queue->reduction, grant.first + i);
        (grant.rank == WRITER_RANK ? trace_later : send_later)(queue, batch);
    }
    queue->stalled_since =
        scheduler_has_work_for_request(queue->scheduler) ? fmin(queue->stalled_since, clock_now()) : INFINITY;
}

static void request(WorkQueue *queue, int rank) {
    if (queue->scheduler) {
        scheduler_request(queue->scheduler, rank);
        grant_work(queue);
    } else if (!queue->closing) {
        queue->requests_to_send++;
        pthread_cond_signal(&queue->for_mpi);
    }
}

static void shut_down(WorkQueue *queue) {
    queue->closing = true;
    queue->context->stop.cancel = 1;
    pthread_cond_broadcast(&queue->for_tracers);
    pthread_cond_signal(&queue->for_mpi);
    pthread_cond_signal(&queue->for_writer);
}

static void deliver(WorkQueue *queue, Batch *batch) {
    queue->other_ranks_cpu_seconds += batch->cpu_seconds;
    scheduler_deliver(queue->scheduler, batch->grant.serial, batch, batch->seconds);
    if (batch->cut_short) shut_down(queue); /* its rank got a signal, or its device failed */
    if (scheduler_oldest(queue->scheduler) == batch) pthread_cond_signal(&queue->for_writer);
}

void work_queue_open(WorkQueue *queue, KilnContext *context, double cpu_start, const Tiling *tiling,
                     Capacity capacity, Scheduler *scheduler, const Reduction *reduction) {
    *queue = (WorkQueue){.context = context,
                         .cpu_start = cpu_start,
                         .scheduler = scheduler,
                         .reduction = reduction,
                         .splats.size = (size_t)tiling->splat_sums,
                         .splat_sums_allowed = splat_sums_allowed(tiling, capacity),
                         .stalled_since = INFINITY};
    pool_open(&queue->pool, tiling->tile_values);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->for_tracers, NULL);
    pthread_cond_init(&queue->for_mpi, NULL);
    pthread_cond_init(&queue->for_writer, NULL);
    /* The writer's own requests are answered at once, so it need not request ahead. */
    for (int i = 0; i < (scheduler ? 1 : REQUESTS_AHEAD); i++) request(queue, queue->context->ranks.number);
}

void work_queue_close(WorkQueue *queue) {
    while (queue->scheduler && !scheduler_idle(queue->scheduler)) {
        Batch *batch = scheduler_oldest(queue->scheduler);
        if (batch) batch_free(batch, &queue->pool);
        scheduler_release(queue->scheduler);
    }
    pool_close(&queue->pool);
    arena_free(&queue->splats.arena);
    pthread_cond_destroy(&queue->for_tracers);
    pthread_cond_destroy(&queue->for_mpi);
    pthread_cond_destroy(&queue->for_writer);
    pthread_mutex_destroy(&queue->lock);
}

void work_queue_shut_down(WorkQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    shut_down(queue);
    pthread_mutex_unlock(&queue->lock);
}

bool work_queue_shutting_down(WorkQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool closing = queue->closing;
    pthread_mutex_unlock(&queue->lock);
    return closing;
}

/* Gives a batch's light items their results and sums. False if it has to wait until some sums have been sent;
 * the writer's are limited by the scheduler instead. */
static bool prepare_light_items(WorkQueue *queue, Batch *batch) {
    if (!queue->splats.size || batch->begun) return true;
    int64_t needed = 0, held = queue->splats.used_count;
    for (int64_t i = 0, count; i < batch->grant.count; i += count + 1)
        needed += (count = batch_light_items(batch, i)) > 0;
    if (!needed) return true;
    if (!queue->scheduler && held && held + needed > queue->splat_sums_allowed) return false;
    batch->light_results = allocate((size_t)batch->grant.count, sizeof *batch->light_results);
    for (int64_t i = 0; i < batch->grant.count; i++) {
        int64_t end = i + batch_light_items(batch, i);
        if (end == i) continue;
        SplatSums *sums = splat_store_get(&queue->splats,
                                          queue->scheduler ? batch_group(batch, i) : batch->grant.first + i);
        if (!sums) shut_down(queue);
        for (; i < end; i++) {
            batch->light_results[i].splats = sums;
            batch->results[i] = &batch->light_results[i];
        }
    }
    return true;
}

bool work_queue_take(WorkQueue *queue, int64_t most, Chunk *chunk) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing && !(queue->to_trace.first && prepare_light_items(queue, queue->to_trace.first)))
        pthread_cond_wait(&queue->for_tracers, &queue->lock);
    Batch *batch = queue->to_trace.first;
    if (batch) {
        int64_t left = batch->grant.count - batch->begun;
        *chunk = (Chunk){batch, batch->begun, left < most ? left : most};
        batch->begun += chunk->count;
        if (chunk->count == left) {
            batch_list_pop(&queue->to_trace);
            request(queue, queue->context->ranks.number);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return batch != NULL;
}

void work_queue_finish(WorkQueue *queue, Chunk chunk) {
    Batch *batch = chunk.batch;
    pthread_mutex_lock(&queue->lock);
    batch->ended += chunk.count;
    bool last = batch->ended == batch->grant.count;
    pthread_mutex_unlock(&queue->lock);
    if (!last) return;

    batch_seal(batch, &queue->pool);
    pthread_mutex_lock(&queue->lock);
    queue->batches_in_hand--;
    (queue->scheduler ? deliver : send_later)(queue, batch);
    pthread_mutex_unlock(&queue->lock);
}

Outbox work_queue_collect(WorkQueue *queue, double seconds) {
    pthread_mutex_lock(&queue->lock);
    if (seconds > 0 && !queue->to_send.first && !queue->requests_to_send)
        clock_wait(&queue->for_mpi, &queue->lock, seconds);
    Outbox outbox = {queue->to_send, queue->requests_to_send, queue->closing,
                     queue->closing && queue->batches_in_hand == 0};
    queue->to_send = (BatchList){0};
    queue->requests_to_send = 0;
    pthread_mutex_unlock(&queue->lock);
    return outbox;
}

void work_queue_receive_request(WorkQueue *queue, int rank) {
    pthread_mutex_lock(&queue->lock);
    request(queue, rank);
    pthread_mutex_unlock(&queue->lock);
}

void work_queue_receive_batch(WorkQueue *queue, Batch *batch) {
    pthread_mutex_lock(&queue->lock);
    if (queue->scheduler)
        deliver(queue, batch);
    else if (queue->closing) /* the tracers may have left */
        batch_free(batch, &queue->pool);
    else
        trace_later(queue, batch);
    pthread_mutex_unlock(&queue->lock);
}

SplatSums *work_queue_group_sums(WorkQueue *queue, int64_t group) {
    pthread_mutex_lock(&queue->lock);
    SplatSums *sums = queue->splats.exhausted ? NULL : splat_store_get(&queue->splats, group);
    if (!sums) shut_down(queue);
    pthread_mutex_unlock(&queue->lock);
    return sums;
}

void work_queue_release_sums(WorkQueue *queue, const SplatSums *sums) {
    pthread_mutex_lock(&queue->lock);
    splat_store_release(&queue->splats, sums);
    if (!queue->scheduler) pthread_cond_broadcast(&queue->for_tracers);
    pthread_mutex_unlock(&queue->lock);
}

Batch *work_queue_oldest(WorkQueue *queue, double seconds) {
    pthread_mutex_lock(&queue->lock);
    if (!scheduler_oldest(queue->scheduler)) clock_wait(&queue->for_writer, &queue->lock, seconds);
    Batch *batch = scheduler_oldest(queue->scheduler);
    pthread_mutex_unlock(&queue->lock);
    return batch;
}

void work_queue_release(WorkQueue *queue, Batch *oldest) {
    batch_free(oldest, &queue->pool);
    pthread_mutex_lock(&queue->lock);
    scheduler_release(queue->scheduler);
    grant_work(queue);
    pthread_mutex_unlock(&queue->lock);
}

bool work_queue_idle(WorkQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool idle = scheduler_idle(queue->scheduler);
    pthread_mutex_unlock(&queue->lock);
    return idle;
}

double work_queue_stalled_since(WorkQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    double since = queue->stalled_since;
    pthread_mutex_unlock(&queue->lock);
    return since;
}

double work_queue_cpu_seconds(WorkQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    double seconds = queue->other_ranks_cpu_seconds;
    pthread_mutex_unlock(&queue->lock);
    return seconds + clock_cpu() - queue->cpu_start;
}
