/* The state that a team's stages share while they trace one work item. */
#ifndef KILN_TRANSPORT_WAVEFRONT_TRACER_H
#define KILN_TRANSPORT_WAVEFRONT_TRACER_H

#include "transport/checks.h"
#include "transport/light_paths/gathering.h"
#include "transport/variance/manifold_sampling.h"
#include "transport/variance/shadow_roulette.h"
#include "transport/variance/sun_subpaths.h"
#include "transport/wavefront/queue.h"

/* A team's working memory. */
typedef struct {
    uint32_t paths[WORDS(PathFlight)][QUEUE_STRIDE], arrivals[WORDS(Path)][QUEUE_STRIDE];
    uint32_t vertices[WORDS(VolumeVertex)][QUEUE_STRIDE], subpaths[WORDS(Subpath)][QUEUE_STRIDE];
    uint32_t shadows[WORDS(ShadowFlight)][QUEUE_STRIDE];
    /* A GPU has thousands of teams, so the kernels that never use these queues do without their memory. */
    uint32_t manifolds[ONLY_CLOUDS || ONLY_SHAPES ? 1 : WORDS(ManifoldSample)][QUEUE_STRIDE];
    uint32_t connections[ONLY_CLOUDS || ONLY_SHAPES ? 1 : WORDS(Connection)][QUEUE_STRIDE];
    uint32_t gathers[ONLY_CLOUDS || ONLY_SHAPES ? 1 : WORDS(Gather)][QUEUE_STRIDE];
    uint32_t photons[ONLY_CLOUDS || ONLY_SHAPES ? 1 : WORDS(StoredPhoton)][BATCH_PHOTONS + 2 * TEAM_SIZE];
    double sample_weights[TILE_PIXELS];
    int32_t sample_counts[TILE_PIXELS], owed_splits[TILE_PIXELS], forcings[TILE_PIXELS];
} Workspace;

typedef struct {
    const Scene *scene;
    const Task *task;
    Workspace *workspace;
    Film film;
    Queue paths, arrivals, vertices, subpaths, shadows, manifolds, connections, gathers;
    int photon_count;
    uint32_t photon_batches;
    int sample_count, next_sample;
    int pixel, pixel_start; /* the last pixel that got a sample, and the number of its first */
} Tracer;

/* Light paths sample the 1 / r^2 around a lamp exactly, so they take the place of equiangular samples. */
KILN_FN bool takes_equiangular(const Tracer *tracer) {
    return has_equiangular(tracer->scene) &&
           !(has_light_paths(tracer->scene) && tracer->task->light_path_rate > 0);
}

/* A path's record ends with members that most scenes need not move, or even clear. */
KILN_FN bool has_long_records(const Scene *scene) { return has_manifolds(scene) || has_light_paths(scene); }
#define SHORT_WORDS(record) (WORDS(*(record)) - WORDS(SpecularChain) - WORDS(PathEnds))
#define PUSH_PATH(tracer, queue, record, chosen)                                                             \
    (has_long_records((tracer)->scene) ? PUSH(&(tracer)->queue, record, chosen)                              \
                                       : queue_push(&(tracer)->queue, record, SHORT_WORDS(record), chosen))
#define POP_PATH(tracer, queue, record)                                                                      \
    (has_long_records((tracer)->scene) ? POP(&(tracer)->queue, record)                                       \
                                       : queue_pop(&(tracer)->queue, record, SHORT_WORDS(record)))

KILN_STAGE void send_long_path(Tracer *tracer, const Path *path, Mask chosen) {
    PathFlight flying = {new_flight(), *path};
    PUSH(&tracer->paths, &flying, chosen);
}

KILN_FN void send_path(Tracer *tracer, const Path *path, Mask chosen) {
    if (has_long_records(tracer->scene)) {
        send_long_path(tracer, path, chosen);
        return;
    }
    PathFlight flying = {new_flight(), *path};
    queue_push(&tracer->paths, &flying, SHORT_WORDS(&flying), chosen);
}

/* Russian roulette keeps only so many as the pilot run found to pay. */
KILN_FN void send_manifold_sample(Tracer *tracer, ManifoldSample *sample, Mask chosen) {
    chosen = russian_roulette(&sample->ray, splat(1 - tracer->task->manifold_roulette), chosen);
    PUSH(&tracer->manifolds, sample, chosen);
}

/* `ray` ends at the light. */
KILN_FN void send_shadow(Tracer *tracer, const Ray *ray, const MediumStack *medium_stack, Mask chosen) {
    ShadowFlight shadow = new_shadow(ray, medium_stack);
    set_shadow_threshold(tracer->scene, &shadow);
    PUSH(&tracer->shadows, &shadow, chosen & has_light(ray->throughput));
}

#endif
