/* A sensor's unfinished pass: work results are added to it, and once it is whole it joins the moments. */
#include "result/internal.h"
#include "result/statistics.h"

#include <float.h>
#include <string.h>

enum {
    RUN_PIXELS = 256,            /* few enough to stay in the nearest cache between the loops over them */
    SECTIONS = 64,               /* of the image, for threads to take */
    PIXELS_FOR_A_TEAM = 1 << 18, /* with fewer, starting a team costs more than it saves */
    MOST_THREADS = 8             /* more would only wait for memory */
};

static double *pass_pixel(const SensorResult *sensor, TallyKind kind, int x, int y) {
    const Tally *tally = &sensor->tallies[kind];
    return tally->pass + ((size_t)y * (size_t)sensor->job.width + (size_t)x) * (size_t)tally->moments.width;
}

static void add_to_pixels(const SensorResult *sensor, TallyKind kind, const double *values, Tile tile,
                          bool first) {
    size_t count = (size_t)tile.width * (size_t)tally_width(kind);
    for (int y = tile.y; y < tile.y + tile.height; y++, values += count) {
        double *row = pass_pixel(sensor, kind, tile.x, y);
        if (first)
            memcpy(row, values, count * sizeof *row);
        else
            tally_add(row, values, count);
    }
}

/* A tile's slices are summed before the tiles are, so it makes no difference which rank summed them. */
static void add_to_shared_bins(const Tally *tally, const double *values, size_t count, bool first,
                               bool last) {
    tally_add(first && last ? tally->pass : tally->tile, values, count);
    if (first || !last) return;
    tally_add(tally->pass, tally->tile, moments_size(&tally->moments));
    memset(tally->tile, 0, moments_size(&tally->moments) * sizeof(double));
}

/* Adds the unfinished image's pixels in a rectangle to a colour. */
static void add_rectangle(const SensorResult *sensor, Tile rectangle, double *colour) {
    double sum[SPECTRUM_SAMPLES] = {0};
    for (int y = rectangle.y; y < rectangle.y + rectangle.height; y++) {
        const double *pixel = pass_pixel(sensor, TALLY_IMAGE, rectangle.x, y);
        for (int x = 0; x < rectangle.width; x++, pixel += SPECTRUM_SAMPLES)
            for (int c = 0; c < SPECTRUM_SAMPLES; c++) sum[c] += pixel[c];
    }
    tally_add(colour, sum, SPECTRUM_SAMPLES);
}

static void scale_quanta(double *values, size_t count, double quantum) {
    for (size_t i = 0; i < count; i++) {
        int64_t quanta;
        memcpy(&quanta, values + i, sizeof quanta);
        values[i] = (double)quanta * quantum;
    }
}

void sensor_add_splats(SensorResult *sensor, const SensorGrid *grid, SplatSums *sums, bool first, bool last) {
    enum { RUN = RUN_PIXELS * SPECTRUM_SAMPLES };
    FOR_EACH_TALLY (kind, splat_tallies(grid)) {
        const Tally *tally = &sensor->tallies[kind];
        size_t size = moments_size(&tally->moments), start = (size_t)splat_start(grid, kind);
        for (size_t at = 0; at < size; at += RUN) {
            size_t count = size - at < RUN ? size - at : RUN;
            splat_sums_move(sums, start + at, count, tally->pass + at, !first);
            if (last) scale_quanta(tally->pass + at, count, grid->quantum);
        }
    }
}

void sensor_add_work(SensorResult *sensor, const SensorGrid *grid, const WorkResult *work, Tile tile,
                     bool first_slice, bool last_slice) {
    WorkLayout layout = work_layout(sensor->kinds, tile.width * tile.height);
    FOR_EACH_TALLY (kind, layout.tallies) {
        const Tally *tally = &sensor->tallies[kind];
        const double *values = work->values + layout.start[kind];
        size_t size = moments_size(&tally->moments), written = (size_t)(work->count - layout.start[kind]);
        if (tally->tile)
            add_to_shared_bins(tally, values, written < size ? written : size, first_slice, last_slice);
        else
            add_to_pixels(sensor, kind, values, tile, first_slice && !(splat_tallies(grid) >> kind & 1));
    }
    if (last_slice) add_rectangle(sensor, tile, sensor->tallies[TALLY_MEAN].pass);
}

double relative_m2_sum(const SensorResult *sensor, Moments pixels) {
    double dark = error_floor(sensor), floor = dark * dark + DBL_MIN, sum = 0;
    size_t size = moments_size(&pixels);
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) sum += pixels.m2[i] / (pixels.mean[i] * pixels.mean[i] + floor);
    return sum;
}

double image_error(const SensorResult *sensor, double relative_m2) {
    return standard_error_of(relative_m2 / (double)moments_size(image_of(sensor)), sensor->passes);
}

/* Returns these pixels' part of the sum in the image's error. */
static double close_pixels(const SensorResult *sensor, size_t first, size_t end) {
    double sum = 0;
    for (size_t at = first; at < end; at += RUN_PIXELS) {
        size_t count = end - at < RUN_PIXELS ? end - at : RUN_PIXELS;
        FOR_EACH_TALLY (kind, sensor->kinds) {
            if (tally_type(kind)->bins != BINS_PIXELS) continue;
            const Tally *tally = &sensor->tallies[kind];
            Moments run = moments_part(&tally->moments, at, count);
            moments_add(&run, tally->pass + at * (size_t)run.width, sensor->passes);
            if (kind == TALLY_IMAGE) sum += relative_m2_sum(sensor, run);
        }
    }
    return sum;
}

/* The sections are summed in order, whichever threads took them. The team borrows cores from the rank's
 * tracers, so a small rank has none. */
static double close_sections(const SensorResult *sensor, int rank_threads) {
    int threads = rank_threads / 4;
    threads = threads < 1 ? 1 : threads > MOST_THREADS ? MOST_THREADS : threads;
    size_t pixels = pixel_count(sensor);
    double sums[SECTIONS], sum = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t i = 0; i < SECTIONS; i++)
        sums[i] = close_pixels(sensor, pixels * i / SECTIONS, pixels * (i + 1) / SECTIONS);
    for (size_t i = 0; i < SECTIONS; i++) sum += sums[i];
    return sum;
}

static void rectangle_mean(const SensorResult *sensor, const int *rect, double *mean) {
    Tile rectangle = {.x = rect[0], .y = rect[1], .width = rect[2] - rect[0], .height = rect[3] - rect[1]};
    double area = (double)rectangle.width * rectangle.height, sum[SPECTRUM_SAMPLES] = {0};
    if (area == (double)pixel_count(sensor))
        memcpy(sum, sensor->tallies[TALLY_MEAN].pass, sizeof sum);
    else
        add_rectangle(sensor, rectangle, sum);
    for (int c = 0; c < SPECTRUM_SAMPLES; c++) mean[c] = sum[c] / area;
}

/* Sums over pixels by exact number of bounces become means over pixels up to each number. */
static void close_bounces(const SensorResult *sensor) {
    const Tally *tally = &sensor->tallies[TALLY_BOUNCES];
    double per_pixel = 1 / (double)pixel_count(sensor), sum[SPECTRUM_SAMPLES] = {0};
    for (double *row = tally->pass; row < tally->pass + moments_size(&tally->moments);
         row += SPECTRUM_SAMPLES)
        for (int c = 0; c < SPECTRUM_SAMPLES; c++) row[c] = (sum[c] += row[c]) * per_pixel;
    moments_add(&tally->moments, tally->pass, sensor->passes);
}

void sensor_close_pass(SensorResult *sensor, int threads) {
    const SensorJob *job = &sensor->job;
    double *probes = history_at(&sensor->tallies[TALLY_PROBES], sensor->passes);
    rectangle_mean(sensor, (int[]){0, 0, job->width, job->height},
                   history_at(&sensor->tallies[TALLY_MEAN], sensor->passes));
    for (size_t i = 0; i < job->probe_count; i++)
        rectangle_mean(sensor, job->probes[i].rect, probes + i * SPECTRUM_SAMPLES);
    sensor_count_pass(sensor);
    close_bounces(sensor);
    size_t pixels = pixel_count(sensor);
    double sum =
        pixels < PIXELS_FOR_A_TEAM ? close_pixels(sensor, 0, pixels) : close_sections(sensor, threads);
    sensor->errors[sensor->passes - 1] = image_error(sensor, sum);
}
