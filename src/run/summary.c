#include "run/summary.h"

#include "base/shell.h"
#include "result/statistics.h"
#include "result/trust.h"
#include "run/progress.h"

#include <inttypes.h>

static const char *plural(int count) { return count == 1 ? "" : "s"; }

static void print_speed(const WriterThread *writer, FILE *out) {
    const Provenance *run = &writer->output->result->provenance;
    (void)fprintf(
        out,
        "Traced %.3g million samples a second for %s on %d rank%s of %d thread%s (%s), after %s of set-up.\n",
        1e-6 * (double)writer->samples / writer->tracing_seconds,
        phrase_duration(writer->tracing_seconds).text, run->ranks, plural(run->ranks), run->threads,
        plural(run->threads), run->device, phrase_duration(run->setup_seconds).text);
}

static void print_ending(const WriterThread *writer, FILE *out) {
    const Output *output = writer->output;
    const char *name = output->path ? output->path : "The result";
    if (!output->result->complete)
        (void)fprintf(out, "Stopped %s. %s is a checkpoint: run the same command to go on.\n",
                      writer->timetable.start + writer->output->result->provenance.wall_seconds >=
                                  writer->timetable.deadline &&
                              !writer->context->stop.requested
                          ? "at the time limit"
                          : "by a signal",
                      name);
    else
        (void)fprintf(out, "%s %s complete.\n", name, writer->items > 0 ? "is" : "was already");
}

/* Adds why the targets of an untrusted result are not met, and says whether it did. */
static bool explain_distrust(const Result *result, const char *remedy, KilnError *error) {
    Target target = {0};
    Verdict verdict = target_verdict(result, &target);
    if (verdict.doubt > DOUBT_BLACK)
        fail(error, KILN_RUN_FAILED,
             "kiln: the target error was not met: after %" PRId64
             " passes the error bars of %s%s cannot be trusted, "
             "because %s%s",
             result->passes, target.kind, target.name, verdict_advice(verdict).text, remedy);
    return verdict.doubt > DOUBT_BLACK;
}

static void print_warnings(const WriterThread *writer, FILE *out) {
    const Result *result = writer->output->result;
    KilnError distrust = {0};
    if (result->ending == ENDED_AT_CEILING && result_has_target(result) &&
        explain_distrust(result, "", &distrust))
        (void)fprintf(out, "%s\n", distrust.message);
    if (result->ending == ENDED_AT_CEILING && result_target_ratio(result) > 1)
        (void)fprintf(out,
                      "kiln: the target error was not met in %" PRId64
                      " passes; it needs about %.0f, so raise the ceiling with --passes\n",
                      result->passes, passes_for_targets(result));
    Target black = result_black_target(result);
    if (result->complete && black.kind && result->ending != ENDED_UNTRUSTED)
        (void)fprintf(out,
                      "kiln: the target error was not met: %s%s is still black after %" PRId64
                      " passes; if light can reach it, raise the ceiling with --passes\n",
                      black.kind, black.name, result->passes);
    if (writer->context->ranks.count > 1 && writer->tracing_seconds > 10 &&
        writer->reduction_seconds > 0.8 * writer->tracing_seconds)
        (void)fputs(
            "kiln: the ranks waited for the writing rank; fewer passes of more samples would spare it\n",
            out);
}

void summary_print(const WriterThread *writer) {
    FILE *out = writer->options->summary;
    if (out) {
        if (writer->samples > 0) print_speed(writer, out);
        result_print_summary(writer->output->result, out);
        print_ending(writer, out);
    }
    if (writer->options->warnings) print_warnings(writer, writer->options->warnings);
}

static void report_miss(const ProbeSpec *probe, ProbeVerdict verdict, KilnError *error) {
    const double *mean = verdict.mean, *spread = verdict.standard_error, *expect = probe->expect.at;
    const char *error_bar = isnan(spread[0])    ? "; one pass gives no error bar to allow for the noise"
                            : verdict.too_noisy ? "; its error is above max_stderr, so it needs more samples"
                                                : "";
    fail(error, KILN_RUN_FAILED,
         "%s:%d: probe %s failed: it reads %.7g %.7g %.7g +- %.2g %.2g %.2g, and expects %.7g %.7g %.7g%s",
         probe->place.file, probe->place.line, probe->name, mean[0], mean[1], mean[2], spread[0], spread[1],
         spread[2], expect[0], expect[1], expect[2], error_bar);
}

static void report_nonfinite(const Result *result, const KilnJob *job, const char *path, KilnError *error) {
    fail(error, KILN_RUN_FAILED,
         "kiln: %" PRId64 " samples were not finite and were left out, the first at %s",
         result->nonfinite.count, result_describe_place(result, result->nonfinite.first).text);
    if (!path || result->nonfinite.first.slice == LIGHT_PATH_SLICE) return;
    Arena arena = {0};
    fail(error, KILN_RUN_FAILED, "To see its path, run: kiln replay %s %s%s",
         shell_word(job->description.path, &arena), shell_word(path, &arena), job->overrides);
    arena_free(&arena);
}

bool summary_judge(const Result *result, const KilnJob *loaded, const char *path, KilnError *error) {
    const Description *job = &loaded->description;
    if (result->nonfinite.count > 0) report_nonfinite(result, loaded, path, error);
    if (result->ending == ENDED_UNTRUSTED)
        explain_distrust(result, ". The passes are kept: to add more, take the target off the job", error);
    for (size_t i = 0; result->complete && i < job->probe_count; i++) {
        ProbeVerdict verdict = result_probe(result, i);
        if (!verdict.passed) report_miss(&job->probes[i], verdict, error);
    }
    return error->status == KILN_OK;
}
