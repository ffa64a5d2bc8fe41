#include "run/writer_thread.h"

#include "run/checkpoints.h"
#include "run/clock.h"
#include "run/progress.h"

/* How often the clock and the stop request are looked at while no batch comes. */
static const double TICK_SECONDS = 0.05;
/* After a stop, how long to wait for the finished items of outstanding batches. A dead rank must not hold up
 * the file.
 */
static const double GRACE_SECONDS = 0.2;

typedef enum { GO_ON, END, BROKEN } Outcome;

static Outcome reduce_work(WriterThread *writer, const WorkResult *work, int64_t items) {
    if (!output_add(writer->output, work, items, &writer->error)) return BROKEN;
    writer->items += items;
    writer->samples += work->samples;
    return GO_ON;
}

/* A group's sums cannot be taken apart, so they are added only with its last piece. */
static Outcome reduce_light_items(WriterThread *writer, const Piece *piece, bool group_goes_on) {
    work_add_counts(&writer->group, piece->work);
    writer->group_items += piece->items;
    if (group_goes_on) return GO_ON;
    writer->group.splats = work_queue_group_sums(writer->queue, piece->group);
    if (!writer->group.splats) return END;
    Outcome outcome = reduce_work(writer, &writer->group, writer->group_items);
    work_queue_release_sums(writer->queue, writer->group.splats);
    writer->group = (WorkResult){0};
    writer->group_items = 0;
    return outcome;
}

static Outcome reduce_batch(WriterThread *writer, const Batch *batch) {
    Output *output = writer->output;
    for (int64_t i = 0; i < batch->piece_count && !output->result->complete; i++) {
        const Piece *piece = &batch->pieces[i];
        Outcome outcome = piece->is_light ? reduce_light_items(writer, piece, batch->grant.group_goes_on)
                                          : reduce_work(writer, piece->work, piece->items);
        if (outcome != GO_ON) return outcome;
    }
    /* Nothing that comes after a gap can be added in order. */
    return output->result->complete || batch->cut_short ? END : GO_ON;
}

static Outcome reduce_next(WriterThread *writer, double patience) {
    Batch *batch = work_queue_oldest(writer->queue, patience);
    if (!batch) return GO_ON;
    double start = clock_now();
    Outcome outcome = reduce_batch(writer, batch);
    work_queue_release(writer->queue, batch);
    writer->reduction_seconds += clock_now() - start;
    return outcome;
}

static bool save(WriterThread *writer) {
    Provenance *provenance = &writer->output->result->provenance;
    provenance->wall_seconds = clock_now() - writer->timetable.start;
    provenance->cpu_seconds = work_queue_cpu_seconds(writer->queue);
    return output_save(writer->output, &writer->error);
}

static bool must_stop(WriterThread *writer, double now) {
    bool made_progress =
        writer->items > 0 && writer->output->result->passes >= writer->timetable.least_passes;
    return writer->context->stop.requested || work_queue_shutting_down(writer->queue) ||
           (now >= writer->timetable.deadline && made_progress);
}

static Outcome reduce_until_stopped(WriterThread *writer, Progress *progress) {
    Checkpoints checkpoints = checkpoints_start(writer->options->checkpoint_every, clock_now());
    for (;;) {
        Outcome outcome = reduce_next(writer, TICK_SECONDS);
        double now = clock_now(), bytes = output_checkpoint_bytes(writer->output);
        if (outcome != GO_ON || must_stop(writer, now)) return outcome;
        progress_update(progress, writer->output, now);
        if (!writer->output->unsaved || !checkpoint_is_due(&checkpoints, now, bytes)) continue;
        if (!save(writer)) return BROKEN;
        double ended = clock_now(), stalled = ended - fmax(work_queue_stalled_since(writer->queue), now);
        checkpoints.last = (CheckpointWrite){now, ended, fmax(stalled, 0), bytes};
    }
}

void writer_thread_run(WriterThread *writer) {
    Progress progress = progress_start(writer->options->progress, writer->output);
    Outcome outcome = reduce_until_stopped(writer, &progress);
    work_queue_shut_down(writer->queue);
    double last_call = clock_now() + GRACE_SECONDS;
    while (outcome == GO_ON && !work_queue_idle(writer->queue) && clock_now() < last_call)
        outcome = reduce_next(writer, TICK_SECONDS);
    writer->tracing_seconds = clock_now() - progress.start;
    progress_end(&progress);
    if (outcome != BROKEN) save(writer);
}
