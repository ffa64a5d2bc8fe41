#include "device/backend.h"

Backend *cuda_open(const BuiltScene *scene, DeviceOptions options, KilnError *error) {
    (void)scene, (void)options;
    fail(error, KILN_BAD_INPUT,
         "--device cuda needs CUDA, which kiln was built without; put nvcc on the path and "
         "build kiln again");
    return NULL;
}
