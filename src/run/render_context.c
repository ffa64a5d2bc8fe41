#include "run/render_context.h"

#include "run/memory.h"
#include "run/threads.h"

#include <string.h>

static bool agree_on_isa(Ranks *ranks, const char *recorded, Isa *isa, KilnError *error) {
    isa_choose(isa, error);
    if (!ranks_agree(ranks, error)) return false;
    for (Isa narrower = 0; recorded && narrower < *isa; narrower++)
        if (strcmp(recorded, isa_name(narrower)) == 0 && isa_supported(narrower)) *isa = narrower;
    *isa = (Isa)ranks_least(ranks, (int)*isa);
    return true;
}

static bool devices_differ(Ranks *ranks, const Device *device) {
    char writers[256] = {0};
    (void)snprintf(writers, sizeof writers, "%s", device_name(device));
    ranks_broadcast(ranks, writers, sizeof writers, WRITER_RANK);
    return !ranks_least(ranks, strncmp(writers, device_name(device), sizeof writers - 1) == 0);
}

static Capacity *gather_capacities(Ranks *ranks, const Device *device) {
    Capacity own = {device_feeders(device), (int64_t)device_items_per_call(device)};
    Capacity *all = allocate((size_t)ranks->count, sizeof *all);
    ranks_gather(ranks, &own, sizeof own, all);
    int64_t threads = 0;
    for (int rank = 0; rank < ranks->count; rank++) threads += all[rank].threads;
    if (all[WRITER_RANK].items_per_call == 1)
        all[WRITER_RANK].threads = scheduler_writer_threads(all[WRITER_RANK].threads, threads);
    return all;
}

typedef struct {
    Peers peers;
    Ranks *ranks;
    bool parted;
} RankPeers;

static bool all_ready(Peers *peers, bool ready) {
    RankPeers *own = (RankPeers *)peers;
    if (!own->parted) own->parted = !ranks_least(own->ranks, ready);
    return !own->parted;
}

static void sum_over_ranks(Peers *peers, uint64_t *values, size_t count) {
    ranks_sum(((RankPeers *)peers)->ranks, values, count);
}

/* Collective. */
static void prepare(RenderContext *rendering, Ranks *ranks, const Description *job, DeviceOptions wanted,
                    bool last_use, KilnError *error) {
    DeviceOptions had = rendering->opened_with;
    if (wanted.cuda != had.cuda) render_context_close(rendering); /* a GPU needs other tables */
    bool suits =
        rendering->device && !rendering->untrained && wanted.isa == had.isa && wanted.threads == had.threads;
    if (ranks_least(ranks, suits)) return;
    device_close(rendering->device);
    rendering->device = NULL;
    BuildOptions building = {wanted.threads, wanted.cuda, last_use};
    bool built = rendering->scene.scene ||
                 (check_memory(error) && scene_build(job, building, &rendering->scene, error));
    RankPeers peers = {{ranks->number, ranks->count, all_ready, sum_over_ranks}, ranks, false};
    rendering->opened_with = wanted;
    if (ranks->count > 1) wanted.peers = &peers.peers;
    if (built && check_memory(error)) rendering->device = device_open(job, &rendering->scene, wanted, error);
    all_ready(&peers.peers, false); /* any rank that is still training must not wait for this one */
    rendering->untrained =
        !ranks_least(ranks, rendering->device && !device_is_untrained(rendering->device) && !*wanted.cancel);
    if (!rendering->device) render_context_close(rendering);
}

bool render_context_open(RenderContext *rendering, KilnContext *context, const Description *job,
                         const KilnRenderOptions *options, const char *recorded, KilnError *error) {
    Ranks *ranks = &context->ranks;
    DeviceOptions device = {.cuda = options->cuda,
                            .local_rank = ranks->local_number,
                            .threads = threads_choose(ranks, options->threads, options->warnings),
                            .cancel = &context->stop.cancel};
    if (!agree_on_isa(ranks, recorded, &device.isa, error)) return false;
    prepare(rendering, ranks, job, device, options->last_use, error);
    if (!ranks_agree(ranks, error)) return false;
    if (rendering->untrained) context->stop.cancel = 1;
    rendering->mixed_devices = devices_differ(ranks, rendering->device);
    free(rendering->capacities);
    rendering->capacities = gather_capacities(ranks, rendering->device);
    return true;
}

void render_context_close(RenderContext *rendering) {
    if (rendering->device) device_close(rendering->device);
    scene_free(&rendering->scene);
    free(rendering->capacities);
    *rendering = (RenderContext){.used = rendering->used};
}
