#include "run/tracers.h"

#include "run/stop.h"

#include <omp.h>

/* A cancelled or failed share is handed in unfinished, which is how the writer learns that this rank has
 * stopped. */
static void trace_share(Hub *hub, Device *device, Share share, KilnError *error) {
    if (*stop_cancel_flag()) return;
    WorkResult **results = share.parcel->results + share.first;
    pool_take(&hub->pool, results, share.count);
    if (device_trace(device, omp_get_thread_num(), share.parcel->items + share.first, results,
                     (size_t)share.count, error))
        return;
    *stop_cancel_flag() = 1;
    results[0]->finished = false;
}

bool tracers_run(Hub *hub, Device *device, Appetite appetite, KilnError *error) {
#pragma omp parallel num_threads(appetite.threads)
    {
        KilnError own = {0};
        for (Share share; hub_take(hub, appetite.batch, &share); hub_finish(hub, share))
            trace_share(hub, device, share, &own);
#pragma omp critical
        if (own.status != KILN_OK) *error = own;
    }
    return error->status == KILN_OK;
}
