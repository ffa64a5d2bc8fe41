/* Traces on a GPU. Each feeder has a stream of its own, so one launch fills the GPU as another runs out. */
#include "device/backend.h"
#include "device/cuda_kernel.h"
#include "device/cuda_memory.h"
#include "device/strips.h"
#include "transport/features.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static const CudaKernel *const kernels[SCENE_KINDS] = {[ANY_SCENE] = &cuda_ANY_SCENE,
                                                       [CLOUD_ALONE] = &cuda_CLOUD_ALONE,
                                                       [CLOUD_AND_SHAPES] = &cuda_CLOUD_AND_SHAPES,
                                                       [SHAPES_ALONE] = &cuda_SHAPES_ALONE,
                                                       [PLAIN_INTEGRATOR] = &cuda_PLAIN_INTEGRATOR};

enum { WARP_THREADS = 32, FEEDERS = 3, ITEMS_PER_WARP = 2, POLL_MICROSECONDS = 200 };

enum { STAGED_VALUES = 1 << 21 };

typedef struct {
    cudaStream_t stream;
    Launch launch;
    size_t capacity, value_capacity; /* of the launch's lists */
    double *staged;                  /* pinned, so that results come back at the bus's full speed */
    int64_t *splat_sums;             /* on the GPU, while a launch runs */
    size_t splat_capacity;
} Feeder;

typedef struct {
    Backend backend;
    Arena arena;
    int ordinal;
    const CudaKernel *kernel;
    const atomic_int *cancel;
    int *gpu_cancel; /* mapped into the GPU's memory */
    char *tables;
    BlockPlan *gpu_blocks, *blocks;
    char *guiding; /* the map's nodes, then its cells */
    Feeder feeders[FEEDERS];
} Cuda;

static bool make_room(Feeder *feeder, size_t count, int32_t values_each, KilnError *error) {
    Launch *launch = &feeder->launch;
    launch->values_each = values_each;
    if (count * (size_t)values_each > feeder->value_capacity) {
        feeder->value_capacity = 2 * count * (size_t)values_each;
        if (!cuda_reserve(&launch->values, feeder->value_capacity * sizeof(double), error)) return false;
    }
    if (count <= feeder->capacity) return true;
    size_t capacity = feeder->capacity = 2 * count; /* freeing stalls every stream, so it must be rare */
    return cuda_reserve(&launch->tasks, capacity * sizeof(Task), error) &&
           cuda_reserve(&launch->order, capacity * sizeof(int32_t), error) &&
           cuda_reserve(&launch->results, capacity * sizeof(WorkResult), error) &&
           cuda_reserve(&launch->outcomes, capacity * sizeof(TraceOutcome), error);
}

static bool copy(const Feeder *feeder, const void *to, const void *from, size_t bytes, KilnError *error) {
    return cuda_ok(cudaMemcpyAsync((void *)to, from, bytes, cudaMemcpyDefault, feeder->stream), "copy",
                   error) &&
           cuda_ok(cudaStreamSynchronize(feeder->stream), "copy", error);
}

/* The sums of a launch's light items. Items that share their sums are next to each other. */
typedef struct {
    SplatSums **list;
    size_t count;
    size_t each; /* values on the GPU: the overflow flag, then the sums */
} LaunchSums;

static bool open_splat_sums(Feeder *feeder, const Strips *strips, WorkResult *const *results,
                            LaunchSums *sums, Arena *arena, KilnError *error) {
    *sums = (LaunchSums){.list = arena_take(arena, strips->count, sizeof(SplatSums *))};
    size_t *numbers = arena_take(arena, strips->count, sizeof *numbers);
    for (size_t i = 0; i < strips->count; i++) {
        if (!has_splats(&strips->tasks[i])) continue;
        SplatSums *own = results[strips->owners[i]]->splats;
        if (!sums->count || sums->list[sums->count - 1] != own) sums->list[sums->count++] = own;
        sums->each = MAX(sums->each, splat_sums_count(own) + 1);
        numbers[i] = sums->count - 1;
    }
    size_t bytes = sums->count * sums->each * sizeof(int64_t);
    if (!bytes) return true;
    if (bytes > feeder->splat_capacity && !cuda_reserve(&feeder->splat_sums, bytes, error)) return false;
    feeder->splat_capacity = MAX(feeder->splat_capacity, bytes);
    for (size_t i = 0; i < strips->count; i++)
        strips->tasks[i].splats.sums = (unsigned long long *)feeder->splat_sums + numbers[i] * sums->each + 1;
    return cuda_ok(cudaMemsetAsync(feeder->splat_sums, 0, bytes, feeder->stream), "clear memory", error);
}

static bool collect_splat_sums(Feeder *feeder, const LaunchSums *sums, KilnError *error) {
    const int64_t *staged = (const int64_t *)feeder->staged;
    for (size_t i = 0; i < sums->count; i++) {
        size_t size = splat_sums_count(sums->list[i]) + 1;
        for (size_t first = 0; first < size; first += STAGED_VALUES) {
            size_t count = MIN(size - first, STAGED_VALUES), flags = first == 0;
            if (!copy(feeder, staged, feeder->splat_sums + i * sums->each + first, count * sizeof *staged,
                      error))
                return false;
            if (flags && staged[0]) splat_sums_note_overflow(sums->list[i]);
            splat_sums_add(sums->list[i], first + flags - 1, staged + flags, count - flags);
        }
    }
    return true;
}

static bool run_launch(Cuda *cuda, Feeder *feeder, const Strips *strips, KilnError *error) {
    Launch *launch = &feeder->launch;
    launch->count = (int32_t)strips->count;
    dim3 blocks = {(unsigned)MIN(launch->count, launch->warps), 1, 1}, threads = {WARP_THREADS, 1, 1};
    if (!make_room(feeder, strips->count, strips->most_values, error) ||
        !copy(feeder, launch->tasks, strips->tasks, strips->count * sizeof(Task), error) ||
        !copy(feeder, launch->order, strips->order, strips->count * sizeof(int32_t), error) ||
        !copy(feeder, launch->taken, &(int32_t){0}, sizeof(int32_t), error) ||
        !cuda_ok(
            cudaLaunchKernel(cuda->kernel->function, blocks, threads, (void *[]){launch}, 0, feeder->stream),
            "start tracing", error))
        return false;
    cudaError_t status;
    while ((status = cudaStreamQuery(feeder->stream)) == cudaErrorNotReady) {
        *cuda->gpu_cancel = *cuda->cancel;
        usleep(POLL_MICROSECONDS);
    }
    return cuda_ok(status, "trace", error);
}

static bool collect(Feeder *feeder, const Strips *strips, const Task *tasks, WorkResult *const *results,
                    TraceOutcome *outcomes, Arena *arena, KilnError *error) {
    const Launch *launch = &feeder->launch;
    size_t count = strips->count, each = (size_t)strips->most_values, staged = STAGED_VALUES / each;
    WorkResult *parts = arena_take(arena, count, sizeof *parts);
    TraceOutcome *ends = arena_take(arena, count, sizeof *ends);
    if (!copy(feeder, parts, launch->results, count * sizeof *parts, error) ||
        !copy(feeder, ends, launch->outcomes, count * sizeof *ends, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i % staged == 0 && !copy(feeder, feeder->staged, launch->values + i * each,
                                     MIN(staged, count - i) * each * sizeof(double), error))
            return false;
        size_t owner = strips->owners[i];
        parts[i].values = feeder->staged + i % staged * each;
        join_strip(&tasks[owner], &strips->tasks[i], &parts[i], results[owner]);
        if (ends[i] > outcomes[owner]) outcomes[owner] = ends[i];
    }
    return true;
}

static bool trace(Backend *backend, int index, const Task *tasks, WorkResult *const *results,
                  TraceOutcome *outcomes, size_t count, KilnError *error) {
    Cuda *cuda = (Cuda *)backend;
    Feeder *feeder = &cuda->feeders[index];
    for (size_t i = 0; i < count; i++) outcomes[i] = TRACE_FINISHED;
    Arena arena = {0};
    Strips strips = cut_strips(tasks, count, cuda->blocks, &arena);
    LaunchSums sums;
    bool ok = cuda_ok(cudaSetDevice(cuda->ordinal), "choose the GPU", error) &&
              open_splat_sums(feeder, &strips, results, &sums, &arena, error) &&
              run_launch(cuda, feeder, &strips, error) && collect_splat_sums(feeder, &sums, error) &&
              collect(feeder, &strips, tasks, results, outcomes, &arena, error);
    arena_free(&arena);
    return ok;
}

static const BlockPlan *keep_plan(Backend *backend, const BlockPlan *blocks, size_t count, KilnError *error) {
    Cuda *cuda = (Cuda *)backend;
    size_t bytes = count * sizeof *blocks;
    cuda->blocks = memcpy(arena_take(&cuda->arena, count, sizeof *blocks), blocks, bytes);
    bool ok = cuda_reserve(&cuda->gpu_blocks, bytes, error) &&
              copy(&cuda->feeders[0], cuda->gpu_blocks, blocks, bytes, error);
    return ok ? cuda->gpu_blocks : NULL;
}

static void close_cuda(Backend *backend) {
    Cuda *cuda = (Cuda *)backend;
    for (Feeder *feeder = cuda->feeders; feeder < cuda->feeders + FEEDERS; feeder++) {
        const Launch *launch = &feeder->launch;
        const void *lists[] = {launch->tasks,   launch->order,  launch->taken,   launch->workspaces,
                               launch->results, launch->values, launch->outcomes};
        for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) cudaFree((void *)lists[i]);
        cudaFree(feeder->splat_sums);
        cudaFreeHost(feeder->staged);
        if (feeder->stream) cudaStreamDestroy(feeder->stream);
    }
    cudaFree(cuda->tables);
    cudaFree(cuda->gpu_blocks);
    cudaFree(cuda->guiding);
    cudaFreeHost(cuda->gpu_cancel);
    Arena arena = cuda->arena;
    arena_free(&arena);
}

/* Takes the narrowest kernel that can trace the scene. */
static bool load_scene(Cuda *cuda, const Scene *scene, KilnError *error) {
    int warps, multiprocessors;
    cuda->kernel = kernels[scene_kind(scene)];
    if (!cuda_ok(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, cuda->ordinal),
                 "query the GPU", error) ||
        !cuda_ok(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&warps, cuda->kernel->function, WARP_THREADS, 0),
            "load the kernel", error))
        return false;
    warps *= multiprocessors;
    cuda->backend.batch = (size_t)warps * ITEMS_PER_WARP;
    for (Feeder *feeder = cuda->feeders; feeder < cuda->feeders + FEEDERS; feeder++) {
        feeder->launch.scene = *scene, feeder->launch.warps = warps;
        if (!cuda_reserve(&feeder->launch.workspaces, (size_t)warps * cuda->kernel->workspace_bytes, error) ||
            !make_room(feeder, cuda->backend.batch, work_layout(CAMERA_TALLIES, TILE_PIXELS).size, error))
            return false;
    }
    return true;
}

static bool drop_techniques(Backend *backend, Techniques unused, KilnError *error) {
    Cuda *cuda = (Cuda *)backend;
    Scene scene = cuda->feeders[0].launch.scene;
    scene.techniques &= ~unused;
    return cuda_ok(cudaSetDevice(cuda->ordinal), "choose the GPU", error) && load_scene(cuda, &scene, error);
}

static bool set_guiding(Backend *backend, GuidingMap map, KilnError *error) {
    Cuda *cuda = (Cuda *)backend;
    Scene scene = cuda->feeders[0].launch.scene;
    scene.guiding = map;
    if (!cuda_ok(cudaSetDevice(cuda->ordinal), "choose the GPU", error)) return false;
    if (map.nodes) {
        size_t nodes = (size_t)map.node_count * sizeof *map.nodes,
               cells = (size_t)map.cell_count * sizeof *map.cells;
        if (!cuda_reserve(&cuda->guiding, nodes + cells, error) ||
            !copy(cuda->feeders, cuda->guiding, map.nodes, nodes, error) ||
            !copy(cuda->feeders, cuda->guiding + nodes, map.cells, cells, error))
            return false;
        scene.guiding.nodes = (const GuidingNode *)cuda->guiding;
        scene.guiding.cells = (const GuidingCell *)(cuda->guiding + nodes);
    }
    return load_scene(cuda, &scene, error);
}

static bool open_feeders(Cuda *cuda, const Scene *scene, KilnError *error) {
    struct cudaDeviceProp gpu;
    if (!cuda_ok(cudaGetDeviceProperties(&gpu, cuda->ordinal), "query the GPU", error) ||
        !cuda_ok(cudaHostAlloc((void **)&cuda->gpu_cancel, sizeof(int), cudaHostAllocMapped), "pin memory",
                 error))
        return false;
    *cuda->gpu_cancel = 0;
    snprintf(cuda->backend.name, sizeof cuda->backend.name, "%.100s", gpu.name);
    for (Feeder *feeder = cuda->feeders; feeder < cuda->feeders + FEEDERS; feeder++) {
        feeder->launch.cancel = cuda->gpu_cancel;
        if (!cuda_ok(cudaStreamCreateWithFlags(&feeder->stream, cudaStreamNonBlocking), "open a stream",
                     error) ||
            !cuda_reserve(&feeder->launch.taken, sizeof(int32_t), error) ||
            !cuda_ok(cudaMallocHost((void **)&feeder->staged, STAGED_VALUES * sizeof(double)), "pin memory",
                     error))
            return false;
    }
    return load_scene(cuda, scene, error);
}

Backend *cuda_open(const BuiltScene *built, DeviceOptions options, KilnError *error) {
    int gpus = 0;
    if (!cuda_ok(cudaGetDeviceCount(&gpus), "find a GPU", error)) return NULL;
    Arena arena = {0};
    Cuda *cuda = arena_take(&arena, 1, sizeof *cuda);
    *cuda = (Cuda){.backend = {"", FEEDERS, 0, trace, keep_plan, drop_techniques, set_guiding, close_cuda,
                               options.peers},
                   .arena = arena,
                   .ordinal = options.local_rank % gpus,
                   .cancel = options.cancel};
    Scene scene;
    if (cuda_ok(cudaSetDevice(cuda->ordinal), "choose the GPU", error) &&
        cuda_copy_scene(built, &cuda->tables, &scene, error) && open_feeders(cuda, &scene, error))
        return &cuda->backend;
    close_cuda(&cuda->backend);
    return NULL;
}
