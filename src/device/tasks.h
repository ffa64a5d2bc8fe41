/* Between work items and the tasks that transport traces. */
#ifndef KILN_DEVICE_TASKS_H
#define KILN_DEVICE_TASKS_H

#include "device/backend.h"

/* What the tasks of one sensor have in common. */
typedef struct {
    const SensorSpec *spec;
    const View *view;
    Backend *backend;
    SamplePlan plan;
    float manifold_roulette; /* as in Task */
    LightPlan light_plan;
    int64_t spp_per_pass;
} DeviceSensor;

static inline float light_path_rate(const DeviceSensor *sensor) {
    return (float)((double)sensor->light_plan.paths / (double)sensor->spp_per_pass);
}

/* The sensor's whole stored image, with its light plan. */
SensorGrid grid_of(const DeviceSensor *sensor);

/* From the sensor, before they are shared out unevenly. */
double samples_in_pass(const DeviceSensor *sensor);

/* `sensors` are those of the tiling. */
Task task_of(const Tiling *tiling, const DeviceSensor *sensors, WorkItem item);

/* Traces tasks and completes their results. False if the device failed or the scene has no answer. */
bool trace_tasks(Backend *backend, int feeder, const char *job, const Task *tasks, WorkResult *const *results,
                 size_t count, KilnError *error);

#endif
