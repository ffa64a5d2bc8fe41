/* Traces one work item. Records flow between stages through queues:
 *
 *     camera -> paths <-> surfaces ----------------> shadows -> film
 *                 '-----> vertices -> subpaths ---^
 *
 * Surfaces and vertices also feed the manifold stage, which adds to the film itself.
 * An item of light paths has stages of its own: see light_stage.h and gather_stage.h.
 * The plain integrator needs no queues: the camera stage hands it each packet.
 * The order of work depends only on the item, so the same item always gives the same bits. */
#ifndef KILN_TRANSPORT_WAVEFRONT_TRACE_H
#define KILN_TRANSPORT_WAVEFRONT_TRACE_H

#include "transport/wavefront/camera_stage.h"
#include "transport/wavefront/light_stage.h"
#include "transport/wavefront/manifold_stage.h"
#include "transport/wavefront/path_stage.h"
#include "transport/wavefront/shadow_stage.h"
#include "transport/wavefront/subpath_stage.h"
#include "transport/wavefront/surface_stage.h"

KILN_FN Queue empty_queue(uint32_t (*words)[QUEUE_STRIDE], int first, int last) {
    Queue queue = {words[0], 0, first, last, false};
    return queue;
}

KILN_FN void open_queues(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    Workspace *w = tracer->workspace;
    int first = has_media(scene) ? 0 : WORDS(Flight),
        medium_stack = has_residuals(scene) ? WORDS(MediumStack) : stack_depth(scene);
    int path_words = has_shapes(scene) || medium_stack ? WORD_OF(Path, medium_stack) + medium_stack
                                                       : WORD_OF(Path, hit.shape) + 1;
    if (has_long_records(scene)) path_words = WORDS(Path);
    bool has_legs = medium_stack || has_null_interfaces(scene);
    tracer->paths = empty_queue(w->paths, first, WORDS(Flight) + path_words);
    tracer->arrivals = empty_queue(w->arrivals, 0, path_words);
    tracer->vertices = empty_queue(
        w->vertices, 0,
        has_light_paths(scene) ? WORDS(VolumeVertex) : WORD_OF(VolumeVertex, medium_stack) + medium_stack);
    tracer->subpaths = empty_queue(w->subpaths, 0, WORD_OF(Subpath, medium_stack) + medium_stack);
    tracer->manifolds = empty_queue(w->manifolds, 0, WORDS(ManifoldSample));
    tracer->connections = empty_queue(w->connections, 0, WORD_OF(Connection, medium_stack) + medium_stack);
    tracer->gathers = empty_queue(w->gathers, 0, WORDS(Gather));
    int shadow_words =
        has_equiangular(scene) ? WORD_OF(ShadowFlight, remaining) : WORD_OF(ShadowFlight, onward);
    tracer->shadows = empty_queue(
        w->shadows, first, has_legs ? WORD_OF(ShadowFlight, medium_stack) + medium_stack : shadow_words);
}

/* Runs one stage, and returns false if no work is left. A stage with a full load goes before those that feed
 * it, which bounds every queue. With no samples left, the earlier stages go first, so that packets stay full.
 */
KILN_FN bool run_next_stage(Tracer *t) {
    bool samples_left = t->next_sample < t->sample_count;
    if (is_plain(t->scene)) {
        if (samples_left) camera_stage(t);
        return samples_left;
    }
    int live_paths = t->paths.count + t->arrivals.count;
    bool paths_over = !samples_left && !live_paths, vertices_over = paths_over && !t->vertices.count;
    bool subpaths_over = vertices_over && !t->subpaths.count;
    if (t->shadows.count >= (subpaths_over ? 1 : BATCH))
        shadow_stage(t);
    else if (has_manifolds(t->scene) && t->manifolds.count >= (vertices_over ? 1 : TEAM_SIZE))
        manifold_stage(t);
    else if (has_media(t->scene) && t->subpaths.count >= (vertices_over ? 1 : BATCH))
        subpath_stage(t);
    else if (has_media(t->scene) && t->vertices.count >= (paths_over ? 1 : TEAM_SIZE))
        vertex_stage(t);
    else if (has_shapes(t->scene) &&
             t->arrivals.count >= (!samples_left && t->paths.count < TEAM_SIZE ? 1 : TEAM_SIZE))
        surface_stage(t);
    else if (t->paths.count >= (samples_left ? BATCH : 1))
        path_stage(t);
    else if (samples_left)
        camera_stage(t);
    else
        return false;
    return true;
}

/* Fills in the result's sums and counts. It gives up soon after `*cancel` is set. */
KILN_FN TraceOutcome trace_task(const Scene *scene, const Task *task, Workspace *workspace,
                                const volatile int *cancel, WorkResult *result) {
    if (team_any(mask_if(*cancel != 0))) return TRACE_CANCELLED;
    Tracer tracer;
    memset(&tracer, 0, sizeof tracer);
    tracer.scene = scene, tracer.task = task, tracer.workspace = workspace;
    tracer.film.task = task, tracer.film.values = result->values;
    tracer.film.sample_weights = workspace->sample_weights;
    film_clear(&tracer.film);
    tracer.film.cancel = cancel;
    open_queues(&tracer);
    count_samples(&tracer);
    if (has_light_paths(scene) && task->light_paths) trace_light_paths(&tracer);
    for (unsigned stages = 1; tracer.film.outcome == TRACE_FINISHED && run_next_stage(&tracer); stages++)
        if (stages % 64 == 0) check_cancel(&tracer.film);
    if (tracer.paths.overflowed || tracer.arrivals.overflowed || tracer.vertices.overflowed ||
        tracer.subpaths.overflowed || tracer.shadows.overflowed || tracer.manifolds.overflowed)
        tracer.film.outcome = TRACE_QUEUE_FULL;
    result->count = task->layout.size;
    result->samples = tracer.sample_count;
    result->nonfinite = tracer.film.nonfinite;
    result->nonfinite_x = task->tile.x + tracer.film.nonfinite_pixel % task->tile.width;
    result->nonfinite_y = task->tile.y + tracer.film.nonfinite_pixel / task->tile.width;
    return tracer.film.outcome;
}

#endif
