#include "result/internal.h"
#include "result/statistics.h"
#include "result/trust.h"

#include <inttypes.h>
#include <math.h>

static bool is_grey(const double *colour) {
    for (int c = 1; c < SPECTRUM_SAMPLES; c++)
        if (colour[c] != colour[0]) return false;
    return true;
}

static void print_colour(FILE *stream, int digits, const double *colour) {
    if (is_grey(colour)) {
        fprintf(stream, "%.*g", digits, colour[0]);
        return;
    }
    for (int c = 0; c < SPECTRUM_SAMPLES; c++) fprintf(stream, "%s%.*g", c ? ", " : "[", digits, colour[c]);
    fputc(']', stream);
}

static void print_estimate(FILE *stream, const Moments *moments, int64_t passes) {
    print_colour(stream, 7, moments->mean);
    if (passes < 2) return;
    double errors[SPECTRUM_SAMPLES];
    for (int c = 0; c < SPECTRUM_SAMPLES; c++) errors[c] = standard_error_of(moments->m2[c], passes);
    fputs(" +- ", stream);
    print_colour(stream, 2, errors);
}

static void print_trust(const SensorResult *sensor, const Trust *trust, FILE *stream) {
    Verdict verdict = trust->pixels;
    fputs(verdict.doubt == NO_DOUBT ? "error bars  trusted: " : "error bars  cannot be trusted yet: ",
          stream);
    if (!isnan(verdict.coverage))
        fprintf(stream,
                "about %.0f%% of the 95%% intervals hold, and %" PRId64 " of %zu pixels need more samples%s",
                100 * verdict.coverage, trust->untrusted_pixels, pixel_count(sensor),
                verdict.doubt == NO_DOUBT ? "" : ":\n            ");
    fprintf(stream, "%s\n", verdict_advice(verdict).text);
}

static void print_doubt(Verdict verdict, FILE *stream) {
    if (verdict.doubt > DOUBT_BLACK) fprintf(stream, " (untrusted until about %.0f passes)", verdict.passes);
}

static void print_probe(const Result *result, const Trust *trust, size_t index, FILE *stream) {
    const ResultProbe *probe = &result->job.sensors->probes[index];
    Moments moments = probe_of(result->sensors, index);
    ProbeVerdict verdict = result_probe(result, index);
    fprintf(stream, "probe       %s: ", probe->name);
    print_estimate(stream, &moments, result->passes);
    print_doubt(trust->probes[index], stream);
    if (probe->target_error > 0 && result->passes > 1)
        fprintf(stream, ", error %.3g%% (target %.3g%%)", 100 * verdict.relative_error,
                100 * probe->target_error);
    if (probe->has_expect) {
        fputs(", expected ", stream);
        print_colour(stream, 7, probe->expect);
        fputs(verdict.passed      ? ": passed"
              : verdict.too_noisy ? ": FAILED, too noisy to tell"
                                  : ": FAILED",
              stream);
    }
    fputc('\n', stream);
}

static void print_target(const SensorJob *job, FILE *stream) {
    if (job->target_error > 0) fprintf(stream, " (target %.3g%%)", 100 * job->target_error);
}

static void print_main_camera(const Result *result, const Trust *trust, FILE *stream) {
    const SensorResult *sensor = result->sensors;
    fputs("mean        ", stream);
    print_estimate(stream, mean_of(sensor), result->passes);
    print_doubt(trust->image_mean, stream);
    if (result->passes < 2)
        fputs("\nerror       unknown with one pass", stream);
    else
        fprintf(stream, "\nerror       %.3g%% in a typical pixel", 100 * sensor_error(sensor));
    print_target(&sensor->job, stream);
    fputc('\n', stream);
    print_trust(sensor, trust, stream);
    for (size_t i = 0; i < sensor->job.probe_count; i++) print_probe(result, trust, i, stream);
}

static void print_sensor(const SensorResult *sensor, const Trust *trust, FILE *stream) {
    fprintf(stream, "sensor      %s: %d x %d, mean ", sensor->job.name, sensor->job.width,
            sensor->job.height);
    print_estimate(stream, mean_of(sensor), sensor->passes);
    if (sensor->passes > 1) fprintf(stream, ", error %.3g%%", 100 * sensor_error(sensor));
    print_target(&sensor->job, stream);
    fprintf(stream, "%s%s\n", trust->pixels.doubt == NO_DOUBT ? ", trusted" : ", cannot be trusted yet: ",
            verdict_advice(trust->pixels).text);
}

static void print_statistics(const Result *result, FILE *stream) {
    FOR_EACH_SENSOR (sensor, result) {
        Arena arena = {0};
        Trust trust = sensor_trust(sensor, &arena);
        if (is_main_camera(&sensor->job))
            print_main_camera(result, &trust, stream);
        else
            print_sensor(sensor, &trust, stream);
        arena_free(&arena);
    }
}

static void print_integrator(const Provenance *run, FILE *stream) {
    if (!*run->integrator) return;
    fprintf(stream, "integrator  %s%s%s\n", run->integrator, *run->techniques ? ", with " : "",
            run->techniques);
    if (*run->techniques_off) fprintf(stream, "            switched off: %s\n", run->techniques_off);
}

void result_print_summary(const Result *result, FILE *stream) {
    fprintf(stream, "passes      %" PRId64 " of %" PRId64 " samples a pixel", result->passes,
            result->job.spp_per_pass);
    if (result->unfinished.items && !result->complete)
        fprintf(stream, ", and %.3g%% of the next",
                100 * (double)result->unfinished.items / (double)items_in_pass(&result->tiling));
    fputs(result->complete ? "; complete\n" : "; not complete\n", stream);
    if (result->passes) print_statistics(result, stream);
    const NonFinite *bad = &result->nonfinite;
    if (bad->count)
        fprintf(stream, "non-finite  %" PRId64 " left out, the first at %s\n", bad->count,
                result_describe_place(result, bad->first).text);
    print_integrator(&result->provenance, stream);
    if (result->job.omit_point_caustics) fputs("omitted     caustics from lights of no size\n", stream);
    if (result->mixed_devices)
        fputs(
            "mixed       several instruction sets, GPUs or revisions: right, but not repeatable to the bit\n",
            stream);
}

PlaceText result_describe_place(const Result *result, SamplePlace place) {
    const char *sensor = result->job.sensors[place.sensor].name;
    char item[96] = "";
    if (place.slice == LIGHT_PATH_SLICE)
        snprintf(item, sizeof item, " (seed %" PRIu64 ", by a path from a light)", place.seed);
    else if (place.slice != ANY_SLICE)
        snprintf(item, sizeof item, " (seed %" PRIu64 ", tile %d, slice %" PRId64 ")", place.seed,
                 tile_at(&result->tiling, (int)place.sensor, (int)place.x, (int)place.y), place.slice);
    PlaceText words;
    snprintf(words.text, sizeof words.text, "pixel (%" PRId64 ", %" PRId64 ")%s%.256s in pass %" PRId64 "%s",
             place.x, place.y, *sensor ? " of sensor " : "", sensor, place.pass, item);
    return words;
}
