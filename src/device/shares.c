#include "device/shares.h"

/* The floor keeps error bars sound where the trial saw no noise. The ceiling bounds a work item's time. */
static const double least_share = 0.25, most_share = 32;

/* A trial has few samples in each block, so each borrows from its neighbours. */
static BlockTrial smoothed(const Trial *trial, int x, int y) {
    BlockTrial sum = {0};
    double weights = 0;
    for (int j = y - 2; j <= y + 2; j++) {
        for (int i = x - 2; i <= x + 2; i++) {
            if (i < 0 || j < 0 || i >= trial->across || j >= trial->down) continue;
            const BlockTrial *block = &trial->blocks[j * trial->across + i];
            double weight = 1.0 / (1 << ((i - x) * (i - x) + (j - y) * (j - y)));
            sum.mean += weight * block->mean, sum.variance += weight * block->variance;
            sum.steps += weight * block->steps, weights += weight;
        }
    }
    return (BlockTrial){
        .mean = sum.mean / weights, .variance = sum.variance / weights, .steps = sum.steps / weights};
}

static double relative_variance(const BlockTrial *block, double image_mean) {
    return block->variance / (pow(block->mean, 2) + pow(image_mean / 10, 2));
}

/* Long paths find light that a trial is too small to see, such as what seeps through a thick cloud. So that
 * error bars hold there, blocks with long paths wish for at least half of what such blocks typically do. */
static void provide_for_rare_light(const BlockTrial *blocks, size_t count, double *wish) {
    const double short_path = 8; /* steps */

    double typical = 0, steps = 0;
    for (size_t i = 0; i < count; i++) typical += wish[i] * blocks[i].steps, steps += blocks[i].steps;
    for (size_t i = 0; i < count; i++)
        if (blocks[i].steps > short_path)
            wish[i] = hypot(wish[i], 0.5 * typical / steps * fmin(1, pow(blocks[i].steps / LONG_PATH, 2)));
}

/* The aim is the sum of the absolute and the relative variance, each as a share of its own best total. */
static double *wishes(const Trial *trial, size_t count, Arena *arena) {
    BlockTrial *blocks = arena_take(arena, count, sizeof *blocks);
    double image_mean = 0, absolute_total = 0, relative_total = 0;
    for (size_t i = 0; i < count; i++) {
        blocks[i] = smoothed(trial, (int)(i % (size_t)trial->across), (int)(i / (size_t)trial->across));
        image_mean += blocks[i].mean / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        absolute_total += sqrt(blocks[i].variance * blocks[i].steps);
        relative_total += sqrt(relative_variance(&blocks[i], image_mean) * blocks[i].steps);
    }
    double *wish = arena_take(arena, count, sizeof *wish);
    for (size_t i = 0; i < count; i++) {
        double harm = blocks[i].variance / pow(absolute_total, 2) +
                      relative_variance(&blocks[i], image_mean) / pow(relative_total, 2);
        double tie_break =
            1 + 1e-3 * fmod((double)i * M_SQRT2, 1); /* or equal blocks could only all double at once */
        wish[i] = tie_break * (absolute_total > 0 ? sqrt(harm / blocks[i].steps) : 1);
    }
    if (absolute_total > 0) provide_for_rare_light(blocks, count, wish);
    return wish;
}

/* The nearest power of two, so that each pixel's Sobol points stay stratified. Returns the mean share. */
static double round_shares(const double *wish, size_t count, double factor, double least, float *shares) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        int exponent;
        frexp(M_SQRT2 * fmin(fmax(factor * wish[i], least), most_share), &exponent);
        shares[i] = ldexpf(1, exponent - 1);
        sum += shares[i];
    }
    return sum / (double)count;
}

float *share_samples(const Trial *trial, int64_t spp, Arena *arena) {
    size_t count = (size_t)trial->across * (size_t)trial->down;
    const double *wish = wishes(trial, count, arena);
    float *shares = arena_take(arena, count, sizeof *shares);
    double least = fmax(least_share, 1 / (double)spp), sum = 0;
    for (size_t i = 0; i < count; i++) sum += wish[i];
    double low = (double)count / sum / 64, high = low * 64 * 64;
    for (int halving = 0; halving < 22; halving++) {
        double middle = sqrt(low * high);
        *(round_shares(wish, count, middle, least, shares) <= 1 ? &low : &high) = middle;
    }
    /* Samples that the ceiling leaves over go to the blocks with the fewest. */
    while (round_shares(wish, count, low, 2 * least, shares) <= 1) least *= 2;
    round_shares(wish, count, low, least, shares);
    return shares;
}
