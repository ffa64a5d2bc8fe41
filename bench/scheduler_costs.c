#include "scheduler_costs.h"

#include "run/batch.h"
#include "run/clock.h"
#include "run/memory.h"
#include "run/messages.h"
#include "run/mpi_progress.h"
#include "run/output.h"
#include "run/ranks.h"
#include "run/render_context.h"

#include <string.h>

enum {
    LEAST_ITEMS = 64,
    MOST_TRACED = 300,
    REDUCTIONS = 20000,
    MESSAGES = 1000,
    MESSAGES_AT_ONCE = 8,
    PIECES_IN_LONG_MESSAGE = 16,
    GROUPS = 8,
    LEAST_SUMS = 1 << 20
};

/* In a large image only every so many tiles are traced, and each stands for those that follow it. */
static Batch *trace_items(const RenderContext *rendering, const Reduction *reduction, Costs *costs,
                          ResultPool *pool, KilnError *error) {
    int64_t stride = costs->item_count / MOST_TRACED | 1, count = (costs->item_count + stride - 1) / stride;
    Batch *batch = batch_create((Grant){.count = count});
    pool_take(pool, batch->results, count);
    for (int64_t i = 0; i < count; i++) {
        batch->items[i] = reduction_item(reduction, i * stride);
        if (!device_trace(rendering->device, 0, &batch->items[i], &batch->results[i], 1, error)) break;
    }
    batch_seal(batch, pool);
    for (int64_t i = 0; i < costs->item_count && !batch->cut_short; i++) {
        Piece *piece = &batch->pieces[i / stride];
        costs->item_seconds[i] = piece->work->seconds;
        costs->item_bytes[i] = (double)batch_packed_size(&(Batch){.pieces = piece, .piece_count = 1});
        costs->mean_item_seconds += costs->item_seconds[i] / (double)costs->item_count;
        costs->mean_item_bytes += costs->item_bytes[i] / (double)costs->item_count;
    }
    return batch;
}

static bool time_reduction_and_file(Output *output, const Batch *traced, Costs *costs, KilnError *error) {
    double start = 0;
    for (int64_t i = 0; i < costs->item_count + REDUCTIONS; i++) {
        if (i == costs->item_count) start = clock_cpu(); /* the first passes only touch the memory */
        if (!reduction_add(output->reduction, traced->pieces[i % traced->piece_count].work, 1, error))
            return false;
    }
    costs->reduction_seconds = (clock_cpu() - start) / REDUCTIONS;
    output->unsaved = true;
    start = clock_cpu();
    if (!output_save(output, error)) return false;
    costs->write_seconds = clock_cpu() - start;
    costs->file_bytes = result_file_bytes(&output->result->job, output->result->passes);
    return remove(output->path) == 0;
}

/* Each pass gets one group, which also has its quanta turned into values. */
static bool time_groups(Output *output, Costs *costs, KilnError *error) {
    Arena arena = {0};
    SensorGrid grid = costs->grid;
    grid.light_paths = 1, grid.quantum = 1;
    size_t count = (size_t)tiling_of(&grid, 1, 1).splat_sums;
    SplatSums *sums = splat_sums_create(count, &arena);
    for (int i = 0; sums && i <= GROUPS; i++) {
        double start = clock_cpu();
        sensor_add_splats(output->result->sensors, &grid, sums, true, true);
        if (i)
            costs->group_seconds +=
                (clock_cpu() - start) / GROUPS / (double)count; /* the first touches the memory */
    }
    arena_free(&arena);
    return sums || out_of_memory(error);
}

static const Message *await_message(Messages *messages, double *seconds) {
    for (;;) {
        double start = clock_cpu();
        const Message *message = messages_receive(messages);
        *seconds += clock_cpu() - start;
        if (message) return message;
        clock_sleep(0.001);
    }
}

static void send_messages(Messages *messages, const char *bytes, size_t size) {
    double ignored = 0;
    for (int sent = 0; sent < MESSAGES + MESSAGES_AT_ONCE; sent++) {
        if (sent >= MESSAGES_AT_ONCE) await_message(messages, &ignored);
        if (sent >= MESSAGES) continue;
        Message *message = messages_new(messages, WRITER_RANK, 0, size);
        memcpy(message->bytes, bytes, size);
        messages_send(messages, message);
    }
}

/* The messages are batches or, if there are `sums`, parts of splat sums. */
static double answer_messages(Messages *messages, ResultPool *pool, SplatSums *sums) {
    double seconds = 0;
    for (int i = 0; i < MESSAGES; i++) {
        const Message *message = await_message(messages, &seconds);
        double start = clock_cpu();
        if (sums)
            splat_sums_add(sums, (size_t)i % (splat_sums_count(sums) / PART_SUMS) * PART_SUMS,
                           (const int64_t *)message->bytes, PART_SUMS);
        else
            batch_free(batch_unpack(message->bytes, pool), pool);
        messages_send(messages, messages_new(messages, message->peer, 0, 0));
        seconds += clock_cpu() - start;
    }
    return seconds / MESSAGES;
}

/* The writer's time to receive these bytes from the other rank, take them in and send a word back. */
static double time_bytes(Ranks *ranks, const char *bytes, size_t size, ResultPool *pool, SplatSums *sums) {
    Messages messages = {.ranks = ranks};
    double seconds = 0;
    if (ranks_is_writer(ranks))
        seconds = answer_messages(&messages, pool, sums);
    else
        send_messages(&messages, bytes, size);
    while (messages_busy(&messages)) messages_receive(&messages);
    messages_close(&messages);
    return seconds;
}

static double time_exchange(Ranks *ranks, const Batch *batch, ResultPool *pool) {
    size_t size = batch_packed_size(batch);
    ranks_broadcast(ranks, &size, sizeof size, WRITER_RANK);
    char *bytes = allocate(size, 1);
    if (ranks_is_writer(ranks)) batch_pack(batch, bytes);
    ranks_broadcast(ranks, bytes, size, WRITER_RANK);
    double seconds = time_bytes(ranks, bytes, size, pool, NULL);
    free(bytes);
    return seconds;
}

static void time_splat_parts(Ranks *ranks, Costs *costs) {
    Arena arena = {0};
    size_t count = (size_t)costs->grid.width * (size_t)costs->grid.height * SPECTRUM_SAMPLES + LEAST_SUMS;
    size_t size = PART_SUMS * sizeof(int64_t);
    SplatSums *sums = memory_or_exit(splat_sums_create(count, &arena));
    memset(splat_sums_values(sums), 1, count * sizeof(int64_t));
    costs->splat_byte_seconds =
        time_bytes(ranks, arena_take(&arena, size, 1), size, NULL, sums) / (double)size;
    arena_free(&arena);
}

static void time_messages(Ranks *ranks, const Batch *traced, Costs *costs, ResultPool *pool) {
    Piece pieces[PIECES_IN_LONG_MESSAGE] = {0};
    Batch message = {.pieces = pieces};
    double empty = time_exchange(ranks, &message, pool);
    for (; traced && message.piece_count < PIECES_IN_LONG_MESSAGE; message.piece_count++)
        pieces[message.piece_count] =
            traced->pieces[message.piece_count * traced->piece_count / PIECES_IN_LONG_MESSAGE];
    costs->message_seconds = empty / 2;
    costs->byte_seconds =
        (time_exchange(ranks, &message, pool) - empty) / (double)batch_packed_size(&message);
    time_splat_parts(ranks, costs);
}

static Batch *measure_on_writer(const Description *job, const RenderContext *rendering,
                                const KilnRenderOptions *options, Costs *costs, ResultPool *pool,
                                KilnError *error) {
    int tiles = costs->tiling.tile_count;
    costs->item_count = (int64_t)(LEAST_ITEMS + tiles - 1) / tiles * tiles;
    costs->item_seconds = allocate((size_t)costs->item_count, sizeof(double));
    costs->item_bytes = allocate((size_t)costs->item_count, sizeof(double));
    Output output;
    Batch *traced = output_open(&output, job, options, error)
                        ? trace_items(rendering, output.reduction, costs, pool, error)
                        : NULL;
    if (traced && error->status == KILN_OK && time_reduction_and_file(&output, traced, costs, error))
        time_groups(&output, costs, error);
    output_close(&output);
    return traced;
}

bool costs_measure(const KilnJob *loaded, const char *scratch, Costs *costs, KilnError *error) {
    Ranks *ranks = &loaded->context->ranks;
    Description job = loaded->description;
    const int *crop = job.sensors->image.crop;
    *costs = (Costs){.grid = {.width = crop[2] - crop[0],
                              .height = crop[3] - crop[1],
                              .tallies = CAMERA_TALLIES | job.sensors->image.layers}};
    job.sensor_count = 1;
    Tiling tiling = tiling_of(&costs->grid, 1, job.sampling.spp_per_pass);
    job.sampling.spp_per_pass = slice_start(&tiling, 1);
    job.sampling.passes = INT32_MAX;
    SensorSpec camera = *job.sensors;
    camera.target_error = 0;
    job.sensors = &camera;
    costs->tiling = tiling_of(&costs->grid, 1, job.sampling.spp_per_pass);

    KilnRenderOptions options = kiln_render_defaults();
    options.threads = 1;
    options.output = scratch;
    ResultPool pool;
    pool_open(&pool, costs->tiling.tile_values);
    RenderContext rendering = {0};
    Batch *traced = NULL;
    if (render_context_open(&rendering, loaded->context, &job, &options, NULL, error) &&
        ranks_is_writer(ranks))
        traced = measure_on_writer(&job, &rendering, &options, costs, &pool, error);
    if (ranks_agree(ranks, error)) time_messages(ranks, traced, costs, &pool);
    if (traced) batch_free(traced, &pool);
    pool_close(&pool);
    render_context_close(&rendering);
    return error->status == KILN_OK;
}

void costs_free(Costs *costs) {
    free(costs->item_seconds);
    free(costs->item_bytes);
}
