#include "run/clock.h"

#include <math.h>
#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static struct timespec timespec_of(double seconds) {
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - floor(seconds)))};
}

double clock_now(void) { return read_clock(CLOCK_MONOTONIC); }

double clock_cpu(void) { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

void clock_sleep(double seconds) {
    struct timespec time = timespec_of(seconds);
    nanosleep(&time, NULL);
}

void clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double seconds) {
    struct timespec until = timespec_of(clock_now() + seconds);
    pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &until);
}
