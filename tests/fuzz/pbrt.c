/* The input is a pbrt-v4 scene. */
#include "fuzz.h"
#include "input/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (may_leave_folder(data, size)) return 0;
    Description job;
    KilnError error = {0};
    bool ok = job_load(scratch_file("scene.pbrt", data, size), NULL, 0, &job, &error);
    require(ok || error.message[0], "a refusal has a message", &error);
    job_free(&job);
    return 0;
}
