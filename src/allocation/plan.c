#include "allocation/plan.h"

#include "allocation/samples.h"
#include "transport/tag.h"

#include <math.h>

typedef struct {
    const Pilot *pilot;
    size_t count;
    int64_t spp;
    PilotBlock *smoothed;
    BlockPlan *blocks;
    double *octaves; /* log2 of the copies that each block asks for */
} Planner;

/* The forced path should cover all of the chance of a collision, which the pilot run may have put too low.
 * Where paths go on from surface to surface, a medium adds too little of the noise to be worth a path. */
static int32_t forcing_for(const Pilot *pilot, const PilotBlock *block) {
    const double margin = 1.5, most_forcing = 4;
    if (block->collided == 0) return 0;
    double chance = margin * (block->collided + block->rebounded + 0.25 / pilot->samples);
    return (int32_t)fmin(most_forcing, fmax(0, -log2(chance)));
}

/* For each sample of a block, the paths that go on from a collision at which the plan can split them. */
static double entering_paths(const Planner *planner, size_t i) {
    return ldexp(planner->smoothed[i].entered, planner->blocks[i].forcing + planner->blocks[i].splits);
}

static int32_t granted_splits(const Planner *planner, size_t i, double cut, int32_t most) {
    return (int32_t)fmin(fmax(planner->octaves[i] - cut, 0),
                         fmin(most, MOST_OWED - planner->blocks[i].splits));
}

/* Gives each block up to `most` of the splits that it asks for. All requests are cut alike, until the
 * entering paths of the whole image grow by no more than the factor `budget`. */
static void grant_splits(const Planner *planner, int32_t most, double budget) {
    double cut = 0;
    for (int quarters = 1;; cut = quarters++ / 4.0) {
        double before = 0, after = 0;
        for (size_t i = 0; i < planner->count; i++) {
            double paths = planner->blocks[i].rate * entering_paths(planner, i);
            before += paths, after += ldexp(paths, granted_splits(planner, i, cut, most));
        }
        if (after <= budget * before) break;
    }
    for (size_t i = 0; i < planner->count; i++)
        planner->blocks[i].splits += granted_splits(planner, i, cut, most);
}

/* Where few paths enter a volume, those few hold nearly all the noise. They are split until about as many
 * paths go on as there were samples. Paths in thick volumes are costly, so there few are added. */
static void split_rare_paths(const Planner *planner, bool thick) {
    const int32_t most = 4;
    for (size_t i = 0; i < planner->count; i++) {
        double unseen = 0.01 / planner->pilot->samples;
        planner->octaves[i] = -log2(entering_paths(planner, i) + planner->smoothed[i].rebounded + unseen);
    }
    grant_splits(planner, most, thick ? 1.25 : 1 << most);
}

/* Light that has diffused through a thick volume comes by rare paths, and error bars hold only once a pixel
 * has met some dozens of them. So a pass, at the default sampling or above, should have a relative variance
 * of at most 1/6. This gives a block's as a multiple of that. */
static double excess_variance(const Planner *planner, size_t i) {
    const double most_variance = 1.0 / 6, default_spp = 32;
    const PilotBlock *block = &planner->smoothed[i];
    const BlockPlan *plan = &planner->blocks[i];
    if (block->variance == 0 || block->entered <= block->rebounded) return 0;
    double paths = ldexp(plan->rate, plan->splits) * fmax((double)planner->spp, default_spp);
    return block->variance / (block->mean * block->mean * paths) / most_variance;
}

static void split_dark_paths(const Planner *planner) {
    const double budget = 6;
    for (size_t i = 0; i < planner->count; i++) {
        double excess = excess_variance(planner, i);
        planner->octaves[i] = excess > 1 ? 1 + log2(excess) : 0;
    }
    grant_splits(planner, MOST_OWED, budget);
}

/* Beside a thick volume, a few paths get into it by way of haze or of its dark outline. No splitting makes up
 * for too few of those, and their samples are cheap, so such blocks keep at least the mean rate. The blocks
 * that pay for that split their paths instead. */
static void spare_rare_paths(const Planner *planner, Arena *arena) {
    bool *spared = arena_take(arena, planner->count, sizeof *spared);
    for (size_t i = 0; i < planner->count; i++) {
        const PilotBlock *block = &planner->smoothed[i];
        spared[i] =
            block->entered < 0.5 && (block->collided > block->entered || excess_variance(planner, i) > 1);
    }
    const float *rates = allocate_samples(planner->pilot, planner->spp, spared, arena);
    for (size_t i = 0; i < planner->count; i++) {
        BlockPlan *plan = &planner->blocks[i];
        plan->splits = (int32_t)fmin(fmax(log2f(plan->rate / rates[i]), 0), MOST_OWED - 1);
        plan->rate = rates[i];
    }
}

/* Other blocks can take most of the samples from those with long paths. Under a sky, the sunlight that those
 * find adds little variance, but the error bars need it. One more split makes up for that, at a cost in time.
 * Every block gets it, so the balance of work stays as it was. */
static void split_long_paths(const Planner *planner) {
    double all = 0, starved = 0;
    for (size_t i = 0; i < planner->count; i++) {
        double steps = planner->pilot->blocks[i].steps;
        all += steps;
        if (steps > LONG_PATH && planner->blocks[i].rate < 1) starved += steps;
    }
    for (size_t i = 0; i < planner->count; i++)
        if (starved > all / 4 && planner->blocks[i].splits < MOST_OWED) planner->blocks[i].splits++;
}

BlockPlan *plan_blocks(const Pilot *pilot, int64_t spp, Techniques techniques, Arena *arena) {
    size_t count = (size_t)pilot->across * (size_t)pilot->down;
    const float *rates =
        techniques & TECHNIQUE_SAMPLE_ALLOCATION ? allocate_samples(pilot, spp, NULL, arena) : NULL;
    Planner planner = {pilot,
                       count,
                       spp,
                       arena_take(arena, count, sizeof(PilotBlock)),
                       arena_take(arena, count, sizeof(BlockPlan)),
                       arena_take(arena, count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        planner.smoothed[i] = smoothed_block(pilot, i);
        planner.blocks[i].rate = rates ? rates[i] : 1;
        if (techniques & TECHNIQUE_FORCED_COLLISIONS)
            planner.blocks[i].forcing = forcing_for(pilot, &planner.smoothed[i]);
    }
    if (techniques & TECHNIQUE_FIRST_COLLISION_SPLITTING) {
        bool thick = techniques & TECHNIQUE_SPLITTING;
        if (thick && rates) spare_rare_paths(&planner, arena);
        split_rare_paths(&planner, thick);
        split_long_paths(&planner);
        if (thick) split_dark_paths(&planner);
    }
    return planner.blocks;
}
