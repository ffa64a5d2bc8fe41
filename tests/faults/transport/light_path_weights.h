#ifndef KILN_FAULTS_LIGHT_PATH_WEIGHTS_H
#define KILN_FAULTS_LIGHT_PATH_WEIGHTS_H

#include "fault.h"

#define chain_area sound_chain_area
#include_next "transport/light_path_weights.h"
#undef chain_area

KILN_FN Floats chain_area(const ChainJacobian *jacobian, Floats distance) {
    return sound_chain_area(jacobian, distance) * (planted_fault == FAULT_WIDE_FOOTPRINT ? 1.05f : 1.0f);
}

#endif
