#include "run/stop.h"

#include <signal.h>

static atomic_int requested, cancel;

void kiln_request_stop(void) {
    requested = 1;
    cancel = 1;
}

bool stop_requested(void) { return requested; }

atomic_int *stop_cancel_flag(void) { return &cancel; }

void stop_rearm(void) {
    cancel = 0;
    if (requested) cancel = 1;
}

static void on_signal(int number) {
    (void)number;
    kiln_request_stop();
}

void kiln_stop_on_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    (void)signal(SIGPIPE, SIG_IGN); /* a closed log must not cost the samples */
}
