#include "allocation/guiding_samples.h"

#include "base/path_record.h"

static const double BRIGHT = 8, LEAST_SHARE = 1.0 / 16;

static Vec3 vector_at(const double *values) {
    return vec3((float)values[0], (float)values[1], (float)values[2]);
}

bool has_room_for_a_path(const GuidingSamples *samples) {
    return samples->count + RECORDED_VERTICES <= MOST_GUIDING_SAMPLES;
}

void add_path_record(GuidingSamples *samples, const double *record, double brightness, Arena *arena) {
    if (!has_room_for_a_path(samples)) return;
    if (!samples->items) samples->items = arena_take(arena, MOST_GUIDING_SAMPLES, sizeof *samples->items);
    double total = 0;
    for (int i = 0; i < RECORD_VALUES; i += RECORD_ROW) total += record[i + RECORD_LIGHT] / brightness;
    if (!(total >= 0 && total < 1e15)) return;
    double share = fmin(fmax(total / BRIGHT, LEAST_SHARE), 1);
    samples->paths++, samples->owed += share;
    if (samples->owed < 1) return;
    samples->owed--;
    double later = total;
    for (const double *row = record; row < record + RECORD_VALUES; row += RECORD_ROW) {
        double sampled = row[RECORD_SAMPLED_LIGHT] / brightness, onward = later - sampled, all = 0;
        later -= row[RECORD_LIGHT] / brightness;
        for (int i = 0; i < RECORD_ROW; i++) all += row[i];
        if (row[RECORD_THROUGHPUT] <= 0 || !isfinite((float)all)) continue;
        samples->items[samples->count++] =
            (GuidingSample){.position = vector_at(row + RECORD_POSITION),
                            .direction = vector_at(row + RECORD_DIRECTION),
                            .throughput = (float)row[RECORD_THROUGHPUT],
                            .pdf = (float)row[RECORD_PDF],
                            .onward = onward > 1e-6 * total ? (float)onward : 0,
                            .sampled = (float)sampled,
                            .total = (float)total,
                            .count = (float)(1 / share),
                            .side = (int32_t)row[RECORD_SIDE],
                            .path = samples->paths};
    }
}
