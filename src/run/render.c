/* A render from start to end. Every rank runs this; the writer alone has an output, a scheduler and a writer
 * thread.
 */
#include "run/render.h"

#include "audit/audit.h"
#include "run/alarm.h"
#include "run/clock.h"
#include "run/memory.h"
#include "run/mpi_progress.h"
#include "run/render_context.h"
#include "run/summary.h"
#include "run/threads.h"
#include "run/tracers.h"
#include "run/watch.h"

#include <stdlib.h>

KilnRenderOptions kiln_render_defaults(void) {
    return (KilnRenderOptions){
        .first_pass = -1, .time_limit = INFINITY, .checkpoint_every = -1, .warnings = stderr};
}

static Scheduler *schedule(const WriterThread *writer, const RenderContext *rendering) {
    const Output *output = writer->output;
    const Result *result = output->result;
    int64_t item_count = 0;
    if (!rendering->untrained)
        reduction_plan(output->reduction, device_tiling(rendering->device), device_name(rendering->device));
    if (__builtin_mul_overflow(output->most_passes - result->passes, items_in_pass(&result->tiling),
                               &item_count))
        item_count = INT64_MAX;
    return scheduler_create(&(Workload){.tiling = result->tiling,
                                        .first_position = result->unfinished.items,
                                        .item_count = item_count - result->unfinished.items,
                                        .ranks = rendering->capacities,
                                        .rank_count = writer->context->ranks.count});
}

static void note_run(WriterThread *writer, const RenderContext *rendering) {
    Arena arena = {0};
    const Scene *scene = rendering->scene.scene;
    Result *result = writer->output->result;
    const char *slurm_job = getenv("SLURM_JOB_ID");
    bool was_mixed = result->mixed_devices;
    result_note_run(result,
                    (Provenance){.device = device_name(rendering->device),
                                 .slurm_job = slurm_job ? slurm_job : "",
                                 .integrator = scene->is_plain ? "plain" : "auto",
                                 .techniques = technique_names(device_techniques(rendering->device), &arena),
                                 .techniques_off = technique_names(rendering->scene.techniques_off, &arena),
                                 .ranks = writer->context->ranks.count,
                                 .threads = rendering->capacities[WRITER_RANK].threads,
                                 .setup_seconds = clock_now() - writer->timetable.start});
    arena_free(&arena);
    if (rendering->mixed_devices) result->mixed_devices = true;
    if (result->mixed_devices && !was_mixed && writer->options->warnings)
        (void)fprintf(
            writer->options->warnings,
            "kiln: not all samples come from %s, so the result is still unbiased, but another run will "
            "not repeat it to the bit\n",
            device_name(rendering->device));
}

static void *run_writer_thread(void *argument) {
    WriterThread *writer = argument;
    writer_thread_run(writer);
    watch_set_saving(writer->context->watch, false);
    return NULL;
}

static void *run_mpi_progress(void *queue) {
    mpi_progress_run(queue);
    return NULL;
}

static void trace_queue(WorkQueue *queue, const RenderContext *rendering, KilnError *error) {
    const Ranks *ranks = &queue->context->ranks;
    Thread mpi = {0};
    bool failed = ranks->count > 1 && !thread_start(&mpi, run_mpi_progress, queue, error);
    if (failed) work_queue_shut_down(queue);
    tracers_run(queue, rendering->device, rendering->capacities[ranks->number], error);
    if (failed) mpi_progress_run(queue); /* the other ranks must still learn that the run is over */
    thread_join(&mpi);
    if (queue->pool.exhausted || queue->splats.exhausted)
        fail(error, KILN_RUN_FAILED, "kiln: out of memory for the results of work items");
}

static void trace_as_worker(KilnContext *context, const RenderContext *rendering, double cpu_start,
                            KilnError *error) {
    WorkQueue queue;
    work_queue_open(&queue, context, cpu_start, device_tiling(rendering->device),
                    rendering->capacities[context->ranks.number], NULL, NULL);
    trace_queue(&queue, rendering, error);
    work_queue_close(&queue);
}

static void trace_as_writer(WriterThread *writer, const RenderContext *rendering, KilnError *error) {
    KilnContext *context = writer->context;
    WorkQueue queue;
    Scheduler *scheduler = schedule(writer, rendering);
    note_run(writer, rendering);
    work_queue_open(&queue, context, writer->timetable.cpu_start, &writer->output->result->tiling,
                    rendering->capacities[WRITER_RANK], scheduler, writer->output->reduction);
    writer->queue = &queue;
    watch_set_saving(context->watch, true);
    Thread thread;
    if (!thread_start(&thread, run_writer_thread, writer, error)) {
        watch_set_saving(context->watch, false);
        work_queue_shut_down(&queue);
    }
    trace_queue(&queue, rendering, error);
    thread_join(&thread);
    writer->queue = NULL;
    work_queue_close(&queue);
    scheduler_free(scheduler);
    if (!writer->items && clock_now() > writer->timetable.deadline && writer->options->warnings)
        (void)fputs(
            "kiln: no work item was finished within the time limit; give a longer one or, if paths are "
            "very long, set sampling.max_bounces\n",
            writer->options->warnings);
    if (writer->error.status != KILN_OK) fail(error, writer->error.status, "%s", writer->error.message);
}

/* Some of the fixes that change an answer show only once the scene is built. */
static void begin_output(const Description *job, const WriterThread *writer, const RenderContext *rendering,
                         KilnError *error) {
    Output *output = writer->output;
    if (result_take_corrections(output->result, output->path, &rendering->scene.tables.notes.corrections,
                                error) &&
        !writer->context->stop.requested && output_begin(output, error))
        for (size_t i = 0; i < job->sensor_count; i++)
            run_audit(job, &rendering->scene, i, device_light_path_rate(rendering->device, i),
                      rendering->capacities[WRITER_RANK].threads, &writer->context->stop.cancel,
                      &output->result->sensors[i].audit);
}

/* `writer` has a result on the writing rank only. */
static void trace(const KilnJob *loaded, WriterThread *writer, KilnError *error) {
    const Description *job = &loaded->description;
    KilnContext *context = loaded->context;
    RenderContext *rendering = loaded->rendering;
    const Result *result = writer->output->result;
    if (render_context_open(rendering, context, job, writer->options,
                            result ? result->provenance.device : NULL, error)) {
        if (check_memory(error) && result) begin_output(job, writer, rendering, error);
        bool agreed = ranks_agree(&context->ranks, error);
        if (agreed && result) trace_as_writer(writer, rendering, error);
        if (agreed && !result) trace_as_worker(context, rendering, writer->timetable.cpu_start, error);
    }
    if (writer->options->last_use) render_context_close(rendering);
}

/* A time limit waits for the run's first work item, but some scenes may never finish one. */
static double last_moment(Timetable timetable) {
    const double overtime = 1, shortest_run = 3; /* seconds */
    return timetable.least_passes ? INFINITY
                                  : fmax(timetable.deadline + overtime, timetable.start + shortest_run);
}

bool render_job(const KilnJob *job, const KilnRenderOptions *options, Timetable timetable, Result **result,
                KilnError *error) {
    KilnContext *context = job->context;
    Ranks *ranks = &context->ranks;
    bool is_writer = ranks_is_writer(ranks);
    Output output = {0};
    WriterThread writer = {.context = context, .output = &output, .options = options, .timetable = timetable};
    Alarm alarm;
    stop_rearm(&context->stop);
    if (alarm_set(&alarm, last_moment(timetable), &context->stop, error) && is_writer)
        output_open(&output, &job->description, options, error);
    if (ranks_agree(ranks, error)) {
        if (ranks_least(ranks, !context->stop.requested && !(is_writer && output.result->complete)))
            trace(job, &writer, error);
        else if (is_writer)
            output_save(&output, error);
        ranks_agree(ranks, error);
    }
    alarm_clear(&alarm);
    if (is_writer) output_end(&output, error);
    if (options->output) ranks_agree(ranks, error);
    *result = NULL;
    if (is_writer && error->status == KILN_OK) {
        summary_print(&writer);
        *result = output.result;
        output.result = NULL;
    }
    output_close(&output);
    return error->status == KILN_OK;
}

bool kiln_render(const KilnJob *job, const KilnRenderOptions *options, KilnResult **result,
                 KilnError *error) {
    bool first = !job->rendering->used;
    job->rendering->used = true;
    double start = clock_now() - (first ? job->load_seconds : 0);
    Timetable timetable = {start, start + options->time_limit, 0,
                           clock_cpu() - (first ? job->load_cpu_seconds : 0)};
    Result *rendered = NULL;
    if (render_job(job, options, timetable, &rendered, error)) {
        if (rendered) summary_judge(rendered, job, options->output, error);
        kiln_context_agree(job->context, error);
    }
    if (result)
        *result = rendered;
    else if (rendered)
        result_free(rendered);
    return error->status == KILN_OK;
}
