/* Efficiency-aware MIS (Grittmann and others, 2022): takes the rate of light paths with the least product of
 * time and relative second moment. Light paths can tell how large the camera's fireflies are, even of a kind
 * that no camera path of the pilot run has met. */
#include "allocation/light_paths.h"

#include <math.h>

/* Stands for the noise that light paths cannot lessen, and keeps them from scenes that are quiet already. */
static const double OTHER_VARIANCE = 1;
static const double LEAST_GAIN = 1.5;   /* the estimate leaves out stratification and sample allocation */
static const double EMPTY_STEPS = 2;    /* of a path that meets nothing */
static const double LEAST_FILLED = 0.1; /* of a block; the camera's paths may all have missed a tiny lamp */
static const double MOST_ASTRAY = 1e-4;

typedef struct {
    double means[LIGHT_PILOT_BLOCKS], steps;
    double filled[LIGHT_PILOT_BLOCKS]; /* the share whose paths meet anything */
} CameraBlocks;

static const PilotBlock *block_at(const Pilot *pilot, int x, int y, int across, int down) {
    return &pilot->blocks[y * pilot->down / down * pilot->across + x * pilot->across / across];
}

/* Either grid may be the finer one. */
static CameraBlocks coarsened(const Pilot *pilot) {
    CameraBlocks coarse = {0};
    int wide = (pilot->across - 1) / LIGHT_PILOT_SIDE + 1, high = (pilot->down - 1) / LIGHT_PILOT_SIDE + 1;
    for (int y = 0; y < high * LIGHT_PILOT_SIDE; y++) {
        for (int x = 0; x < wide * LIGHT_PILOT_SIDE; x++) {
            const PilotBlock *block = block_at(pilot, x, y, wide * LIGHT_PILOT_SIDE, high * LIGHT_PILOT_SIDE);
            int index = y / high * LIGHT_PILOT_SIDE + x / wide;
            coarse.means[index] += block->mean / (wide * high);
            coarse.filled[index] +=
                fmin(fmax(block->steps - EMPTY_STEPS, 0) / EMPTY_STEPS, 1) / (wide * high);
            coarse.steps += block->steps / (wide * high * LIGHT_PILOT_BLOCKS);
        }
    }
    return coarse;
}

/* A block's part of the relative second moment. Its light is all in the share that is filled. Without light
 * paths the square of its mean is taken off, since light that every camera sample finds makes no noise. */
static double relative_moment(const double *block, int rate_index, double filled, double brightness) {
    filled = fmax(filled, LEAST_FILLED);
    double steady = rate_index ? 0 : pow(block[LIGHT_PILOT_MEAN], 2) * LIGHT_PILOT_BLOCKS / filled;
    return fmax(block[LIGHT_PILOT_SQUARES + rate_index] - steady, 0) * pow(filled / brightness, 2);
}

LightRate choose_light_rate(const Pilot *camera, const LightPilot *light, double wanted) {
    CameraBlocks coarse = coarsened(camera);
    double mean = 0, found = 0, astray = 0, filled = 0, dimness = 0;
    for (int i = 0; i < LIGHT_PILOT_BLOCKS; i++) {
        const double *block = light->blocks[i];
        coarse.means[i] = fmax(coarse.means[i], block[LIGHT_PILOT_MEAN] * LIGHT_PILOT_BLOCKS);
        mean += coarse.means[i] / LIGHT_PILOT_BLOCKS;
        found += block[LIGHT_PILOT_MEAN], astray += block[LIGHT_PILOT_ASTRAY];
        filled += coarse.filled[i] / LIGHT_PILOT_BLOCKS;
    }
    LightRate best = {0, mean};
    if (!(found > 0) || astray > MOST_ASTRAY * found) return best;
    if (wanted > 0) return (LightRate){wanted, mean};
    /* The floor under a block's brightness goes by a geometric mean, which a lamp in view does not lift. */
    for (int i = 0; i < LIGHT_PILOT_BLOCKS; i++)
        dimness += log(coarse.means[i] + mean / 100) / LIGHT_PILOT_BLOCKS;
    double floor = exp(dimness) / 4, least_cost = INFINITY;
    for (int index = 0; index < LIGHT_PILOT_RATES; index++) {
        double rate = light_pilot_rate(index),
               moment = OTHER_VARIANCE * fmax(filled, 1.0 / LIGHT_PILOT_BLOCKS);
        for (int i = 0; i < LIGHT_PILOT_BLOCKS; i++)
            moment +=
                relative_moment(light->blocks[i], index, coarse.filled[i], hypot(coarse.means[i], floor));
        double cost =
            moment * (coarse.steps + rate * light->blocks[0][LIGHT_PILOT_STEPS]) * (index ? LEAST_GAIN : 1);
        if (cost < least_cost) least_cost = cost, best.rate = rate;
    }
    return best;
}
