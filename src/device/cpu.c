/* Traces on the processor, with the kernel for its instruction set. */
#include "device/backend.h"
#include "device/cpu_kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

extern const CpuKernel kernel_scalar, kernel_baseline, kernel_avx2, kernel_avx512;

static const CpuKernel *const kernels[ISA_COUNT] = {
#ifdef KILN_HAS_SCALAR
    [ISA_SCALAR] = &kernel_scalar,
#endif
#ifdef KILN_HAS_BASELINE
    [ISA_BASELINE] = &kernel_baseline,
#endif
#ifdef KILN_HAS_AVX2
    [ISA_AVX2] = &kernel_avx2,
#endif
#ifdef KILN_HAS_AVX512
    [ISA_AVX512] = &kernel_avx512,
#endif
};

const char *isa_name(Isa isa) {
    static const char *const names[ISA_COUNT] = {"scalar", "baseline", "avx2", "avx512"};
    return names[isa];
}

bool isa_supported(Isa isa) {
    if (!kernels[isa]) return false;
#ifdef __x86_64__
    bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
    if (isa == ISA_AVX2) return avx2;
    if (isa == ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    return true;
}

bool isa_choose(Isa *isa, KilnError *error) {
    const char *wanted = getenv("KILN_ISA");
    if (wanted && !*wanted) wanted = NULL;
    char available[64] = "";
    for (int i = ISA_COUNT - 1; i >= 0; i--) {
        if (!isa_supported((Isa)i)) continue;
        *isa = (Isa)i;
        if (!wanted || strcasecmp(wanted, isa_name(*isa)) == 0) return true;
        size_t used = strlen(available);
        snprintf(available + used, sizeof available - used, "%s%s", used ? ", " : "", isa_name(*isa));
    }
    if (!wanted)
        return fail(error, KILN_RUN_FAILED, "kiln was built for no instruction set that this processor has");
    return fail(error, KILN_BAD_INPUT, "KILN_ISA: '%s' is not available here; choose from %s", wanted,
                available);
}

typedef struct {
    Backend backend;
    const CpuKernel *kernel;
    Scene scene;
    const volatile int *cancel;
    Arena arena;
    void **workspaces;          /* one for each feeder */
    SplatBuffer *splat_buffers; /* likewise; a job without light paths never touches their pages */
} Cpu;

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static TraceOutcome trace_one(const Cpu *cpu, int feeder, Task task, WorkResult *result) {
    SplatBuffer *buffer = task.splats.buffer = has_splats(&task) ? &cpu->splat_buffers[feeder] : NULL;
    if (buffer) buffer->sums = result->splats;
    TraceOutcome outcome =
        cpu->kernel->trace(&cpu->scene, &task, cpu->workspaces[feeder], cpu->cancel, result);
    if (buffer) splat_buffer_flush(buffer);
    return outcome;
}

static bool trace(Backend *backend, int feeder, const Task *tasks, WorkResult *const *results,
                  TraceOutcome *outcomes, size_t count, KilnError *error) {
    (void)error;
    Cpu *cpu = (Cpu *)backend;
    for (size_t i = 0; i < count; i++) {
        double start = thread_seconds();
        outcomes[i] = trace_one(cpu, feeder, tasks[i], results[i]);
        results[i]->seconds = thread_seconds() - start;
    }
    return true;
}

static const void *copy_into(Cpu *cpu, const void *table, size_t bytes) {
    return memcpy(arena_take(&cpu->arena, 1, bytes), table, bytes);
}

static const BlockPlan *keep_plan(Backend *backend, const BlockPlan *blocks, size_t count, KilnError *error) {
    (void)error;
    return copy_into((Cpu *)backend, blocks, count * sizeof *blocks);
}

static bool drop_techniques(Backend *backend, Techniques unused, KilnError *error) {
    (void)error;
    ((Cpu *)backend)->scene.techniques &= ~unused;
    return true;
}

static bool set_guiding(Backend *backend, GuidingMap map, KilnError *error) {
    (void)error;
    Cpu *cpu = (Cpu *)backend;
    if (map.nodes) {
        map.nodes = copy_into(cpu, map.nodes, (size_t)map.node_count * sizeof *map.nodes);
        map.cells = copy_into(cpu, map.cells, (size_t)map.cell_count * sizeof *map.cells);
    }
    cpu->scene.guiding = map;
    return true;
}

static void close_cpu(Backend *backend) {
    Arena arena = ((Cpu *)backend)->arena;
    arena_free(&arena);
}

Backend *cpu_open(const BuiltScene *scene, DeviceOptions options) {
    Arena arena = {0};
    Cpu *cpu = arena_take(&arena, 1, sizeof *cpu);
    *cpu = (Cpu){.backend = {"", options.threads, 1, trace, keep_plan, drop_techniques, set_guiding,
                             close_cpu, options.peers},
                 .kernel = kernels[options.isa],
                 .scene = *scene->scene,
                 .cancel = (const volatile int *)options.cancel,
                 .arena = arena};
    snprintf(cpu->backend.name, sizeof cpu->backend.name, "%s", isa_name(options.isa));
    cpu->workspaces = arena_take(&cpu->arena, (size_t)options.threads, sizeof *cpu->workspaces);
    for (int i = 0; i < options.threads; i++)
        cpu->workspaces[i] = arena_take(&cpu->arena, 1, cpu->kernel->workspace_bytes);
    cpu->splat_buffers = arena_take(&cpu->arena, (size_t)options.threads, sizeof *cpu->splat_buffers);
    return &cpu->backend;
}
