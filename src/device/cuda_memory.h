/* Memory on the GPU, and the scene's tables in it. */
#ifndef KILN_DEVICE_CUDA_MEMORY_H
#define KILN_DEVICE_CUDA_MEMORY_H

#include "scene/build.h"

#include <cuda_runtime_api.h>

/* Turns CUDA's status into kiln's. `doing` completes "cannot ...". */
bool cuda_ok(cudaError_t status, const char *doing, KilnError *error);

/* Frees what `*pointer` held, which may be NULL, and stores the new memory's address there. */
bool cuda_reserve(void *pointer, size_t bytes, KilnError *error);

/* Copies all tables into one allocation, `*memory`, and gives the scene that points into it. */
bool cuda_copy_scene(const BuiltScene *built, char **memory, Scene *scene, KilnError *error);

#endif
