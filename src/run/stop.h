/* The two flags that end a render early. */
#ifndef KILN_RUN_STOP_H
#define KILN_RUN_STOP_H

#include <kiln/process.h>
#include <stdatomic.h>

/* Whether kiln_request_stop has been called in this process. */
bool stop_requested(void);

/* What the device watches. A stop request raises it, and so does the end of a render. */
atomic_int *stop_cancel_flag(void);
/* Lowers it for the next render, unless a stop was requested. */
void stop_rearm(void);

#endif
