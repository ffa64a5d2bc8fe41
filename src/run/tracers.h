#ifndef KILN_RUN_TRACERS_H
#define KILN_RUN_TRACERS_H

#include "device/device.h"
#include "run/hub.h"

/* Traces the hub's parcels on a team of threads until it winds down. False if the device failed. */
bool tracers_run(Hub *hub, Device *device, Appetite appetite, KilnError *error);

#endif
