/* The processes that work on a job together. A process that no launcher started is alone and never touches
 * MPI. A call marked "collective" must be made by every process, in the same order, from one thread at a
 * time. */
#ifndef KILN_PROCESS_H
#define KILN_PROCESS_H

#include <kiln/error.h>
#include <stdbool.h>

/* Collective. Joins the other ranks of mpirun or srun. Without this call, a process works alone. */
void kiln_start(void);
/* Collective. Returns once every process has called it. */
void kiln_finish(void);

/* True on the one process that gets the results and should do the talking. Also right before kiln_start. */
bool kiln_is_writer(void);

/* Collective. True if no process has an error. Otherwise every process gets that of the lowest failed rank.
 */
bool kiln_agree(KilnError *error);

/* Makes the render in progress, and any later one, write a checkpoint and return. Safe in a signal handler.
 */
void kiln_request_stop(void);
/* Lets SIGUSR1, SIGTERM and SIGINT call kiln_request_stop, however often they come. */
void kiln_stop_on_signals(void);

#endif
