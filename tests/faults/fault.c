#include "fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Fault planted_fault;

static const char *const names[FAULT_COUNT] = {
    [NO_FAULT] = "none",
    [FAULT_COSINE_TWICE] = "cosine-twice",
    [FAULT_NO_PI] = "no-pi",
    [FAULT_NO_HEMISPHERE] = "no-hemisphere",
    [FAULT_NO_DENSITY] = "no-density",
    [FAULT_IOR_ONE_WAY] = "ior-one-way",
    [FAULT_HEXAGON] = "hexagon",
    [FAULT_FLIPPED_G] = "flipped-g",
    [FAULT_DIFFUSE_GAIN] = "diffuse-gain",
    [FAULT_VOLUME_LOSS] = "volume-loss",
    [FAULT_DEPTH_LIMIT] = "depth-limit",
    [FAULT_LOW_MAJORANT] = "low-majorant",
    [FAULT_SHARED_STREAM] = "shared-stream",
    [FAULT_NOT_FINITE] = "not-finite",
    [FAULT_NAN_SAMPLE] = "nan-sample",
    [FAULT_NAN_DIRECTION] = "nan-direction",
    [FAULT_NAN_PDF] = "nan-pdf",
    [FAULT_NAN_VALUE] = "nan-value",
    [FAULT_NAN_DENSITY] = "nan-density",
    [FAULT_NAN_LIGHT] = "nan-light",
    [FAULT_NAN_LIGHT_PDF] = "nan-light-pdf",
    [FAULT_NAN_PHASE] = "nan-phase",
    [FAULT_FULL_QUEUE] = "full-queue",
    [FAULT_WIDE_FOOTPRINT] = "wide-footprint",
    [FAULT_MORE_CURVED] = "more-curved",
    [FAULT_SHORT_CHAINS] = "short-chains",
};

__attribute__((constructor)) static void plant(void) {
    const char *wanted = getenv("KILN_FAULT");
    while (wanted && strcmp(wanted, names[planted_fault]) != 0) {
        if (++planted_fault < FAULT_COUNT) continue;
        fprintf(stderr, "KILN_FAULT: there is no fault '%s'\n", wanted);
        exit(2);
    }
}
