#include "scheduler_costs.h"

#include "run/clock.h"
#include "run/memory.h"
#include "run/output.h"
#include "run/parcel.h"
#include "run/post.h"
#include "run/ranks.h"
#include "run/rig.h"

#include <string.h>

enum { LEAST_ITEMS = 128, FOLDS = 20000, LETTERS = 2000, LETTERS_AT_ONCE = 8, PIECES_IN_LONG_LETTER = 16 };

static Parcel *trace_items(const Rig *rig, const Fold *fold, Costs *costs, ResultPool *pool,
                           KilnError *error) {
    Parcel *parcel = parcel_create((Grant){.count = costs->item_count});
    pool_take(pool, parcel->results, costs->item_count);
    for (int64_t i = 0; i < costs->item_count; i++) {
        parcel->items[i] = fold_item(fold, i);
        double start = clock_cpu();
        if (!device_trace(rig->device, 0, &parcel->items[i], &parcel->results[i], 1, error)) break;
        costs->item_seconds[i] = clock_cpu() - start;
        costs->mean_item_seconds += costs->item_seconds[i] / (double)costs->item_count;
    }
    parcel_seal(parcel, &costs->tiling, pool);
    for (int64_t i = 0; i < parcel->piece_count; i++) {
        costs->item_bytes[i] =
            (double)parcel_packed_size(&(Parcel){.pieces = &parcel->pieces[i], .piece_count = 1});
        costs->mean_item_bytes += costs->item_bytes[i] / (double)costs->item_count;
    }
    return parcel;
}

static bool time_fold_and_file(Output *output, const Parcel *traced, Costs *costs, KilnError *error) {
    int64_t folds = (FOLDS / traced->piece_count + 1) * traced->piece_count;
    double start = 0;
    for (int64_t i = -traced->piece_count; i < folds; i++) {
        if (i == 0) start = clock_cpu(); /* the first round only touches the memory */
        if (!fold_add(output->fold, traced->pieces[(i + folds) % traced->piece_count].work, 1, error))
            return false;
    }
    costs->fold_seconds = (clock_cpu() - start) / (double)folds;
    start = clock_now();
    if (!output_save(output, error)) return false;
    costs->write_seconds = clock_now() - start;
    return remove(output->path) == 0;
}

/* The receiver's time for one letter, when letters are always waiting. Its time while none is does not count.
 */
static double time_letters(const Parcel *parcel, ResultPool *pool) {
    size_t size = rank_number() == WRITER_RANK ? parcel_packed_size(parcel) : 0;
    ranks_broadcast(&size, sizeof size, WRITER_RANK);
    char *bytes = allocate(size, 1);
    if (rank_number() == WRITER_RANK) parcel_pack(parcel, bytes);
    ranks_broadcast(bytes, size, WRITER_RANK);
    Post post = {0};
    double seconds = 0;
    for (int done = 0; done < LETTERS; done += LETTERS_AT_ONCE) {
        for (int i = 0; rank_number() != WRITER_RANK && i < LETTERS_AT_ONCE; i++) {
            Letter *letter = post_blank(&post, WRITER_RANK, 0, size);
            memcpy(letter->bytes, bytes, size);
            post_send(&post, letter);
        }
        ranks_least(0);
        for (int got = 0; rank_number() == WRITER_RANK ? got < LETTERS_AT_ONCE : post_busy(&post);) {
            double start = clock_cpu();
            const Letter *letter = post_receive(&post);
            if (letter) parcel_free(parcel_unpack(letter->bytes, pool), pool);
            seconds += clock_cpu() - start;
            got += letter != NULL;
            if (!letter) clock_sleep(0.0005);
        }
    }
    post_close(&post);
    free(bytes);
    return seconds / LETTERS;
}

static void time_mail(const Parcel *traced, Costs *costs, ResultPool *pool) {
    Piece pieces[PIECES_IN_LONG_LETTER] = {0};
    Parcel letter = {.pieces = pieces};
    costs->letter_seconds = time_letters(&letter, pool);
    for (; traced && letter.piece_count < PIECES_IN_LONG_LETTER; letter.piece_count++)
        pieces[letter.piece_count] =
            traced->pieces[letter.piece_count * traced->piece_count / PIECES_IN_LONG_LETTER];
    costs->byte_seconds =
        (time_letters(&letter, pool) - costs->letter_seconds) / (double)parcel_packed_size(&letter);
}

static Parcel *measure_on_writer(const Description *job, const Rig *rig, const KilnRenderOptions *options,
                                 Costs *costs, ResultPool *pool, KilnError *error) {
    int tiles = costs->tiling.tile_count;
    costs->item_count = (int64_t)(LEAST_ITEMS + tiles - 1) / tiles * tiles;
    costs->item_seconds = allocate((size_t)costs->item_count, sizeof(double));
    costs->item_bytes = allocate((size_t)costs->item_count, sizeof(double));
    Output output;
    Parcel *traced =
        output_open(&output, job, options, error) ? trace_items(rig, output.fold, costs, pool, error) : NULL;
    if (traced && error->status == KILN_OK) time_fold_and_file(&output, traced, costs, error);
    output_close(&output);
    return traced;
}

bool costs_measure(const Description *whole_job, const char *scratch, Costs *costs, KilnError *error) {
    Description job = *whole_job;
    const int *crop = job.image.crop;
    Tiling tiling = tiling_of(crop[2] - crop[0], crop[3] - crop[1], job.sampling.spp_per_pass);
    job.sampling.spp_per_pass = slice_start(&tiling, 1);
    job.sampling.passes = INT32_MAX;
    job.sampling.target_error = 0;
    *costs = (Costs){.tiling = tiling_of(tiling.width, tiling.height, job.sampling.spp_per_pass)};

    KilnRenderOptions options = kiln_render_defaults();
    options.threads = 1;
    options.output = scratch;
    ResultPool pool;
    pool_open(&pool);
    Rig rig;
    Parcel *traced = NULL;
    if (rig_open(&rig, &job, &options, NULL, error) && rank_number() == WRITER_RANK)
        traced = measure_on_writer(&job, &rig, &options, costs, &pool, error);
    if (kiln_agree(error)) time_mail(traced, costs, &pool);
    if (traced) parcel_free(traced, &pool);
    pool_close(&pool);
    rig_close(&rig);
    return error->status == KILN_OK;
}

void costs_free(Costs *costs) {
    free(costs->item_seconds);
    free(costs->item_bytes);
}
