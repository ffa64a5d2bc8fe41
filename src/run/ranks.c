#include "run/ranks.h"

#include "base/error.h"
#include "run/clock.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Call with ranks->mpi locked; this unlocks it. Sleeps for a tenth of the time waited so far, so that a short
 * wait stays short and a long one costs nothing. */
static void await_and_unlock(Ranks *ranks, MPI_Request *request) {
    double start = clock_now();
    for (int done = 0;;) {
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        pthread_mutex_unlock(&ranks->mpi);
        if (done) return;
        clock_sleep(fmin(0.1 * (clock_now() - start), 0.005));
        pthread_mutex_lock(&ranks->mpi);
    }
}

void ranks_broadcast(Ranks *ranks, void *bytes, size_t size, int from) {
    if (ranks->count == 1) return;
    MPI_Request request;
    pthread_mutex_lock(&ranks->mpi);
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, from, ranks->channels[CHANNEL_WORK], &request);
    await_and_unlock(ranks, &request);
}

int ranks_least(Ranks *ranks, int value) {
    if (ranks->count == 1) return value;
    MPI_Request request;
    int least = value;
    pthread_mutex_lock(&ranks->mpi);
    MPI_Iallreduce(&value, &least, 1, MPI_INT, MPI_MIN, ranks->channels[CHANNEL_WORK], &request);
    await_and_unlock(ranks, &request);
    return least;
}

void ranks_sum(Ranks *ranks, uint64_t *values, size_t count) {
    const size_t most = 1 << 20; /* MPI takes copies */
    for (size_t first = 0; ranks->count > 1 && first < count; first += most) {
        MPI_Request request;
        pthread_mutex_lock(&ranks->mpi);
        MPI_Iallreduce(MPI_IN_PLACE, values + first, (int)(count - first < most ? count - first : most),
                       MPI_UINT64_T, MPI_SUM, ranks->channels[CHANNEL_WORK], &request);
        await_and_unlock(ranks, &request);
    }
}

static void gather(Ranks *ranks, const void *mine, size_t size, void *all, MPI_Comm group) {
    if (ranks->count == 1) {
        memcpy(all, mine, size);
        return;
    }
    MPI_Request request;
    pthread_mutex_lock(&ranks->mpi);
    MPI_Iallgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, group, &request);
    await_and_unlock(ranks, &request);
}

void ranks_gather(Ranks *ranks, const void *mine, size_t size, void *all) {
    gather(ranks, mine, size, all, ranks->channels[CHANNEL_WORK]);
}

void ranks_gather_local(Ranks *ranks, const void *mine, size_t size, void *all) {
    gather(ranks, mine, size, all, ranks->node);
}

bool ranks_agree(Ranks *ranks, KilnError *error) {
    if (ranks->refusal)
        return error->status == KILN_OK && fail(error, KILN_BAD_INPUT, "kiln: %s", ranks->refusal);
    int failed = ranks_least(ranks, error->status == KILN_OK ? INT_MAX : ranks->number);
    if (failed == INT_MAX) return true;
    ranks_broadcast(ranks, error, sizeof *error, failed);
    if (failed == WRITER_RANK) return false;
    HostName host = ranks->number == WRITER_RANK ? ranks->hosts[failed] : (HostName){0};
    ranks_broadcast(ranks, &host, sizeof host, WRITER_RANK);
    return fail(error, error->status, "(on rank %d, node %s)", failed, host.text);
}
