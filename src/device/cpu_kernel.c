/* Compiled once for each instruction set, with KILN_LANES and KILN_KERNEL set. */
#include "device/cpu_kernel.h"

#include "transport/wavefront/trace.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

static TraceOutcome trace(const Scene *scene, const Task *task, void *workspace, const volatile int *cancel,
                          WorkResult *result) {
#ifdef __SSE2__
    /* Numbers below 1e-38 count as zero: idle lanes are full of them, and x86 is slow on them. */
    const unsigned flush_subnormals = 0x8040, mode = _mm_getcsr();
    _mm_setcsr(mode | flush_subnormals);
#endif
    TraceOutcome outcome = trace_task(scene, task, workspace, cancel, result);
#ifdef __SSE2__
    _mm_setcsr(mode);
#endif
    return outcome;
}

const CpuKernel KILN_KERNEL = {sizeof(Workspace), trace};
