/* The ranks of this run, and what they do all together. Alone, a process is rank 0 of 1 and none of this
 * calls MPI. Nothing here spins while it waits, as MPI's blocking calls do. */
#ifndef KILN_RUN_RANKS_H
#define KILN_RUN_RANKS_H

#include <kiln/process.h>
#include <stddef.h>

enum { WRITER_RANK = 0 };

int rank_number(void);
int rank_count(void);
/* Among the ranks on this node. */
int local_rank_number(void);
int local_rank_count(void);

/* Collective. */
void ranks_broadcast(void *bytes, size_t size, int from);
int ranks_least(int value);
/* `all` gets `size` bytes from each rank, or from each rank on this node. */
void ranks_gather(const void *mine, size_t size, void *all);
void ranks_gather_local(const void *mine, size_t size, void *all);

#endif
