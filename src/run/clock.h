#ifndef KILN_RUN_CLOCK_H
#define KILN_RUN_CLOCK_H

#include <pthread.h>

/* Seconds since some fixed moment. */
double clock_now(void);
/* Seconds of processor time that this process has used, on all threads. */
double clock_cpu(void);
void clock_sleep(double seconds);
/* pthread_cond_wait, for at most so long. */
void clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double seconds);

#endif
