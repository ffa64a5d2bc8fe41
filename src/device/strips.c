#include "device/strips.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP_SAMPLES = 1 << 15 };

static int row_samples(const Task *task, int row) {
    int samples = 0;
    for (int x = 0; x < task->tile.width; x++)
        samples += planned_samples(&task->plan, task->tile.x + x, task->tile.y + row, task->slice_spp);
    return samples;
}

static int by_falling_samples(const void *a, const void *b, void *samples) {
    return ((int *)samples)[*(const int32_t *)b] - ((int *)samples)[*(const int32_t *)a];
}

static void start_strip(Strips *strips, int **samples, const Task *tasks, size_t owner, Arena *arena) {
    strips->tasks = arena_grow(arena, strips->tasks, strips->count, sizeof *strips->tasks);
    strips->owners = arena_grow(arena, strips->owners, strips->count, sizeof *strips->owners);
    *samples = arena_grow(arena, *samples, strips->count, sizeof **samples);
    strips->tasks[strips->count] = tasks[owner];
    strips->owners[strips->count++] = owner;
}

Strips cut_strips(const Task *tasks, size_t count, const BlockPlan *blocks, Arena *arena) {
    Strips strips = {.most_values = 1};
    int *samples = NULL;
    for (size_t i = 0; i < count; i++) {
        Task task = tasks[i];
        if (task.plan.blocks) task.plan.blocks = blocks;
        if (!task.slice_spp) { /* a light item is never cut */
            start_strip(&strips, &samples, tasks, i, arena);
            samples[strips.count - 1] = task.light_paths;
            continue;
        }
        for (int row = 0; row < task.tile.height; row++) {
            int more = row_samples(&task, row);
            if (row == 0 || samples[strips.count - 1] + more > STRIP_SAMPLES) {
                start_strip(&strips, &samples, tasks, i, arena);
                strips.tasks[strips.count - 1].tile =
                    (Tile){task.tile.x, task.tile.y + row, task.tile.width, 0, task.tile.sensor};
            }
            strips.tasks[strips.count - 1].tile.height++;
            samples[strips.count - 1] += more;
        }
    }
    strips.order = arena_take(arena, strips.count, sizeof *strips.order);
    for (size_t i = 0; i < strips.count; i++) {
        Task *strip = &strips.tasks[i];
        strip->layout = work_layout(strip->layout.tallies, strip->tile.width * strip->tile.height);
        if (strip->layout.size > strips.most_values) strips.most_values = strip->layout.size;
        strips.order[i] = (int32_t)i;
    }
    qsort_r(strips.order, strips.count, sizeof *strips.order, by_falling_samples, samples);
    return strips;
}

void join_strip(const Task *task, const Task *strip, const WorkResult *part, WorkResult *whole) {
    size_t first_pixel = (size_t)(strip->tile.y - task->tile.y) * (size_t)task->tile.width;
    if (first_pixel == 0) {
        *whole = (WorkResult){.count = task->layout.size, .values = whole->values, .splats = whole->splats};
        if (whole->count) memset(whole->values, 0, (size_t)whole->count * sizeof *whole->values);
    }
    FOR_EACH_TALLY (kind, task->layout.tallies) {
        size_t width = (size_t)tally_width(kind),
               first = tally_type(kind)->bins == BINS_PIXELS ? first_pixel : 0;
        size_t size = tally_bins(kind, (size_t)strip->tile.width * (size_t)strip->tile.height, 0) * width;
        tally_add(whole->values + task->layout.start[kind] + first * width,
                  part->values + strip->layout.start[kind], size);
    }
    work_add_counts(whole, part);
}
