#include "allocation/samples.h"

#include <math.h>

/* The floor keeps error bars sound where the pilot run saw no noise. The ceiling bounds a work item's time.
 */
static const double least_rate = 0.25, most_rate = 32;

static double relative_variance(const PilotBlock *block, double image_mean) {
    return block->variance / (pow(block->mean, 2) + pow(image_mean / 10, 2));
}

/* Long paths find light that a pilot run is too small to see, such as what seeps through a thick cloud. So
 * that error bars hold there, blocks with long paths ask for at least half of what such blocks typically do.
 */
static void provide_for_rare_light(const PilotBlock *blocks, size_t count, double *ideal) {
    const double short_path = 8; /* steps */

    double typical = 0, steps = 0;
    for (size_t i = 0; i < count; i++) typical += ideal[i] * blocks[i].steps, steps += blocks[i].steps;
    for (size_t i = 0; i < count; i++)
        if (blocks[i].steps > short_path)
            ideal[i] = hypot(ideal[i], 0.5 * typical / steps * fmin(1, pow(blocks[i].steps / LONG_PATH, 2)));
}

/* The aim is the sum of the absolute and the relative variance, each as a share of its own best total. */
static double *ideal_rates(const Pilot *pilot, size_t count, Arena *arena) {
    PilotBlock *blocks = arena_take(arena, count, sizeof *blocks);
    double image_mean = 0, absolute_total = 0, relative_total = 0;
    for (size_t i = 0; i < count; i++) {
        blocks[i] = smoothed_block(pilot, i);
        image_mean += blocks[i].mean / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        absolute_total += sqrt(blocks[i].variance * blocks[i].steps);
        relative_total += sqrt(relative_variance(&blocks[i], image_mean) * blocks[i].steps);
    }
    double *ideal = arena_take(arena, count, sizeof *ideal);
    for (size_t i = 0; i < count; i++) {
        double loss = blocks[i].variance / pow(absolute_total, 2) +
                      relative_variance(&blocks[i], image_mean) / pow(relative_total, 2);
        double tie_break =
            1 + 1e-3 * fmod((double)i * M_SQRT2, 1); /* or equal blocks could only all double at once */
        ideal[i] = tie_break * (absolute_total > 0 ? sqrt(loss / blocks[i].steps) : 1);
    }
    if (absolute_total > 0) provide_for_rare_light(blocks, count, ideal);
    return ideal;
}

/* The nearest power of two, so that each pixel's Sobol points stay stratified. Returns the mean rate. */
static double round_rates(const double *ideal, const bool *spared, size_t count, double factor, double least,
                          float *rates) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        int exponent;
        frexp(M_SQRT2 *
                  fmin(fmax(factor * ideal[i], spared && spared[i] ? fmax(least, 1) : least), most_rate),
              &exponent);
        rates[i] = ldexpf(1, exponent - 1);
        sum += rates[i];
    }
    return sum / (double)count;
}

float *allocate_samples(const Pilot *pilot, int64_t spp, const bool *spared, Arena *arena) {
    size_t count = (size_t)pilot->across * (size_t)pilot->down;
    const double *ideal = ideal_rates(pilot, count, arena);
    float *rates = arena_take(arena, count, sizeof *rates);
    double least = fmax(least_rate, 1 / (double)spp), sum = 0;
    for (size_t i = 0; i < count; i++) sum += ideal[i];
    double low = (double)count / sum / 64, high = low * 64 * 64;
    for (int halving = 0; halving < 22; halving++) {
        double middle = sqrt(low * high);
        *(round_rates(ideal, spared, count, middle, least, rates) <= 1 ? &low : &high) = middle;
    }
    /* Samples that the ceiling leaves over go to the blocks with the fewest. */
    while (round_rates(ideal, spared, count, low, 2 * least, rates) <= 1) least *= 2;
    round_rates(ideal, spared, count, low, least, rates);
    return rates;
}
