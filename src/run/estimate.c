/* Predicts a job's cost from a trial: a real render of the same view with fewer pixels and samples. Time is
 * taken to grow with the samples, and variance to fall with them. */
#include "result/statistics.h"
#include "run/clock.h"
#include "run/progress.h"
#include "run/render.h"
#include "run/render_context.h"
#include "run/threads.h"

#include <sys/resource.h>

static const double TRIAL_SECONDS = 2;
enum {
    TRIAL_PIXELS = 128 * 72,
    TRIAL_PASS_SAMPLES = 32 * TRIAL_PIXELS,
    TRIAL_PASSES = 1024,
    PASSES_FOR_VARIANCE = 8
};

static double pixels_in(const int rect[4]) { return (double)(rect[2] - rect[0]) * (rect[3] - rect[1]); }

static double all_pixels(const Description *job) {
    double pixels = 0;
    for (size_t i = 0; i < job->sensor_count; i++) pixels += pixels_in(job->sensors[i].image.crop);
    return pixels;
}

/* Makes the crop the whole frame, with its sides scaled. */
static SensorSpec shrink_sensor(SensorSpec sensor, double scale) {
    ImageSpec *image = &sensor.image;
    const int *crop = image->crop;
    double *window = sensor.camera.window, left = window[0], top = window[3];
    double pixel_width = (window[1] - left) / image->width, pixel_height = (top - window[2]) / image->height;
    window[0] = left + crop[0] * pixel_width;
    window[1] = left + crop[2] * pixel_width;
    window[2] = top - crop[3] * pixel_height;
    window[3] = top - crop[1] * pixel_height;

    image->width = (int)fmax(round((crop[2] - crop[0]) * scale), 1);
    image->height = (int)fmax(round((crop[3] - crop[1]) * scale), 1);
    image->crop[0] = image->crop[1] = 0;
    image->crop[2] = image->width;
    image->crop[3] = image->height;
    image->keep_passes = false;
    sensor.target_error = 0;
    return sensor;
}

static ProbeSpec shrink_probe(ProbeSpec probe, const ImageSpec *from, const ImageSpec *to) {
    for (int axis = 0; axis < 2; axis++) {
        int64_t old_size = from->crop[axis + 2] - from->crop[axis], size = to->crop[axis + 2];
        probe.rect[axis] = (int)(probe.rect[axis] * size / old_size);
        probe.rect[axis + 2] = (int)((probe.rect[axis + 2] * size + old_size - 1) / old_size);
    }
    probe.target_error = 0;
    return probe;
}

static Description trial_of(const Description *job, Arena *arena) {
    Description trial = *job;
    double scale = fmin(sqrt(TRIAL_PIXELS / all_pixels(job)), 1);
    trial.sensors = arena_take(arena, job->sensor_count, sizeof *trial.sensors);
    for (size_t i = 0; i < job->sensor_count; i++) trial.sensors[i] = shrink_sensor(job->sensors[i], scale);
    trial.probes = arena_take(arena, job->probe_count, sizeof *trial.probes);
    for (size_t i = 0; i < job->probe_count; i++)
        trial.probes[i] = shrink_probe(job->probes[i], &job->sensors->image, &trial.sensors->image);
    double spp = fmax(exp2(floor(log2(TRIAL_PASS_SAMPLES / all_pixels(&trial)))), 1);
    trial.sampling.spp_per_pass = (int64_t)fmin((double)job->sampling.spp_per_pass, spp);
    trial.sampling.target_error = 0;
    /* No longer than the job itself, unless that is too short to show a variance. */
    double share = all_pixels(job) * (double)job->sampling.spp_per_pass /
                   (all_pixels(&trial) * (double)trial.sampling.spp_per_pass);
    trial.sampling.passes = (int64_t)fmin(fmax((double)job_most_passes(job) * share, 2), TRIAL_PASSES);
    return trial;
}

/* The square of the error that one of the job's passes would have, from a trial with `share` of its samples.
 */
static double variance_of_one_pass(double trial_error, const Result *trial, double share) {
    return trial_error * trial_error * (double)trial->passes * share;
}

static double passes_needed(const Description *job, const Result *trial, double spp_share) {
    double passes = LEAST_PASSES_FOR_TARGET, target;
    for (size_t i = 0; i < job->sensor_count; i++) {
        double variance = variance_of_one_pass(sensor_error(&trial->sensors[i]), trial, spp_share);
        target = job->sensors[i].target_error;
        if (target > 0) passes = fmax(passes, variance / (target * target));
    }
    for (size_t i = 0; i < job->probe_count; i++) {
        double share =
            spp_share * pixels_in(trial->job.sensors->probes[i].rect) / pixels_in(job->probes[i].rect);
        double variance = variance_of_one_pass(result_probe(trial, i).relative_error, trial, share);
        target = job->probes[i].target_error;
        if (target > 0) passes = fmax(passes, variance / (target * target));
    }
    return ceil(passes);
}

static bool has_black_target(const Description *job, const Result *trial) {
    for (size_t i = 0; i < job->probe_count; i++) {
        Moments probe = probe_of(trial->sensors, i);
        if (job->probes[i].target_error > 0 && is_black(&probe)) return true;
    }
    for (size_t i = 0; i < job->sensor_count; i++)
        if (job->sensors[i].target_error > 0 && is_black(mean_of(&trial->sensors[i]))) return true;
    return false;
}

static double peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

/* Of the sets of splat sums that a rank holds, if the same sensors have light paths as in the trial. */
static double splat_memory_bytes(const ResultJob *job, const Result *trial, Arena *arena) {
    SensorGrid *grids = arena_take(arena, job->sensor_count, sizeof *grids);
    for (size_t i = 0; i < job->sensor_count; i++) {
        grids[i] = trial->tiling.sensors[i];
        grids[i].width = job->sensors[i].width, grids[i].height = job->sensors[i].height;
    }
    Tiling tiling = tiling_of(grids, job->sensor_count, job->spp_per_pass);
    return (double)splat_sums_allowed(&tiling, (Capacity){1, 1}) * (double)tiling.splat_sums *
           sizeof(int64_t);
}

static KilnEstimate extrapolate(const Description *job, const Result *trial, Arena *arena) {
    double spp_share = (double)trial->job.spp_per_pass / (double)job->sampling.spp_per_pass;
    double pixel_share = 0;
    FOR_EACH_SENSOR (sensor, trial) pixel_share += (double)pixel_count(sensor) / all_pixels(job);
    double most = (double)job_most_passes(job);
    double needed = job_has_target(job) ? passes_needed(job, trial, spp_share) : most;
    bool black = has_black_target(job, trial);
    if (black) needed = fmax(needed, job->sampling.passes_given ? most : MOST_PASSES_IN_THE_DARK);
    double passes = fmin(fmin(needed, most), 0x1p62);
    ResultJob full = job_for_result(job, arena);
    double rank_bytes = peak_bytes() + splat_memory_bytes(&full, trial, arena);
    return (KilnEstimate){.passes = (int64_t)passes,
                          .goal_in_reach = needed <= passes && !black,
                          .error = sqrt(variance_of_one_pass(result_error(trial), trial, spp_share) / passes),
                          .core_seconds = result_seconds(trial) / (double)trial->passes /
                                          (spp_share * pixel_share) * passes,
                          .setup_seconds = trial->provenance.setup_seconds,
                          .worker_bytes = rank_bytes,
                          .writer_bytes = rank_bytes + result_memory_bytes(&full, (int64_t)passes),
                          .file_bytes = result_file_bytes(&full, (int64_t)passes),
                          .trial_seconds = trial->provenance.wall_seconds};
}

bool kiln_estimate(const KilnJob *loaded, const KilnRenderOptions *options, KilnEstimate *estimate,
                   KilnError *error) {
    const Description *job = &loaded->description;
    Arena arena = {0};
    RenderContext rendering = {0};
    KilnJob trial = {
        .context = loaded->context, .description = trial_of(job, &arena), .rendering = &rendering};
    KilnRenderOptions quiet = kiln_render_defaults();
    quiet.threads = threads_choose(&loaded->context->ranks, options->threads, NULL);
    quiet.cuda = options->cuda;
    quiet.warnings = NULL;
    Timetable timetable = {clock_now() - loaded->load_seconds, clock_now() + TRIAL_SECONDS,
                           job_has_target(job) ? PASSES_FOR_VARIANCE : 2, clock_cpu()};
    Result *result = NULL;
    if (render_job(&trial, &quiet, timetable, &result, error) && result) {
        if (result->passes < 2) {
            fail(error, KILN_RUN_FAILED, "kiln: the trial was stopped too early to tell anything");
        } else {
            *estimate = extrapolate(job, result, &arena);
            estimate->threads = quiet.threads;
        }
        result_free(result);
    }
    render_context_close(&rendering);
    arena_free(&arena);
    return error->status == KILN_OK && kiln_context_agree(loaded->context, error);
}
