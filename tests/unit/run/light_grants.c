/* The scheduler and the batches, for passes that begin with light items. */
#include "run/batch.h"
#include "suite.h"

#include <stdlib.h>

enum { MOST_RANKS = 64, MOST_OUT = 1 << 17 };

static SensorGrid grid;
static Tiling tiling;

/* With a light path for each path from the camera. */
static Scheduler *create(int width, int height, int64_t spp, int64_t passes, int64_t first, int ranks,
                         Capacity each) {
    static Capacity capacities[MOST_RANKS];
    for (int i = 0; i < ranks; i++) capacities[i] = each;
    grid = (SensorGrid){
        .width = width, .height = height, .tallies = CAMERA_TALLIES, .light_paths = spp * width * height};
    tiling = tiling_of(&grid, 1, spp);
    return scheduler_create(
        &(Workload){tiling, first, passes * items_in_pass(&tiling) - first, capacities, ranks});
}

static const struct {
    int width, height, ranks;
    int64_t spp, passes, first;
    Capacity capacity;
} layouts[] = {{1, 1, 1, 1, 5000, 1, {1, 1}},           {16, 16, 5, 1024, 300, 3, {4, 1}},
               {1920, 1080, 64, 32, 40, 4100, {64, 1}}, {1920, 1080, 1, 256, 2, 7, {8, 1}},
               {7680, 4320, 3, 4, 3, 0, {16, 1}},       {128, 72, 2, 32, 2000, 0, {3, 4096}}};

/* Follows the grants in order, as the writer thread does. */
typedef struct {
    int64_t first, next, open_group, groups;
} Writer;

static void reduce(Writer *writer, const Scheduler *scheduler, const Grant *grant) {
    int64_t start = (writer->first + grant->first) % items_in_pass(&tiling), runs = 0;
    WorkItem after = item_at(&tiling, (start + grant->count) % items_in_pass(&tiling));
    for (int64_t i = 0; i < grant->count; i++) {
        WorkItem item = item_at(&tiling, (start + i) % items_in_pass(&tiling));
        runs += is_light_item(item) && (i == 0 || item.slice == 0);
    }
    if (grant->first != writer->next || grant->count < 1) ck_abort_msg("an item is missing or doubled");
    if (runs != scheduler_light_results_in(scheduler, grant->first, grant->count)) ck_abort_msg("miscounted");
    if (grant->group != (writer->open_group < 0 ? grant->first : writer->open_group))
        ck_abort_msg("a group has a gap");
    if (grant->group_goes_on && (start + grant->count >= tiling.light_items || !is_light_item(after)))
        ck_abort_msg("a group goes beyond its pass's light items");
    writer->next += grant->count;
    writer->open_group = grant->group_goes_on ? grant->group : -1;
    writer->groups -= runs - grant->group_goes_on;
}

START_TEST(every_group_ends_and_their_memory_is_bounded_however_ranks_deliver) {
    static Grant *out[MOST_OUT];
    int ranks = layouts[_i].ranks, out_count = 0;
    Scheduler *scheduler = create(layouts[_i].width, layouts[_i].height, layouts[_i].spp, layouts[_i].passes,
                                  layouts[_i].first, ranks, layouts[_i].capacity);
    int64_t most_groups = splat_sums_allowed(&tiling, layouts[_i].capacity) +
                          (ranks > 1) * scheduler_window(scheduler) * tiling.tile_values / tiling.splat_sums;
    for (int i = 0; i < ranks * REQUESTS_AHEAD; i++) scheduler_request(scheduler, i % ranks);
    unsigned short random[3] = {1, 2, 3};
    Writer writer = {.first = layouts[_i].first, .open_group = -1};
    while (writer.next + writer.first < layouts[_i].passes * items_in_pass(&tiling)) {
        for (Grant grant; scheduler_grant(scheduler, &grant); out_count++) {
            out[out_count] = malloc(sizeof grant);
            *out[out_count] = grant;
            writer.groups += scheduler_light_results_in(scheduler, grant.first, grant.count) -
                             (grant.group != grant.first);
        }
        if (out_count == 0 || writer.groups > most_groups) ck_abort_msg("stuck, or too many groups");
        int pick = (int)(erand48(random) * out_count);
        scheduler_deliver(scheduler, out[pick]->serial, out[pick],
                          0.01 * erand48(random) * (double)out[pick]->count);
        scheduler_request(scheduler, out[pick]->rank);
        out[pick] = out[--out_count];
        for (Grant *oldest; (oldest = scheduler_oldest(scheduler)); scheduler_release(scheduler)) {
            reduce(&writer, scheduler, oldest);
            free(oldest);
        }
    }
    ck_assert(scheduler_idle(scheduler) && writer.open_group < 0 && writer.groups == 0);
    scheduler_free(scheduler);
}
END_TEST

START_TEST(a_large_image_gets_one_trial_and_then_long_grants_with_nothing_behind_them) {
    Scheduler *scheduler = create(1920, 1080, 1024, 100, 0, 64, (Capacity){64, 1});
    Grant trial, grant;
    scheduler_request(scheduler, 0);
    for (int i = 0; i < REQUESTS_AHEAD; i++) scheduler_request(scheduler, 1);
    ck_assert(scheduler_grant(scheduler, &trial) && !scheduler_grant(scheduler, &grant));
    ck_assert(trial.count == 64 && !trial.group_goes_on);
    const double item_seconds = 0.1;
    scheduler_deliver(scheduler, trial.serial, &trial, 64 * item_seconds);
    ck_assert(scheduler_grant(scheduler, &grant) && grant.group_goes_on);
    double seconds = (double)grant.count * item_seconds / 64;
    ck_assert_double_eq_tol(63 * 24.0 * 1920 * 1080 / seconds, 2e9, 0.1e9); /* bytes a second to the writer */
    ck_assert(!scheduler_grant(scheduler, &grant));
    scheduler_request(scheduler, 1);
    ck_assert(scheduler_grant(scheduler, &grant) && grant.rank == 1);
    scheduler_free(scheduler);
}
END_TEST

START_TEST(a_gpu_gets_a_full_batch_of_small_passes) {
    Scheduler *scheduler = create(128, 72, 32, 1000, 0, 1, (Capacity){3, 4096});
    Grant grant;
    scheduler_request(scheduler, 0);
    ck_assert(scheduler_grant(scheduler, &grant));
    ck_assert_int_gt(grant.count, 4096 - items_in_pass(&tiling));
    scheduler_free(scheduler);
}
END_TEST

/* Two light items and a tile, then three light items and a tile. */
START_TEST(light_items_are_kept_or_lost_together) {
    enum { COUNT = 7 };
    const int64_t pieces[COUNT + 1] = {0, 0, 1, 2, 2, 2, 3, 4};
    ResultPool pool;
    pool_open(&pool, 1);
    Batch *batch = batch_create((Grant){.first = 50, .count = COUNT, .group = 49});
    WorkResult counts[COUNT];
    tiling = (Tiling){.light_items = 3, .slices = 1, .tile_count = 1};
    for (int i = 0; i < COUNT; i++) {
        batch->items[i] = item_at(&tiling, (i + 1) % 4);
        batch->results[i] = &counts[i];
        if (!is_light_item(batch->items[i])) pool_take(&pool, &batch->results[i], 1);
        *batch->results[i] = (WorkResult){.finished = i != _i, .nonfinite = i > 3, .nonfinite_x = i};
    }
    batch_seal(batch, &pool);
    ck_assert(batch->piece_count == pieces[_i] && batch->cut_short == (_i < COUNT));
    const Piece *piece = batch->pieces;
    if (pieces[_i] > 0) ck_assert(piece[0].is_light && piece[0].items == 2 && piece[0].group == 49);
    if (pieces[_i] > 2) {
        ck_assert(!piece[1].is_light && piece[2].items == 3 && piece[2].group == 53);
        ck_assert(piece[2].work->nonfinite == 2 && piece[2].work->nonfinite_x == 4);
    }
    batch_free(batch, &pool);
    pool_close(&pool);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_group_ends_and_their_memory_is_bounded_however_ranks_deliver, 0,
                        sizeof layouts / sizeof *layouts);
    tcase_add_test(tests, a_large_image_gets_one_trial_and_then_long_grants_with_nothing_behind_them);
    tcase_add_test(tests, a_gpu_gets_a_full_batch_of_small_passes);
    tcase_add_loop_test(tests, light_items_are_kept_or_lost_together, 0, 8);
}
