#include "run/rig.h"

#include "run/memory.h"
#include "run/ranks.h"
#include "run/stop.h"
#include "run/threads.h"

#include <string.h>

static bool agree_on_isa(const char *recorded, Isa *isa, KilnError *error) {
    isa_choose(isa, error);
    if (!kiln_agree(error)) return false;
    for (Isa narrower = 0; recorded && narrower < *isa; narrower++)
        if (strcmp(recorded, isa_name(narrower)) == 0 && isa_supported(narrower)) *isa = narrower;
    *isa = (Isa)ranks_least((int)*isa);
    return true;
}

static bool devices_differ(const Device *device) {
    char writers[256] = {0};
    (void)snprintf(writers, sizeof writers, "%s", device_name(device));
    ranks_broadcast(writers, sizeof writers, WRITER_RANK);
    return !ranks_least(strncmp(writers, device_name(device), sizeof writers - 1) == 0);
}

static Appetite *gather_appetites(const Device *device) {
    Appetite own = {device_feeders(device), (int64_t)device_batch(device)};
    Appetite *all = allocate((size_t)rank_count(), sizeof *all);
    ranks_gather(&own, sizeof own, all);
    int64_t threads = 0;
    for (int rank = 0; rank < rank_count(); rank++) threads += all[rank].threads;
    if (all[WRITER_RANK].batch == 1)
        all[WRITER_RANK].threads = scheduler_writer_threads(all[WRITER_RANK].threads, threads);
    return all;
}

bool rig_open(Rig *rig, const Description *job, const KilnRenderOptions *options, const char *recorded,
              KilnError *error) {
    *rig = (Rig){0};
    DeviceOptions device = {.cuda = options->cuda,
                            .local_rank = local_rank_number(),
                            .threads = threads_choose(options->threads, options->warnings),
                            .cancel = stop_cancel_flag()};
    if (!agree_on_isa(recorded, &device.isa, error)) return false;
    if (scene_build(job, (BuildOptions){device.threads, options->cuda, options->last_use}, &rig->scene,
                    error))
        rig->device = device_open(job, &rig->scene, device, error);
    if (!kiln_agree(error)) return false;
    rig->mixed_devices = devices_differ(rig->device);
    rig->appetites = gather_appetites(rig->device);
    return true;
}

void rig_close(Rig *rig) {
    if (rig->device) device_close(rig->device);
    scene_free(&rig->scene);
    free(rig->appetites);
}
