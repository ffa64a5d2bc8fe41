#include "run/batch.h"

#include "suite.h"

#include <stdlib.h>

enum { SLICES = 4, VALUES = 16 }; /* of each tile, and of each result */

static ResultPool pool;

/* Item n uses n + 1 values, each of which is n + 1. */
static Batch *traced(int64_t first, int64_t count) {
    pool_open(&pool, VALUES);
    Batch *batch = batch_create((Grant){.serial = 7, .first = first, .count = count, .rank = 3});
    pool_take(&pool, batch->results, count);
    for (int64_t i = 0; i < count; i++) {
        int64_t n = first + i;
        WorkResult *work = batch->results[i];
        batch->items[i] = (WorkItem){.tile = (int32_t)(n / SLICES), .slice = n % SLICES};
        *work = (WorkResult){
            .finished = true, .count = (int32_t)n + 1, .samples = 10, .seconds = 1, .values = work->values};
        for (int at = 0; at < VALUES; at++) work->values[at] = at <= n ? (double)n + 1 : 1e9;
    }
    return batch;
}

static Batch *sealed_and_sent(Batch *batch) {
    batch_seal(batch, &pool);
    char *bytes = malloc(batch_packed_size(batch));
    batch_pack(batch, bytes);
    Batch *copy = batch_unpack(bytes, &pool);
    free(bytes);
    batch_free(batch, &pool);
    return copy;
}

static void finish(Batch *batch) {
    batch_free(batch, &pool);
    pool_close(&pool);
}

START_TEST(only_slices_from_a_tiles_first_are_summed) {
    Batch *batch = traced(2, 5);
    batch->results[3]->nonfinite = 2;
    batch->results[3]->nonfinite_x = 33;
    batch = sealed_and_sent(batch);
    ck_assert_int_eq(batch->grant.serial, 7);
    ck_assert_int_eq(batch->piece_count, 3);
    ck_assert(batch->pieces[0].items == 1 && batch->pieces[1].items == 1 && !batch->cut_short);
    ck_assert_double_eq(batch->pieces[1].work->values[3], 4);

    const WorkResult *sum = batch->pieces[2].work;
    ck_assert_int_eq(batch->pieces[2].items, 3);
    ck_assert_double_eq(sum->values[4], 5 + 6 + 7);
    ck_assert(sum->samples == 30 && sum->nonfinite == 2 && sum->nonfinite_x == 33 && sum->count == 7);
    ck_assert(sum->values[5] == 6 + 7 && sum->values[6] == 7);
    finish(batch);
}
END_TEST

START_TEST(a_batch_ends_before_its_first_unfinished_item) {
    Batch *batch = traced(0, 8);
    batch->results[_i]->finished = false;
    batch = sealed_and_sent(batch);
    int64_t slices = 0;
    for (int64_t i = 0; i < batch->piece_count; i++) slices += batch->pieces[i].items;
    ck_assert(batch->cut_short);
    ck_assert_int_eq(slices, _i);
    finish(batch);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, only_slices_from_a_tiles_first_are_summed);
    tcase_add_loop_test(tests, a_batch_ends_before_its_first_unfinished_item, 0, 8);
}
