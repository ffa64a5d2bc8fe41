/* What the processor and the GPU have in common: they trace tasks. */
#ifndef KILN_DEVICE_BACKEND_H
#define KILN_DEVICE_BACKEND_H

#include "device/options.h"
#include "scene/built_scene.h"
#include "transport/task.h"

static inline bool has_splats(const Task *task) { return task->splats.per_quantum != 0; }

typedef struct Backend Backend;

struct Backend {
    char name[128];
    int feeders;
    size_t batch;
    /* Fills in each result's sums, counts and seconds, and its outcome. False only if the device failed. */
    bool (*trace)(Backend *backend, int feeder, const Task *tasks, WorkResult *const *results,
                  TraceOutcome *outcomes, size_t count, KilnError *error);
    /* A copy of the plan's blocks that tasks can point to, or NULL. */
    const BlockPlan *(*keep_plan)(Backend *backend, const BlockPlan *blocks, size_t count, KilnError *error);
    /* Spares later tasks the cost of techniques that the pilot run found no use for. */
    bool (*drop_techniques)(Backend *backend, Techniques unused, KilnError *error);
    /* Gives later tasks a copy of the map, or none if it has no nodes. */
    bool (*set_guiding)(Backend *backend, GuidingMap map, KilnError *error);
    void (*close)(Backend *backend);
    Peers *peers; /* as in the options */
};

Backend *cpu_open(const BuiltScene *scene, DeviceOptions options);
Backend *cuda_open(const BuiltScene *built, DeviceOptions options, KilnError *error);

#endif
