/* What one rank traces with: its built scene and its device. A job keeps this between its renders. */
#ifndef KILN_RUN_RENDER_CONTEXT_H
#define KILN_RUN_RENDER_CONTEXT_H

#include "device/device.h"
#include "run/context.h"
#include "run/scheduler.h"

#include <kiln/render.h>

/* Start from {0}. */
typedef struct RenderContext {
    BuiltScene scene;
    Device *device;
    DeviceOptions opened_with;
    Capacity *capacities; /* of every rank */
    bool mixed_devices;   /* the ranks' GPUs differ */
    bool untrained;       /* some rank was stopped during the training, so none may trace */
    bool used;            /* a render has counted the job's loading time */
} RenderContext;

/* Collective. Builds the scene and opens the device, unless an earlier call for the same job has left ones
 * that suit the options. Every rank takes the widest instruction set that all have, or the writer's
 * `recorded` one if all have that. `job` must last until render_context_close, which a failure needs too. */
bool render_context_open(RenderContext *rendering, KilnContext *context, const Description *job,
                         const KilnRenderOptions *options, const char *recorded, KilnError *error);
void render_context_close(RenderContext *rendering);

#endif
