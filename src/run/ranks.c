#include "run/ranks.h"

#include "base/error.h"
#include "base/hash.h"
#include "run/clock.h"
#include "run/memory.h"

#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static struct {
    bool joined, owns_mpi;
    int number, count, local_number, local_count;
    MPI_Comm node;
} ranks = {.count = 1, .local_count = 1};

/* The value of the first of these that is set, or -1. */
static long from_environment(const char *const *names) {
    for (; *names; names++) {
        const char *text = getenv(*names);
        if (text) return strtol(text, NULL, 10);
    }
    return -1;
}

static long launched_rank(void) {
    return from_environment((const char *const[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL});
}

static long launched_count(void) {
    return from_environment(
        (const char *const[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
}

int rank_number(void) { return ranks.number; }
int rank_count(void) { return ranks.count; }
int local_rank_number(void) { return ranks.local_number; }
int local_rank_count(void) { return ranks.local_count; }

bool kiln_is_writer(void) {
    return ranks.joined ? ranks.number == WRITER_RANK : launched_rank() <= WRITER_RANK;
}

/* The lowest rank on this host. Where several SLURM nodes share a host, Open MPI's own idea of a node differs
 * from rank to rank, and a rank that is sent to before it has left MPI_Init can hang in MPI_Finalize. So the
 * names decide, and each rank speaks to the writer before it is spoken to. */
static int first_rank_on_host(void) {
    char name[MPI_MAX_PROCESSOR_NAME];
    int length = 0, first = WRITER_RANK;
    MPI_Get_processor_name(name, &length);
    uint64_t host = hash_bytes(0, name, (size_t)length);
    if (ranks.number != WRITER_RANK) {
        MPI_Sendrecv(&host, 1, MPI_UINT64_T, WRITER_RANK, 0, &first, 1, MPI_INT, WRITER_RANK, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return first;
    }
    uint64_t *hosts = allocate((size_t)ranks.count, sizeof *hosts);
    hosts[WRITER_RANK] = host;
    for (int heard = 1; heard < ranks.count; heard++) {
        MPI_Status status;
        MPI_Recv(&host, 1, MPI_UINT64_T, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        hosts[status.MPI_SOURCE] = host;
    }
    for (int rank = 1; rank < ranks.count; rank++) {
        for (first = 0; hosts[first] != hosts[rank];) first++;
        MPI_Send(&first, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    }
    free(hosts);
    return WRITER_RANK;
}

void kiln_start(void) {
    int started = 0, provided = 0;
    MPI_Initialized(&started);
    if (!started) {
        if (launched_rank() < 0 || launched_count() == 1) return; /* MPI takes a third of a second to start */
        MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    }
    ranks.joined = true;
    ranks.owns_mpi = !started;
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.number);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    MPI_Comm_split(MPI_COMM_WORLD, first_rank_on_host(), 0, &ranks.node);
    MPI_Comm_rank(ranks.node, &ranks.local_number);
    MPI_Comm_size(ranks.node, &ranks.local_count);
}

/* Naps for a tenth of the time waited so far, so that a short wait stays short and a long one costs nothing.
 */
static void await(MPI_Request *request) {
    double start = clock_now();
    for (int done = 0;;) {
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done) return;
        clock_sleep(fmin(0.1 * (clock_now() - start), 0.005));
    }
}

void kiln_finish(void) {
    if (!ranks.joined) return;
    ranks_least(0);
    MPI_Comm_free(&ranks.node);
    if (ranks.owns_mpi) MPI_Finalize();
}

void ranks_broadcast(void *bytes, size_t size, int from) {
    if (ranks.count == 1) return;
    MPI_Request request;
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, from, MPI_COMM_WORLD, &request);
    await(&request);
}

int ranks_least(int value) {
    if (ranks.count == 1) return value;
    MPI_Request request;
    int least = value;
    MPI_Iallreduce(&value, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    return least;
}

static void gather(const void *mine, size_t size, void *all, MPI_Comm group) {
    if (ranks.count == 1) {
        memcpy(all, mine, size);
        return;
    }
    MPI_Request request;
    MPI_Iallgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, group, &request);
    await(&request);
}

void ranks_gather(const void *mine, size_t size, void *all) { gather(mine, size, all, MPI_COMM_WORLD); }

void ranks_gather_local(const void *mine, size_t size, void *all) { gather(mine, size, all, ranks.node); }

bool kiln_agree(KilnError *error) {
    int failed = ranks_least(error->status == KILN_OK ? INT_MAX : ranks.number);
    if (failed == INT_MAX) return true;
    if (failed == ranks.number && failed != WRITER_RANK) {
        char node[MPI_MAX_PROCESSOR_NAME];
        int length = 0;
        MPI_Get_processor_name(node, &length);
        fail(error, error->status, "(on rank %d, node %s)", failed, node);
    }
    ranks_broadcast(error, sizeof *error, failed);
    return false;
}
