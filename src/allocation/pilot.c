#include "allocation/pilot.h"

static void add_block(PilotBlock *sum, const PilotBlock *block, double weight) {
    sum->mean += weight * block->mean, sum->variance += weight * block->variance;
    sum->steps += weight * block->steps, sum->collided += weight * block->collided;
    sum->rebounded += weight * block->rebounded, sum->entered += weight * block->entered;
}

PilotBlock smoothed_block(const Pilot *pilot, size_t index) {
    int x = (int)(index % (size_t)pilot->across), y = (int)(index / (size_t)pilot->across);
    PilotBlock sum = {0}, mean = {0};
    double weights = 0;
    for (int j = y - 2; j <= y + 2; j++) {
        for (int i = x - 2; i <= x + 2; i++) {
            if (i < 0 || j < 0 || i >= pilot->across || j >= pilot->down) continue;
            double weight = 1.0 / (1 << ((i - x) * (i - x) + (j - y) * (j - y)));
            add_block(&sum, &pilot->blocks[j * pilot->across + i], weight);
            weights += weight;
        }
    }
    add_block(&mean, &sum, 1 / weights);
    return mean;
}
