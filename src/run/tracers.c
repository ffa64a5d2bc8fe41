#include "run/tracers.h"

#include <omp.h>

/* A cancelled or failed chunk is returned unfinished, which is how the writer learns that this rank has
 * stopped. */
static void trace_chunk(WorkQueue *queue, Device *device, Chunk chunk, KilnError *error) {
    if (queue->context->stop.cancel) return;
    WorkResult **results = chunk.batch->results + chunk.first;
    bool ready = true;
    for (int64_t i = 0; ready && i < chunk.count; i++) /* light items have their results already */
        ready = results[i] || pool_take(&queue->pool, &results[i], 1);
    if (ready && device_trace(device, omp_get_thread_num(), chunk.batch->items + chunk.first, results,
                              (size_t)chunk.count, error))
        return;
    queue->context->stop.cancel = 1;
    if (results[0]) results[0]->finished = false;
}

bool tracers_run(WorkQueue *queue, Device *device, Capacity capacity, KilnError *error) {
#pragma omp parallel num_threads(capacity.threads)
    {
        KilnError own = {0};
        for (Chunk chunk; work_queue_take(queue, capacity.items_per_call, &chunk);
             work_queue_finish(queue, chunk))
            trace_chunk(queue, device, chunk, &own);
#pragma omp critical
        if (own.status != KILN_OK) *error = own;
    }
    return error->status == KILN_OK;
}
