#include "run/parcel.h"

#include "suite.h"

#include <stdlib.h>

/* Two tiles of 4 slices: 32 x 32 and 8 x 32. */
enum { WIDTH = 40, HEIGHT = 32, SPP = 128, SLICES = 4, SMALL_TILE = 8 * 32 };

static ResultPool pool;

/* Item n has every pixel n + 1, and n + 1 rows of bounces that hold 1. */
static Parcel *traced(int64_t first, int64_t count) {
    pool_open(&pool);
    Parcel *parcel = parcel_create((Grant){.serial = 7, .first = first, .count = count, .rank = 3});
    pool_take(&pool, parcel->results, count);
    for (int64_t i = 0; i < count; i++) {
        int64_t n = first + i;
        WorkResult *work = parcel->results[i];
        parcel->items[i] = (WorkItem){.tile = (int32_t)(n / SLICES), .slice = n % SLICES};
        *work = (WorkResult){.finished = true, .bounce_rows = (int32_t)n + 1, .samples = 10, .seconds = 1};
        for (int p = 0; p < TILE_PIXELS; p++) work->pixels[p][2] = (double)n + 1;
        for (int row = 0; row < BOUNCE_ROWS; row++) work->bounces[row][0] = row <= n ? 1 : 1e9;
    }
    return parcel;
}

static Parcel *sealed_and_sent(Parcel *parcel) {
    Tiling tiling = tiling_of(WIDTH, HEIGHT, SPP);
    parcel_seal(parcel, &tiling, &pool);
    char *bytes = malloc(parcel_packed_size(parcel));
    parcel_pack(parcel, bytes);
    Parcel *copy = parcel_unpack(bytes, &pool);
    free(bytes);
    parcel_free(parcel, &pool);
    return copy;
}

static void finish(Parcel *parcel) {
    parcel_free(parcel, &pool);
    pool_close(&pool);
}

START_TEST(only_slices_from_a_tiles_first_are_summed) {
    Parcel *parcel = traced(2, 5);
    parcel->results[3]->nonfinite = 2;
    parcel->results[3]->nonfinite_x = 33;
    parcel = sealed_and_sent(parcel);
    ck_assert_int_eq(parcel->grant.serial, 7);
    ck_assert_int_eq(parcel->piece_count, 3);
    ck_assert(parcel->pieces[0].slices == 1 && parcel->pieces[1].slices == 1 && !parcel->cut_short);
    ck_assert_double_eq(parcel->pieces[1].work->pixels[TILE_PIXELS - 1][2], 4);

    const WorkResult *sum = parcel->pieces[2].work;
    ck_assert_int_eq(parcel->pieces[2].slices, 3);
    ck_assert_double_eq(sum->pixels[SMALL_TILE - 1][2], 5 + 6 + 7);
    ck_assert(sum->samples == 30 && sum->nonfinite == 2 && sum->nonfinite_x == 33 && sum->bounce_rows == 7);
    ck_assert(sum->bounces[4][0] == 3 && sum->bounces[5][0] == 2 && sum->bounces[6][0] == 1);
    finish(parcel);
}
END_TEST

START_TEST(a_parcel_ends_before_its_first_unfinished_item) {
    Parcel *parcel = traced(0, 8);
    parcel->results[_i]->finished = false;
    parcel = sealed_and_sent(parcel);
    int64_t slices = 0;
    for (int64_t i = 0; i < parcel->piece_count; i++) slices += parcel->pieces[i].slices;
    ck_assert(parcel->cut_short);
    ck_assert_int_eq(slices, _i);
    finish(parcel);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, only_slices_from_a_tiles_first_are_summed);
    tcase_add_loop_test(tests, a_parcel_ends_before_its_first_unfinished_item, 0, 8);
}
