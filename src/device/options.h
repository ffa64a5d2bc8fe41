/* Which device traces, and with which instruction set. */
#ifndef KILN_DEVICE_OPTIONS_H
#define KILN_DEVICE_OPTIONS_H

#include "base/error.h"
#include "device/peers.h"

#include <stdatomic.h>

/* In order of width, so that ranks can agree on the least of their best. */
typedef enum { ISA_SCALAR, ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

const char *isa_name(Isa isa);
bool isa_supported(Isa isa);
/* The widest that this processor has, or the one that KILN_ISA names. */
bool isa_choose(Isa *isa, KilnError *error);

typedef struct {
    bool cuda;
    Isa isa;
    int local_rank; /* among the ranks on this node; chooses the GPU */
    int threads;    /* the most that will call device_trace at once */
    /* Once this is not zero, tracing gives up within milliseconds. A signal handler may set it. */
    const atomic_int *cancel;
    Peers *peers; /* NULL for a rank that is alone; used only during device_open */
} DeviceOptions;

#endif
