#include "scheduler_costs.h"

#include "run/clock.h"
#include "run/memory.h"
#include "run/output.h"
#include "run/parcel.h"
#include "run/post.h"
#include "run/ranks.h"
#include "run/rig.h"

#include <string.h>

enum {
    LEAST_ITEMS = 64,
    MOST_TRACED = 300,
    FOLDS = 20000,
    LETTERS = 1000,
    LETTERS_AT_ONCE = 8,
    PIECES_IN_LONG_LETTER = 16
};

/* In a large image only every so many tiles are traced, and each stands for those that follow it. */
static Parcel *trace_items(const Rig *rig, const Fold *fold, Costs *costs, ResultPool *pool,
                           KilnError *error) {
    int64_t stride = costs->item_count / MOST_TRACED | 1, count = (costs->item_count + stride - 1) / stride;
    Parcel *parcel = parcel_create((Grant){.count = count});
    pool_take(pool, parcel->results, count);
    for (int64_t i = 0; i < count; i++) {
        parcel->items[i] = fold_item(fold, i * stride);
        if (!device_trace(rig->device, 0, &parcel->items[i], &parcel->results[i], 1, error)) break;
    }
    parcel_seal(parcel, &costs->tiling, pool);
    for (int64_t i = 0; i < costs->item_count && !parcel->cut_short; i++) {
        Piece *piece = &parcel->pieces[i / stride];
        costs->item_seconds[i] = piece->work->seconds;
        costs->item_bytes[i] = (double)parcel_packed_size(&(Parcel){.pieces = piece, .piece_count = 1});
        costs->mean_item_seconds += costs->item_seconds[i] / (double)costs->item_count;
        costs->mean_item_bytes += costs->item_bytes[i] / (double)costs->item_count;
    }
    return parcel;
}

static bool time_fold_and_file(Output *output, const Parcel *traced, Costs *costs, KilnError *error) {
    double start = 0;
    for (int64_t i = 0; i < costs->item_count + FOLDS; i++) {
        if (i == costs->item_count) start = clock_cpu(); /* the first passes only touch the memory */
        if (!fold_add(output->fold, traced->pieces[i % traced->piece_count].work, 1, error)) return false;
    }
    costs->fold_seconds = (clock_cpu() - start) / FOLDS;
    start = clock_cpu();
    if (!output_save(output, error)) return false;
    costs->write_seconds = clock_cpu() - start;
    costs->file_bytes = result_file_bytes(&output->result->job, output->result->passes);
    return remove(output->path) == 0;
}

static const Letter *await_letter(Post *post, double *seconds) {
    for (;;) {
        double start = clock_cpu();
        const Letter *letter = post_receive(post);
        *seconds += clock_cpu() - start;
        if (letter) return letter;
        clock_sleep(0.001);
    }
}

static void send_letters(Post *post, const char *bytes, size_t size) {
    double ignored = 0;
    for (int sent = 0; sent < LETTERS + LETTERS_AT_ONCE; sent++) {
        if (sent >= LETTERS_AT_ONCE) await_letter(post, &ignored);
        if (sent >= LETTERS) continue;
        Letter *letter = post_blank(post, WRITER_RANK, 0, size);
        memcpy(letter->bytes, bytes, size);
        post_send(post, letter);
    }
}

static double answer_letters(Post *post, ResultPool *pool) {
    double seconds = 0;
    for (int i = 0; i < LETTERS; i++) {
        const Letter *letter = await_letter(post, &seconds);
        double start = clock_cpu();
        parcel_free(parcel_unpack(letter->bytes, pool), pool);
        post_send(post, post_blank(post, letter->peer, 0, 0));
        seconds += clock_cpu() - start;
    }
    return seconds / LETTERS;
}

/* The writer's time to receive this parcel from the other rank, unpack it and send a word back. */
static double time_exchange(const Parcel *parcel, ResultPool *pool) {
    size_t size = parcel_packed_size(parcel);
    ranks_broadcast(&size, sizeof size, WRITER_RANK);
    char *bytes = allocate(size, 1);
    if (rank_number() == WRITER_RANK) parcel_pack(parcel, bytes);
    ranks_broadcast(bytes, size, WRITER_RANK);
    Post post = {0};
    double seconds = 0;
    if (rank_number() == WRITER_RANK)
        seconds = answer_letters(&post, pool);
    else
        send_letters(&post, bytes, size);
    while (post_busy(&post)) post_receive(&post);
    post_close(&post);
    free(bytes);
    return seconds;
}

static void time_mail(const Parcel *traced, Costs *costs, ResultPool *pool) {
    Piece pieces[PIECES_IN_LONG_LETTER] = {0};
    Parcel letter = {.pieces = pieces};
    double empty = time_exchange(&letter, pool);
    for (; traced && letter.piece_count < PIECES_IN_LONG_LETTER; letter.piece_count++)
        pieces[letter.piece_count] =
            traced->pieces[letter.piece_count * traced->piece_count / PIECES_IN_LONG_LETTER];
    costs->letter_seconds = empty / 2;
    costs->byte_seconds = (time_exchange(&letter, pool) - empty) / (double)parcel_packed_size(&letter);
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
