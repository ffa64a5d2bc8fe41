#include "run/mpi_progress.h"

#include "run/clock.h"
#include "run/messages.h"

#include <math.h>

/* A run ends with a last message from the writer to each rank, and one back. */
enum { TAG_REQUEST, TAG_BATCH, TAG_SPLATS, TAG_END };

static const double SHORTEST_POLL_SECONDS = 0.0005;

typedef struct {
    int64_t group;
    size_t first;
    int64_t sums[]; /* zeros at the end are left off */
} SplatPart;

typedef struct {
    WorkQueue *queue;
    Messages messages;
    bool writer, sent_end;
    int ends_awaited;
    double cpu_reported, last_message;
    BatchList streaming; /* sealed batches whose splat sums are not all sent */
    int64_t piece;       /* how far the first of them has come */
    size_t sums_sent;
} MpiProgress;

static void send_empty(MpiProgress *mpi, int rank, int tag) {
    messages_send(&mpi->messages, messages_new(&mpi->messages, rank, tag, 0));
}

static void send_batch(MpiProgress *mpi, Batch *batch) {
    if (!mpi->writer) {
        batch->cpu_seconds = clock_cpu() - mpi->cpu_reported;
        mpi->cpu_reported += batch->cpu_seconds;
    }
    Message *message = messages_new(&mpi->messages, mpi->writer ? batch->grant.rank : WRITER_RANK, TAG_BATCH,
                                    batch_packed_size(batch));
    batch_pack(batch, message->bytes);
    messages_send(&mpi->messages, message);
    batch_free(batch, &mpi->queue->pool);
}

static void send_part(MpiProgress *mpi, const Piece *piece, size_t first, size_t count) {
    const int64_t *sums = splat_sums_values(piece->work->splats) + first;
    while (count && !sums[count - 1]) count--;
    if (!count) return;
    Message *message =
        messages_new(&mpi->messages, WRITER_RANK, TAG_SPLATS, sizeof(SplatPart) + count * sizeof *sums);
    SplatPart *part = (SplatPart *)message->bytes;
    *part = (SplatPart){piece->group, first};
    splat_sums_move(piece->work->splats, first, count, part->sums, false);
    messages_send(&mpi->messages, message);
}

static void take_part(MpiProgress *mpi, const Message *message) {
    const SplatPart *part = (const SplatPart *)message->bytes;
    SplatSums *sums = work_queue_group_sums(mpi->queue, part->group);
    if (sums)
        splat_sums_add(sums, part->first, part->sums, (message->size - sizeof *part) / sizeof *part->sums);
}

static void stream_batches(MpiProgress *mpi) {
    size_t size = mpi->queue->splats.size;
    while (mpi->streaming.first && messages_bytes_under_way(&mpi->messages) <= LONG_MESSAGE_BYTES) {
        Batch *batch = mpi->streaming.first;
        if (mpi->piece == batch->piece_count) {
            send_batch(mpi, batch_list_pop(&mpi->streaming));
            mpi->piece = 0;
        } else if (batch->pieces[mpi->piece].is_light && mpi->sums_sent < size) {
            size_t count = size - mpi->sums_sent < PART_SUMS ? size - mpi->sums_sent : PART_SUMS;
            send_part(mpi, &batch->pieces[mpi->piece], mpi->sums_sent, count);
            mpi->sums_sent += count;
        } else {
            if (mpi->sums_sent) work_queue_release_sums(mpi->queue, batch->pieces[mpi->piece].work->splats);
            mpi->piece++;
            mpi->sums_sent = 0;
        }
    }
}

static void send_outbox(MpiProgress *mpi, Outbox outbox) {
    if (outbox.requests || outbox.batches.first) mpi->last_message = clock_now();
    for (int i = 0; i < outbox.requests; i++) send_empty(mpi, WRITER_RANK, TAG_REQUEST);
    for (Batch *batch; (batch = batch_list_pop(&outbox.batches));) {
        if (batch->light_results)
            batch_list_push(&mpi->streaming, batch);
        else
            send_batch(mpi, batch);
    }
    stream_batches(mpi);
    if (mpi->sent_end || mpi->streaming.first || !(mpi->writer ? outbox.closing : outbox.drained)) return;
    mpi->sent_end = true;
    if (!mpi->writer) send_empty(mpi, WRITER_RANK, TAG_END);
    for (int rank = 1; mpi->writer && rank < mpi->messages.ranks->count; rank++)
        send_empty(mpi, rank, TAG_END);
}

static void take_message(MpiProgress *mpi, const Message *message) {
    mpi->last_message = clock_now();
    if (message->tag == TAG_REQUEST) {
        work_queue_receive_request(mpi->queue, message->peer);
    } else if (message->tag == TAG_BATCH) {
        work_queue_receive_batch(mpi->queue, batch_unpack(message->bytes, &mpi->queue->pool));
    } else if (message->tag == TAG_SPLATS) {
        take_part(mpi, message);
    } else {
        mpi->ends_awaited--;
        work_queue_shut_down(mpi->queue);
    }
}

/* Each waking costs the tracers some microseconds, so sleeps lengthen while it is quiet. But a long message
 * moves only while both ends are calling MPI. */
static double poll_seconds(const MpiProgress *mpi) {
    if (messages_bytes_under_way(&mpi->messages) > LONG_MESSAGE_BYTES) return STREAMING_POLL_SECONDS;
    return fmin(fmax(clock_now() - mpi->last_message, SHORTEST_POLL_SECONDS), LONGEST_POLL_SECONDS);
}

void mpi_progress_run(WorkQueue *queue) {
    Ranks *ranks = &queue->context->ranks;
    bool writer = ranks_is_writer(ranks);
    MpiProgress mpi = {.queue = queue,
                       .messages = {.ranks = ranks, .channel = CHANNEL_WORK},
                       .cpu_reported = queue->cpu_start,
                       .writer = writer,
                       .ends_awaited = writer ? ranks->count - 1 : 1};
    for (double wait = 0; mpi.ends_awaited > 0 || !mpi.sent_end || messages_busy(&mpi.messages);) {
        send_outbox(&mpi, work_queue_collect(queue, wait));
        const Message *message = messages_receive(&mpi.messages);
        if (message) take_message(&mpi, message);
        wait = message ? 0 : poll_seconds(&mpi);
    }
    messages_close(&mpi.messages);
}
