#include "device/device.h"

#include "allocation/manifolds.h"
#include "allocation/plan.h"
#include "device/guiding_training.h"
#include "device/light_pilot.h"

#include <string.h>

struct Device {
    Arena arena;
    const Description *description;
    Backend **backends; /* one for each origin that the scene is built about */
    size_t backend_count;
    DeviceSensor *sensors;
    Tiling tiling;
    Techniques techniques;
    bool unplanned; /* cancelled during the pilot run */
};

/* Puts the plans of some sensors into one list, where their backend can read it. */
static bool keep_plans(Device *device, const DeviceSensor *sensors, const Pilot *pilots, size_t count,
                       Arena *arena, KilnError *error) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += (size_t)pilots[i].across * (size_t)pilots[i].down;
    BlockPlan *list = arena_take(arena, total, sizeof *list), *end = list;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, plan_blocks(&pilots[i], device->tiling.spp_per_pass, device->techniques, arena),
                      (size_t)pilots[i].across * (size_t)pilots[i].down * sizeof *list);
    const BlockPlan *kept = sensors->backend->keep_plan(sensors->backend, list, total, error);
    int first = 0;
    for (size_t i = 0; i < count; i++) {
        DeviceSensor *sensor = &device->sensors[sensors[i].spec - device->description->sensors];
        if (device->techniques & TECHNIQUE_SAMPLE_ALLOCATION)
            sensor->manifold_roulette =
                (float)(1 - choose_manifold_rate(&pilots[i],
                                                 (double)sensor->light_plan.paths / samples_in_pass(sensor)));
        sensor->plan = (SamplePlan){kept, first, pilots[i].shift, pilots[i].across};
        first += pilots[i].across * pilots[i].down;
    }
    return kept != NULL;
}

/* If any sensor gets light paths, the camera's paths bring less noise, and are measured again. */
static bool try_light_paths(Device *device, DeviceSensor *sensors, size_t count, Arena *arena,
                            const Pilot **pilots, KilnError *error) {
    const Description *job = device->description;
    if (!plan_light_paths(job, sensors, count, arena, pilots, error)) return false;
    bool used = false;
    for (size_t i = 0; i < count; i++) {
        device->sensors[sensors[i].spec - job->sensors].light_plan = sensors[i].light_plan;
        if (!sensors[i].light_plan.paths) continue;
        used = true;
        device->techniques |= sensors[i].view->gather_map ? LIGHT_PATH_TECHNIQUES : TECHNIQUE_LIGHT_PATHS;
    }
    if (!used) return true;
    return run_pilot(job, sensors, count, pilot_shift(&device->tiling), arena, pilots, error);
}

/* With a guiding map, noise and cost lie elsewhere, and are measured again. */
static bool try_guiding(Device *device, const DeviceSensor *sensors, size_t count, Arena *arena,
                        const Pilot **pilots, KilnError *error) {
    bool guided;
    if (!train_guiding(device->description, sensors, count, pilots, &guided, error)) return false;
    if (!guided) return true;
    device->techniques |= TECHNIQUE_PATH_GUIDING;
    return run_pilot(device->description, sensors, count, pilot_shift(&device->tiling), arena, pilots, error);
}

/* The plan is fixed for the whole job, so passes stay independent and alike. */
static bool plan_samples(Device *device, const Backend *backend, Techniques pilot_techniques,
                         KilnError *error) {
    const Tiling *tiling = &device->tiling;
    if (!pilot_techniques || tiling->spp_per_pass < 4) return true;
    Arena arena = {0};
    DeviceSensor *sensors = arena_take(&arena, (size_t)tiling->sensor_count, sizeof *sensors);
    size_t count = 0;
    for (int i = 0; i < tiling->sensor_count; i++)
        if (device->sensors[i].backend == backend && tiling->sensors[i].width * tiling->sensors[i].height > 1)
            sensors[count++] = device->sensors[i];
    const Pilot *pilots = NULL;
    if (count) device->techniques |= pilot_techniques & ADAPTIVE_TECHNIQUES;
    bool ok =
        !count || run_pilot(device->description, sensors, count, pilot_shift(tiling), &arena, &pilots, error);
    if (pilots && pilot_techniques & TECHNIQUE_LIGHT_PATHS)
        ok = try_light_paths(device, sensors, count, &arena, &pilots, error);
    if (ok && pilots && pilot_techniques & TECHNIQUE_PATH_GUIDING)
        ok = try_guiding(device, sensors, count, &arena, &pilots, error);
    if (ok && pilots) ok = keep_plans(device, sensors, pilots, count, &arena, error);
    device->unplanned |= count && !pilots;
    arena_free(&arena);
    return ok;
}

static bool add_backend(Device *device, const BuiltScene *built, DeviceOptions options, KilnError *error) {
    Backend *backend = options.cuda ? cuda_open(built, options, error) : cpu_open(built, options);
    if (!backend) return false;
    device->backends = arena_grow(&device->arena, device->backends, device->backend_count, sizeof(Backend *));
    device->backends[device->backend_count++] = backend;
    for (size_t i = 0; i < device->description->sensor_count; i++)
        if (built->views[i].scene == built->scene) device->sensors[i].backend = backend;
    device->techniques |= built->scene->techniques & ~(Techniques)PILOT_TECHNIQUES;
    if (!plan_samples(device, backend, built->scene->techniques & PILOT_TECHNIQUES, error)) return false;
    for (size_t i = 0; i < device->description->sensor_count; i++)
        if (device->sensors[i].backend == backend && device->sensors[i].light_plan.paths) return true;
    return !(built->scene->techniques & TECHNIQUE_LIGHT_PATHS) ||
           backend->drop_techniques(backend, TECHNIQUE_LIGHT_PATHS, error);
}

Device *device_open(const Description *description, const BuiltScene *scene, DeviceOptions options,
                    KilnError *error) {
    static const atomic_int never;
    if (!options.cancel) options.cancel = &never;
    size_t count = description->sensor_count;
    Arena arena = {0};
    Device *device = arena_take(&arena, 1, sizeof *device);
    SensorGrid *grids = arena_take(&arena, count, sizeof *grids);
    DeviceSensor *sensors = arena_take(&arena, count, sizeof *sensors);
    for (size_t i = 0; i < count; i++) {
        sensors[i] = (DeviceSensor){.spec = &description->sensors[i],
                                    .view = &scene->views[i].view,
                                    .spp_per_pass = description->sampling.spp_per_pass};
        grids[i] = grid_of(&sensors[i]);
    }
    *device = (Device){arena, description, .sensors = sensors,
                       .tiling = tiling_of(grids, count, description->sampling.spp_per_pass)};
    for (const BuiltScene *built = scene; built; built = built->next) {
        if (add_backend(device, built, options, error)) continue;
        device_close(device);
        return NULL;
    }
    bool all_have_light_paths = true; /* which take the place of equiangular samples */
    for (size_t i = 0; i < count; i++) {
        grids[i] = grid_of(&sensors[i]); /* the light plans are known now */
        all_have_light_paths &= grids[i].light_paths > 0;
    }
    if (all_have_light_paths) device->techniques &= ~(Techniques)TECHNIQUE_EQUIANGULAR;
    device->tiling = tiling_of(grids, count, description->sampling.spp_per_pass);
    return device;
}

void device_close(Device *device) {
    if (!device) return;
    for (size_t i = 0; i < device->backend_count; i++) device->backends[i]->close(device->backends[i]);
    Arena arena = device->arena;
    arena_free(&arena);
}

bool device_is_untrained(const Device *device) { return device->unplanned; }
const char *device_name(const Device *device) { return device->backends[0]->name; }
Techniques device_techniques(const Device *device) { return device->techniques; }
float device_light_path_rate(const Device *device, size_t sensor) {
    return light_path_rate(&device->sensors[sensor]);
}
const Tiling *device_tiling(const Device *device) { return &device->tiling; }
int device_feeders(const Device *device) { return device->backends[0]->feeders; }
size_t device_items_per_call(const Device *device) { return device->backends[0]->batch; }

bool device_trace(Device *device, int feeder, const WorkItem *items, WorkResult *const *results, size_t count,
                  KilnError *error) {
    if (device->unplanned) {
        for (size_t i = 0; i < count; i++) results[i]->finished = false;
        return true;
    }
    Arena arena = {0};
    Task *tasks = arena_take(&arena, count, sizeof *tasks);
    for (size_t i = 0; i < count; i++) tasks[i] = task_of(&device->tiling, device->sensors, items[i]);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        Backend *backend = device->sensors[tasks[first].tile.sensor].backend;
        while (end < count && device->sensors[tasks[end].tile.sensor].backend == backend) end++;
        ok = trace_tasks(backend, feeder, device->description->path, tasks + first, results + first,
                         end - first, error);
    }
    arena_free(&arena);
    return ok;
}

bool device_observe(Device *device, WorkItem item, Observer *observer, KilnError *error) {
    Arena arena = {0};
    WorkResult *unused = work_result_new(&arena, device->tiling.tile_values);
    Task task = task_of(&device->tiling, device->sensors, item);
    task.observer = observer;
    bool ok = trace_tasks(device->sensors[task.tile.sensor].backend, 0, device->description->path, &task,
                          &unused, 1, error);
    arena_free(&arena);
    return ok;
}
