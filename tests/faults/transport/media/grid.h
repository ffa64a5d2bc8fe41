#ifndef KILN_FAULTS_GRID_H
#define KILN_FAULTS_GRID_H

#include "fault.h"

#define word_majorant sound_word_majorant
#include_next "transport/media/grid.h"
#undef word_majorant

KILN_FN Floats word_majorant(Ints word) {
    return sound_word_majorant(word) * (planted_fault == FAULT_LOW_MAJORANT ? 0.9f : 1.0f);
}

#endif
