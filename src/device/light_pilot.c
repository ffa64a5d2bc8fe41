#include "device/light_pilot.h"

#include "allocation/light_paths.h"
#include "device/training.h"

enum { TASK_PATHS = 1024, LEAST_TASKS = 4, MOST_TASKS = 64, MOST_TASKS_OF_ALL = 256 };
enum { SAMPLES_PER_PATH = 8 }; /* of one pass */
/* With stochastic rounding, this adds no noise to speak of, and a sum still holds 2^37 times the image's
 * mean. */
static const double QUANTUM_SHARE = 0x1p-26;

static size_t tasks_for(const DeviceSensor *sensor, size_t sensors) {
    double wanted =
        fmin(fmax(samples_in_pass(sensor) / (SAMPLES_PER_PATH * TASK_PATHS), LEAST_TASKS), MOST_TASKS);
    return (size_t)fmax(fmin(wanted, MOST_TASKS_OF_ALL / (double)sensors), 1);
}

static Task light_pilot_task(const DeviceSensor *sensor, size_t number, size_t tasks) {
    return (Task){.view = *sensor->view,
                  .stream = {(uint32_t)PILOT_SEED, (uint32_t)(PILOT_SEED >> 32)},
                  .tile = {.width = 1, .height = 1},
                  .layout = work_layout(1u << TALLY_PILOT_LIGHT, 1),
                  .weight = 1 / ((double)tasks * TASK_PATHS),
                  .light_paths = TASK_PATHS,
                  .light_item = (uint32_t)number,
                  .pilot_block = 1};
}

static LightPlan plan_from(const Description *job, const DeviceSensor *sensor, const Pilot *camera,
                           WorkResult *const *results, size_t count) {
    LightPilot light = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&light.blocks[0][0], results[i]->values, (size_t)results[i]->count);
    LightRate chosen = choose_light_rate(camera, &light, job->sampling.light_paths_per_sample);
    return (LightPlan){(int64_t)(chosen.rate * samples_in_pass(sensor)), QUANTUM_SHARE * chosen.mean};
}

bool plan_light_paths(const Description *job, DeviceSensor *sensors, size_t count, Arena *arena,
                      const Pilot **pilots, KilnError *error) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += tasks_for(&sensors[i], count);
    Task *tasks = arena_take(arena, total, sizeof *tasks);
    WorkResult **results = arena_take(arena, total, sizeof(WorkResult *));
    for (size_t i = 0, at = 0; i < count; i++) {
        for (size_t own = tasks_for(&sensors[i], count), number = 0; number < own; number++, at++) {
            tasks[at] = light_pilot_task(&sensors[i], number, own);
            results[at] = work_result_new(arena, tasks[at].layout.size);
        }
    }
    bool traced = trace_all(sensors->backend, job->path, tasks, results, total, error);
    for (size_t i = 0; i < total; i++)
        if (!traced || !results[i]->finished) *pilots = NULL;
    for (size_t i = 0; *pilots && i < count; results += tasks_for(&sensors[i++], count))
        sensors[i].light_plan =
            plan_from(job, &sensors[i], &(*pilots)[i], results, tasks_for(&sensors[i], count));
    return traced;
}
