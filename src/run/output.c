#include "run/output.h"

#include "result/backup.h"
#include "result/file.h"
#include "result/pass_images.h"
#include "result/side_files.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool holds_one_seed(const Result *result) {
    for (int64_t i = 0; i < result->passes; i++)
        if (result->records[i].seed != result->job.seed) return false;
    return true;
}

/* Another seed or first pass asks for other samples, so those in the file must not be counted as done. */
static bool same_samples(const Result *old, const char *path, const ResultJob *job, KilnError *error) {
    if (job->seed != old->job.seed && holds_one_seed(old))
        return refuse(error, (Place){path, 0},
                      "sampling.seed has changed from %" PRIu64 " to %" PRIu64
                      "; render the new seed into another file and merge the two, or give --overwrite",
                      old->job.seed, job->seed);
    if (job->first_pass != old->job.first_pass)
        return refuse(error, (Place){path, 0},
                      "--first-pass has changed from %" PRId64 " to %" PRId64
                      "; render those passes into another file and merge the two, or give --overwrite",
                      old->job.first_pass, job->first_pass);
    return true;
}

static bool is_empty(const Result *result) { return !result->passes && !result->unfinished.items; }

static bool start_afresh(Output *output, ResultJob job, const Lines *corrections, KilnError *error) {
    if (job.first_pass < 0) job.first_pass = 0;
    output->result = result_create(&job, error);
    output->unsaved = true;
    return output->result && result_take_corrections(output->result, output->path, corrections, error);
}

static bool resume(Output *output, ResultJob job, const Lines *corrections, KilnError *error) {
    Result *old = output->result = result_read(output->path, error);
    if (!old && !result_is_blocked(output->path))
        refuse(error, (Place){output->path, 0}, "left as it is; --overwrite would start afresh");
    if (!old) return false;
    if (job.first_pass < 0) job.first_pass = old->job.first_pass;
    if (is_empty(old)) { /* with no samples to lose, the job may have changed in any way */
        result_free(old);
        output->origin = OUTPUT_NEW;
        return start_afresh(output, job, corrections, error);
    }
    output->unsaved = strcmp(old->job.text, job.text) != 0;
    return result_take_corrections(old, output->path, corrections, error) &&
           same_samples(old, output->path, &job, error) && result_continue(old, output->path, &job, error);
}

static bool is_file(const struct stat *file, const char *path) {
    struct stat named;
    return !stat(path, &named) && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

/* The default output of cloud.yaml is cloud.h5, which may well be its grid. */
static bool spares_inputs(const char *path, const Description *job, KilnError *error) {
    struct stat file;
    if (stat(path, &file)) return true;
    bool is_input = is_file(&file, job->path);
    for (size_t i = 0; i < job->input_count; i++) is_input |= is_file(&file, job->input_paths[i]);
    return !is_input ||
           refuse(error, (Place){path, 0}, "is the job or a file that it reads; name another output with -o");
}

/* Most renderers take a picture's name as their output, so a user may well give one. */
static bool names_no_picture(const char *path, KilnError *error) {
    const char *ending = strrchr(path, '.');
    if (!ending || (strcasecmp(ending, ".exr") != 0 && strcasecmp(ending, ".png") != 0 &&
                    strcasecmp(ending, ".pfm") != 0))
        return true;
    return refuse(error, (Place){path, 0},
                  "a result is an HDF5 file; render to a name in .h5, then use kiln export");
}

/* The job with the options' passes and seed, which its text records in comments. */
static Description with_options(Description job, const KilnRenderOptions *options, Arena *arena) {
    if (options->passes > 0) {
        job.sampling.passes = options->passes;
        job.sampling.passes_given = true;
        job.text = arena_print(arena, "%s\n# --set sampling.passes=%" PRId64, job.text, options->passes);
    }
    if (options->has_seed) {
        job.sampling.seed = options->seed;
        job.text = arena_print(arena, "%s\n# --set sampling.seed=%" PRIu64, job.text, options->seed);
    }
    return job;
}

bool output_open(Output *output, const Description *job, const KilnRenderOptions *options, KilnError *error) {
    *output = (Output){.path = options->output};
    if (output->path) {
        if (!names_no_picture(output->path, error) || !spares_inputs(output->path, job, error)) return false;
        output->lock = result_lock(output->path, error);
        if (!output->lock) return false;
    }
    Arena arena = {0};
    Description asked = with_options(*job, options, &arena);
    output->most_passes = job_most_passes(&asked);
    ResultJob wanted = job_for_result(&asked, &arena);
    wanted.first_pass = options->first_pass;
    wanted.suite_probes = options->suite_probes;
    if (output->path && access(output->path, F_OK) == 0)
        output->origin = options->overwrite ? OUTPUT_TO_REPLACE : OUTPUT_RESUMED;
    bool ok = (output->origin == OUTPUT_RESUMED ? resume : start_afresh)(output, wanted,
                                                                         &job->notes.corrections, error);
    arena_free(&arena);
    if (!ok) return false;

    bool was_complete = output->result->complete;
    output->reduction = reduction_open(output->result, output->most_passes, error);
    if (!output->reduction) return false;
    if (output->result->complete != was_complete) output->unsaved = true;
    if (!output->path || output->origin == OUTPUT_TO_REPLACE) return true;
    return result_prepare_output(output->result, output->path, error) &&
           (output->origin == OUTPUT_RESUMED || output_save(output, error));
}

bool output_begin(Output *output, KilnError *error) {
    if (output->origin != OUTPUT_TO_REPLACE) return true;
    if (!result_lock_confirm(output->lock, error) || !backup_make(output->path, error)) return false;
    output->origin = OUTPUT_REPLACED;
    return result_prepare_output(output->result, output->path, error) && output_save(output, error);
}

bool output_add(Output *output, const WorkResult *work, int64_t items, KilnError *error) {
    const Result *result = output->result;
    bool ends_pass = result->unfinished.items + items == items_in_pass(&result->tiling);
    if (ends_pass && result->pass_images >= 0 && !result_lock_confirm(output->lock, error)) return false;
    output->unsaved = true;
    return reduction_add(output->reduction, work, items, error);
}

bool output_save(Output *output, KilnError *error) {
    if (!output->path || !output->unsaved || output->origin == OUTPUT_TO_REPLACE) return true;
    if (!result_write(output->result, output->path, output->lock, error)) return false;
    output->unsaved = false;
    output->saved_samples = !is_empty(output->result);
    return true;
}

static void remove_empty_result(const char *path) {
    Arena arena = {0};
    unlink(name_beside(&arena, path, ""));
    unlink(pass_images_path(&arena, path));
    arena_free(&arena);
}

bool output_end(Output *output, KilnError *error) {
    bool ok = error->status == KILN_OK, refused = error->status == KILN_BAD_INPUT;
    if (!output->lock || !result_lock_confirm(output->lock, &(KilnError){0})) return ok;
    bool keeps_old = output->origin == OUTPUT_TO_REPLACE;
    if (output->origin == OUTPUT_REPLACED && (refused || !output->saved_samples))
        keeps_old = backup_restore(output->path, error);
    else if (output->origin == OUTPUT_NEW && !ok && !output->saved_samples)
        remove_empty_result(output->path);
    else if (output->saved_samples || (ok && output->origin == OUTPUT_RESUMED))
        backup_remove(output->path);
    /* Status 0 would pass the old result off as this job's. */
    if (keeps_old && ok)
        fail(error, KILN_RUN_FAILED,
             "%s: not overwritten, because the run was stopped before it had traced anything", output->path);
    return error->status == KILN_OK;
}

void output_close(Output *output) {
    if (output->reduction) reduction_close(output->reduction);
    if (output->result) result_free(output->result);
    result_unlock(output->lock);
}

double output_checkpoint_bytes(const Output *output) {
    const ResultJob *job = &output->result->job;
    return result_unfinished_bytes(output->result) + (output->result->passes ? result_file_bytes(job, 0) : 0);
}

double output_passes(const Output *output) {
    const Result *result = output->result;
    return (double)result->passes + (double)result->unfinished.items / (double)items_in_pass(&result->tiling);
}
