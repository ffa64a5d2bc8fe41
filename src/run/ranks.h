/* The ranks of a context, and their collective calls. Alone, a process is rank 0 of 1 and none of this calls
 * MPI. The collectives sleep while they wait, where MPI's blocking calls would spin. */
#ifndef KILN_RUN_RANKS_H
#define KILN_RUN_RANKS_H

#include <kiln/error.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WRITER_RANK = 0 };

/* Each has a communicator, so that its messages meet neither the other's nor those of the calling program. */
typedef enum { CHANNEL_WORK, CHANNEL_WATCH, CHANNEL_COUNT } Channel;

typedef struct {
    char text[MPI_MAX_PROCESSOR_NAME];
} HostName;

typedef struct {
    int number, count;
    int local_number, local_count;          /* among the ranks on this node */
    const char *refusal;                    /* why the ranks cannot work together, or NULL */
    MPI_Comm channels[CHANNEL_COUNT], node; /* only if there are several ranks */
    HostName *hosts;                        /* every rank's on the writer, and the writer's on the others */
    pthread_mutex_t mpi;                    /* held for each call to MPI, so that no two overlap */
} Ranks;

#define RANKS_ALONE                                                                                          \
    { .count = 1, .local_count = 1, .mpi = PTHREAD_MUTEX_INITIALIZER }

static inline bool ranks_is_writer(const Ranks *ranks) { return ranks->number == WRITER_RANK; }

/* All that follow are collective. */

/* Turns RANKS_ALONE into the ranks of `group`, or sets `refusal`. `fresh` says that kiln has just initialised
 * MPI, so that `group` holds none of the program's messages. */
void ranks_join(Ranks *ranks, MPI_Comm group, bool fresh);
void ranks_leave(Ranks *ranks);

void ranks_broadcast(Ranks *ranks, void *bytes, size_t size, int from);
int ranks_least(Ranks *ranks, int value);
/* Replaces each value by its sum over the ranks, modulo 2^64. */
void ranks_sum(Ranks *ranks, uint64_t *values, size_t count);
/* `all` gets `size` bytes from each rank, or from each rank on this node. */
void ranks_gather(Ranks *ranks, const void *mine, size_t size, void *all);
void ranks_gather_local(Ranks *ranks, const void *mine, size_t size, void *all);
/* As kiln_context_agree. */
bool ranks_agree(Ranks *ranks, KilnError *error);

#endif
