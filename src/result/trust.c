#include "result/trust.h"

#include "result/internal.h"
#include "result/outliers.h"
#include "result/statistics.h"
#include "result/student.h"

#include <math.h>
#include <stdio.h>

static const double NOMINAL_COVERAGE = 0.95, NORMAL_QUANTILE = 1.96;
static const double MOST_SHORTFALL = 0.07; /* of the coverage, for trust */
static const double ADVISED_SHORTFALL = 0.03;
/* Edgeworth's expansion takes 0.25 G^2 from the coverage of a mean of skewness G. Passes tend to show less
 * skewness than their distribution has. */
static const double SKEW_SHORTFALL = 0.33;
static const double ROUNDING = 1e-5;    /* a miss of this share of a value does not count, */
static const double TARGET_SHARE = 0.1; /* nor does one of this share of the job's least target error */
static const double HITS_FOR_TRUST = 8; /* that a value needs of each kind of rare path */
/* A black pixel counts as lit only if its neighbours suggest this share of the image's mean. */
static const double UNLIT = 1e-3;
enum { DOUBLINGS = 48 };

typedef struct {
    const SensorResult *sensor;
    const Outliers *outliers;
    double per_t, tolerance;
    double unlit;
    MissingLight unfound[AUDIT_SIDE][AUDIT_SIDE];
} Evidence;

/* Of one interval: the chances that it misses, beyond the nominal 5%. */
typedef struct {
    double by_skew, by_bias;
    MissingLight missing;
    bool by_audit;
} Shortfall;

/* The shortfalls of several intervals. */
typedef struct {
    double count, by_skew, by_bias, by_audit, light, missing;
    double lifted_at[DOUBLINGS]; /* by_bias, by how often the samples must double to lift it */
} Sums;

static double least_target(const SensorJob *job) {
    double least = job->target_error > 0 ? job->target_error : INFINITY;
    for (size_t i = 0; i < job->probe_count; i++)
        if (job->probes[i].target_error > 0) least = fmin(least, job->probes[i].target_error);
    return isinf(least) ? 0 : least;
}

/* The audit knows how often the whole image meets a class, and each block has its share of those hits. */
static void add_unfound_class(Evidence *evidence, int kind) {
    const Audit *audit = &evidence->sensor->audit;
    const SensorResult *sensor = evidence->sensor;
    double total = 0, passes = (double)(kind == AUDIT_SAMPLED_CLASS ? sensor->early_passes : sensor->passes);
    if (passes == 0 || passes >= audit->passes[kind]) return;
    double share = passes / (double)sensor->passes; /* of the passes, those that lack the light */
    const float *light = &audit->light[kind][0][0];
    MissingLight *unfound = &evidence->unfound[0][0];
    for (int i = 0; i < AUDIT_SIDE * AUDIT_SIDE; i++) total += light[i];
    double hit_size = total / (AUDIT_SIDE * AUDIT_SIDE) * (double)pixel_count(evidence->sensor) /
                      (AUDIT_HITS * passes / audit->passes[kind]);
    for (int i = 0; i < AUDIT_SIDE * AUDIT_SIDE; i++) {
        unfound[i].light += share * light[i];
        unfound[i].variance += share * share * light[i] * hit_size;
    }
}

static MissingLight unfound_at(const Evidence *evidence, int x, int y) {
    const SensorJob *job = &evidence->sensor->job;
    return evidence
        ->unfound[(2 * y + 1) * (AUDIT_SIDE / 2) / job->height][(2 * x + 1) * (AUDIT_SIDE / 2) / job->width];
}

/* The chance that normal noise plus a bias falls outside an interval. All are in standard errors. */
static double miss_chance(double half_width, double bias) {
    return (erfc((half_width - bias) * M_SQRT1_2) + erfc((half_width + bias) * M_SQRT1_2)) / 2;
}

static Shortfall shortfall_of(const Evidence *evidence, double mean, Deviations moments, MissingLight pooled,
                              MissingLight unfound) {
    double passes = (double)evidence->sensor->passes, slack = evidence->tolerance * mean;
    double error = standard_error_of(moments.m2, evidence->sensor->passes);
    if (mean == 0 && fabs(pooled.light) < evidence->unlit) pooled = (MissingLight){0};
    bool by_audit = unfound.light > fabs(pooled.light);
    Shortfall shortfall = {.missing = by_audit ? unfound : pooled, .by_audit = by_audit};
    double bias = fabs(shortfall.missing.light);
    if (error > slack) {
        double skew = moments.m3 / moments.m2, of_normal_noise = 6 / (passes * passes);
        shortfall.by_skew = SKEW_SHORTFALL * (skew * skew / moments.m2 - of_normal_noise);
    }
    if (error == 0) {
        shortfall.by_bias = bias > slack ? NOMINAL_COVERAGE : 0;
    } else if (bias > 0.01 * error) {
        double half_width = NORMAL_QUANTILE * (1 + slack / error * evidence->per_t);
        shortfall.by_bias = miss_chance(half_width, bias / error) - miss_chance(half_width, 0);
    }
    return shortfall;
}

static void add_shortfall(Sums *sums, double mean, Shortfall shortfall) {
    MissingLight missing = shortfall.missing;
    sums->count += mean > 0 || missing.light != 0;
    sums->light += mean;
    sums->by_skew += shortfall.by_skew;
    if (shortfall.by_bias <= 0) return;
    sums->by_bias += shortfall.by_bias;
    sums->by_audit += shortfall.by_audit ? shortfall.by_bias : 0;
    sums->missing += shortfall.by_bias * fabs(missing.light);
    double doublings = round(log2(HITS_FOR_TRUST * missing.variance / (missing.light * missing.light)));
    sums->lifted_at[(int)fmin(fmax(doublings, 1), DOUBLINGS - 1)] += shortfall.by_bias;
}

/* The squared skewness of a mean falls as one over its samples. */
static int doublings_for_trust(const Sums *sums) {
    double by_bias = sums->by_bias;
    int doublings = 0;
    while (doublings < DOUBLINGS - 1 &&
           by_bias + ldexp(sums->by_skew, -doublings) > ADVISED_SHORTFALL * sums->count)
        by_bias -= sums->lifted_at[++doublings];
    return doublings;
}

static Verdict verdict_of(const Sums *sums, int64_t passes) {
    if (sums->count == 0) return (Verdict){DOUBT_BLACK, NAN, 0, NAN};
    double shortfall = fmax((sums->by_skew + sums->by_bias) / sums->count, 0);
    Doubt doubt =
        sums->by_audit > (sums->by_skew + sums->by_bias) / 2 ? DOUBT_UNFOUND_LIGHT : DOUBT_RARE_PATHS;
    return (Verdict){.doubt = shortfall > MOST_SHORTFALL ? doubt : NO_DOUBT,
                     .coverage = fmax(NOMINAL_COVERAGE - shortfall, 0),
                     .missing = sums->missing / (sums->light + sums->missing),
                     .passes = ldexp((double)passes, doublings_for_trust(sums))};
}

static Deviations moments_at(const SensorResult *sensor, size_t pixel) {
    return (Deviations){.m2 = image_of(sensor)->grey[0][pixel], .m3 = image_of(sensor)->grey[1][pixel]};
}

static void judge_pixels(const Evidence *evidence, Trust *trust) {
    const SensorResult *sensor = evidence->sensor;
    Sums sums = {0};
    size_t pixel = 0;
    for (int y = 0; y < sensor->job.height; y++) {
        for (int x = 0; x < sensor->job.width; x++, pixel++) {
            double mean = grey_of(image_of(sensor)->mean + SPECTRUM_SAMPLES * pixel);
            Deviations moments = moments_at(sensor, pixel);
            MissingLight pooled =
                missing_light(evidence->outliers, x, y, standard_error_of(moments.m2, sensor->passes));
            Shortfall shortfall = shortfall_of(evidence, mean, moments, pooled, unfound_at(evidence, x, y));
            add_shortfall(&sums, mean, shortfall);
            double lost = fmin(fmax(shortfall.by_skew + shortfall.by_bias, 0), NOMINAL_COVERAGE);
            trust->coverage[pixel] = (float)(NOMINAL_COVERAGE - lost);
            trust->untrusted_pixels += trust->coverage[pixel] < LEAST_PIXEL_COVERAGE;
        }
    }
    trust->pixels = verdict_of(&sums, sensor->passes);
}

static void add_missing(MissingLight *sum, MissingLight more) {
    sum->light += more.light;
    sum->variance += more.variance;
}

/* Of the sum over `pixels` pixels, from their mean in each pass: one bin of a tally that has a history. */
static Deviations moments_of_passes(const SensorResult *sensor, TallyKind kind, size_t bin, double pixels) {
    const Tally *tally = &sensor->tallies[kind];
    double mean = grey_of(tally->moments.mean + bin * SPECTRUM_SAMPLES);
    Deviations moments = {0};
    for (int64_t pass = 0; pass < sensor->passes; pass++) {
        double deviation = (grey_of(history_at(tally, pass) + bin * SPECTRUM_SAMPLES) - mean) * pixels;
        moments.m2 += deviation * deviation;
        moments.m3 += deviation * deviation * deviation;
    }
    return moments;
}

/* The sum of independent pixels has the sums of their variances and third moments. Those are far better known
 * than the moments of the rectangle's own passes, which are all that holds if light paths correlate the
 * pixels. */
static Verdict judge_rectangle(const Evidence *evidence, const int *rect, TallyKind kind, size_t bin) {
    const SensorResult *sensor = evidence->sensor;
    double mean = 0;
    Deviations moments = {0};
    for (int y = rect[1]; y < rect[3]; y++) {
        for (int x = rect[0]; x < rect[2]; x++) {
            size_t pixel = (size_t)y * (size_t)sensor->job.width + (size_t)x;
            mean += grey_of(image_of(sensor)->mean + SPECTRUM_SAMPLES * pixel);
            moments.m2 += moments_at(sensor, pixel).m2;
            moments.m3 += moments_at(sensor, pixel).m3;
        }
    }
    if (sensor->correlated)
        moments = moments_of_passes(sensor, kind, bin, (double)(rect[2] - rect[0]) * (rect[3] - rect[1]));
    double error = standard_error_of(moments.m2, sensor->passes);
    MissingLight pooled = {0}, unfound = {0};
    for (int y = rect[1]; y < rect[3]; y++) {
        for (int x = rect[0]; x < rect[2]; x++) {
            add_missing(&pooled, missing_light(evidence->outliers, x, y, error));
            add_missing(&unfound, unfound_at(evidence, x, y));
        }
    }
    Sums sums = {0};
    add_shortfall(&sums, mean, shortfall_of(evidence, mean, moments, pooled, unfound));
    return verdict_of(&sums, sensor->passes);
}

static void judge(const SensorResult *sensor, const Outliers *outliers, Trust *trust) {
    const SensorJob *job = &sensor->job;
    Evidence evidence = {.sensor = sensor,
                         .outliers = outliers,
                         .per_t = 1 / student_quantile(1 - NOMINAL_COVERAGE, (double)(sensor->passes - 1)),
                         .unlit = UNLIT * grey_of(mean_of(sensor)->mean),
                         .tolerance = fmax(ROUNDING, TARGET_SHARE * least_target(job))};
    for (int kind = 0; kind < AUDIT_CLASSES; kind++) add_unfound_class(&evidence, kind);
    judge_pixels(&evidence, trust);
    trust->image_mean = judge_rectangle(&evidence, (int[]){0, 0, job->width, job->height}, TALLY_MEAN, 0);
    for (size_t i = 0; i < job->probe_count; i++) {
        const int *rect = job->probes[i].rect;
        bool whole = rect[2] - rect[0] == job->width && rect[3] - rect[1] == job->height;
        trust->probes[i] = whole ? trust->image_mean : judge_rectangle(&evidence, rect, TALLY_PROBES, i);
    }
}

Trust sensor_trust(const SensorResult *sensor, Arena *arena) {
    Verdict unknown = {DOUBT_FEW_PASSES, NAN, 0, LEAST_PASSES_FOR_TRUST};
    Trust trust = {unknown, unknown, arena_take(arena, sensor->job.probe_count, sizeof(Verdict)), NULL, 0};
    for (size_t i = 0; i < sensor->job.probe_count; i++) trust.probes[i] = unknown;
    if (sensor->passes < LEAST_PASSES_FOR_TRUST) return trust;
    trust.coverage = arena_take(arena, pixel_count(sensor), sizeof *trust.coverage);
    Arena scratch = {0};
    judge(sensor, pool_outliers(sensor, &scratch), &trust);
    arena_free(&scratch);
    return trust;
}

Verdict target_verdict(const Result *result, Target *target) {
    Verdict worst = {NO_DOUBT, NAN, 0, NAN};
    FOR_EACH_SENSOR (sensor, result) {
        const SensorJob *job = &sensor->job;
        if (!sensor_has_target(job)) continue;
        Arena arena = {0};
        Trust trust = sensor_trust(sensor, &arena);
        if (trust.pixels.doubt > worst.doubt) worst = trust.pixels, *target = image_target(sensor);
        for (size_t i = 0; i < job->probe_count; i++)
            if (job->probes[i].target_error > 0 && trust.probes[i].doubt > worst.doubt)
                worst = trust.probes[i], *target = probe_target(&job->probes[i]);
        arena_free(&arena);
    }
    return worst;
}

Advice verdict_advice(Verdict verdict) {
    Advice advice = {""};
    if (verdict.doubt == DOUBT_FEW_PASSES || verdict.doubt == DOUBT_BLACK) {
        (void)snprintf(advice.text, sizeof advice.text,
                       verdict.doubt == DOUBT_BLACK
                           ? "no sample has found any light"
                           : "there are too few passes to judge; raise sampling.passes to %d",
                       LEAST_PASSES_FOR_TRUST);
    } else if (verdict.doubt != NO_DOUBT) {
        bool unfound = verdict.doubt == DOUBT_UNFOUND_LIGHT;
        (void)snprintf(
            advice.text, sizeof advice.text,
            "%s, and about %.3g%% of the light is outside the error bars; raise sampling.passes to about "
            "%.0f%s",
            unfound ? "a small light reaches the picture by way of a mirror or glass, or straight through "
                      "a thick medium, where paths hardly ever find it"
                    : "rare paths carry light that most samples have not met yet",
            100 * verdict.missing, verdict.passes,
            unfound ? ", or give the light a larger angle or radius" : "");
    }
    return advice;
}
