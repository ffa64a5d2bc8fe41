/* What one rank traces with: its built scene and its device. */
#ifndef KILN_RUN_RIG_H
#define KILN_RUN_RIG_H

#include "device/device.h"
#include "run/scheduler.h"

#include <kiln/render.h>

typedef struct {
    BuiltScene scene;
    Device *device;
    Appetite *appetites; /* of every rank */
    bool mixed_devices;  /* the ranks' GPUs differ */
} Rig;

/* Collective. Every rank takes the widest instruction set that all have, or the writer's `recorded` one if
 * all have that. Call rig_close after a failure too. */
bool rig_open(Rig *rig, const Description *job, const KilnRenderOptions *options, const char *recorded,
              KilnError *error);
void rig_close(Rig *rig);

#endif
