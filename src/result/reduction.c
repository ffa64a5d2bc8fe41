#include "result/reduction.h"

#include "result/internal.h"
#include "result/pass_images.h"

#include <stdlib.h>

struct Reduction {
    Result *result;
    Goal goal;
    int64_t offset; /* the items that the first pass had before item 0 */
    /* For each pass number that the result already has, in order, how many free ones come before it. */
    int64_t *free_before;
    size_t taken_count;
    int64_t index; /* the next to be added */
};

static int compare_numbers(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void list_taken_passes(Reduction *reduction) {
    const Result *result = reduction->result;
    for (const PassRecord *record = result->records; record < result->records + result->passes; record++)
        if (record->seed == result->job.seed && record->index >= result->job.first_pass)
            reduction->free_before[reduction->taken_count++] = record->index - result->job.first_pass;
    qsort(reduction->free_before, reduction->taken_count, sizeof *reduction->free_before, compare_numbers);
    for (size_t i = 0; i < reduction->taken_count; i++) reduction->free_before[i] -= (int64_t)i;
}

/* The n-th pass number that the result lacked at the start. */
static int64_t free_pass(const Reduction *reduction, int64_t n) {
    size_t low = 0, high = reduction->taken_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reduction->free_before[middle] <= n)
            low = middle + 1;
        else
            high = middle;
    }
    return reduction->result->job.first_pass + n + (int64_t)low;
}

WorkItem reduction_item(const Reduction *reduction, int64_t index) {
    const Tiling *tiling = &reduction->result->tiling;
    int64_t position = reduction->offset + index;
    WorkItem item = item_at(tiling, position % items_in_pass(tiling));
    item.seed = reduction->result->job.seed;
    item.pass = free_pass(reduction, position / items_in_pass(tiling));
    return item;
}

Reduction *reduction_open(Result *result, int64_t max_passes, KilnError *error) {
    Reduction *reduction = malloc(sizeof *reduction);
    int64_t *free_before = calloc((size_t)result->passes + 1, sizeof *free_before);
    if (!reduction || !free_before) {
        free(reduction);
        free(free_before);
        out_of_memory(error);
        return NULL;
    }
    *reduction = (Reduction){.result = result, .free_before = free_before};
    list_taken_passes(reduction);
    const PassRecord *begun = &result->unfinished.record;
    if (begun->seed != result->job.seed || begun->index != free_pass(reduction, 0))
        result_drop_unfinished(result);
    reduction->offset = result->unfinished.items;
    goal_open(&reduction->goal, result, max_passes);
    return reduction;
}

void reduction_plan(Reduction *reduction, const Tiling *traced, const char *device) {
    Result *result = reduction->result;
    if (traced->light_items && !result_ran_on(result, device)) result_drop_unfinished(result);
    for (int i = 0; i < traced->sensor_count && result->unfinished.items; i++) {
        const SensorGrid *had = &result->tiling.sensors[i], *has = &traced->sensors[i];
        if (had->light_paths != has->light_paths || had->quantum != has->quantum)
            result_drop_unfinished(result);
    }
    result_set_light_paths(result, traced->sensors);
    reduction->offset = result->unfinished.items;
}

void reduction_close(Reduction *reduction) {
    if (!reduction) return;
    free(reduction->free_before);
    free(reduction);
}

static void add_counts(Result *result, const WorkResult *work, WorkItem item) {
    PassRecord *record = &result->unfinished.record;
    record->seed = item.seed;
    record->index = item.pass;
    record->samples += work->samples;
    record->seconds += work->seconds;
    if (work->nonfinite && !result->nonfinite.count) {
        int64_t slice = is_light_item(item) ? LIGHT_PATH_SLICE : work->nonfinite_slice;
        item.slice = work->nonfinite_slice;
        result->nonfinite.first = (SamplePlace){sensor_of_item(&result->tiling, item),
                                                work->nonfinite_x,
                                                work->nonfinite_y,
                                                item.pass,
                                                slice,
                                                item.seed};
    }
    result->nonfinite.count += work->nonfinite;
}

static bool close_pass(Result *result, KilnError *error) {
    if (!result_reserve(result, result->passes + 1, error)) return false;
    PassRecord *record = &result->records[result->passes];
    *record = result->unfinished.record;
    if (result->pass_images >= 0 && !pass_images_append(result, &record->image_hash, error)) return false;
    FOR_EACH_SENSOR (sensor, result) {
        sensor->correlated |= result->tiling.sensors[sensor - result->sensors].light_paths > 0;
        sensor_close_pass(sensor, result->provenance.threads);
    }
    result->passes++;
    return true;
}

static bool add_sums(Result *result, const WorkResult *work, WorkItem item, int64_t items, KilnError *error) {
    const Tiling *tiling = &result->tiling;
    bool first = item.slice == 0;
    if (is_light_item(item)) {
        for (int i = 0; i < tiling->sensor_count; i++)
            sensor_add_splats(&result->sensors[i], &tiling->sensors[i], work->splats, first,
                              item.slice + items == tiling->light_items);
        return splat_sums_check(work->splats, error);
    }
    Tile tile = tile_of(tiling, item.tile);
    sensor_add_work(&result->sensors[tile.sensor], &tiling->sensors[tile.sensor], work, tile, first,
                    item.slice + items == tiling->slices);
    return true;
}

bool reduction_add(Reduction *reduction, const WorkResult *work, int64_t items, KilnError *error) {
    Result *result = reduction->result;
    WorkItem item = reduction_item(reduction, reduction->index);
    if (!add_sums(result, work, item, items, error)) {
        result_drop_unfinished(result);
        return false;
    }
    add_counts(result, work, item);
    reduction->index += items;
    result->unfinished.items += items;
    if (result->unfinished.items < items_in_pass(&result->tiling)) return true;

    bool closed = close_pass(result, error);
    result_drop_unfinished(result);
    if (closed) goal_count_pass(&reduction->goal, result);
    return closed;
}
