/* Transport, compiled for the GPU. */
#ifndef KILN_DEVICE_CUDA_KERNEL_H
#define KILN_DEVICE_CUDA_KERNEL_H

#include "transport/scene.h"
#include "transport/wavefront/task.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every pointer is to memory that the GPU can reach. */
typedef struct {
    Scene scene; /* by value: a kernel's arguments are the fastest memory */
    const Task *tasks;
    const int32_t *order; /* in which to take the tasks */
    int32_t *taken;       /* how many have been; starts at 0 */
    int32_t count;
    int32_t warps; /* that fit on the GPU at once */
    void *workspaces;
    const volatile int *cancel;
    WorkResult *results;
    TraceOutcome *outcomes;
} Launch;

/* How many warps fit on one multiprocessor, and the workspace that each needs. */
cudaError_t kernel_needs(int *warps, size_t *workspace_bytes);
cudaError_t kernel_launch(Launch launch, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
