#include "device/backend.h"

Backend *cuda_open(const BuiltScene *built, DeviceOptions options, KilnError *error) {
    (void)built, (void)options;
    fail(error, KILN_BAD_INPUT,
         "--device cuda needs CUDA, which kiln was built without; put nvcc on the path and "
         "build kiln again");
    return NULL;
}
