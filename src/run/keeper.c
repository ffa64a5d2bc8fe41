#include "run/keeper.h"

#include "run/clock.h"
#include "run/progress.h"
#include "run/stop.h"

/* How often the clock and the stop request are looked at while no parcel comes. */
static const double TICK_SECONDS = 0.05;
/* After a stop, how long to wait for the finished part of what is out. A dead rank must not hold up the file.
 */
static const double GRACE_SECONDS = 0.2;

typedef enum { GO_ON, END, BROKEN } Outcome;

static Outcome fold_parcel(Keeper *keeper, const Parcel *parcel) {
    Output *output = keeper->output;
    for (int64_t i = 0; i < parcel->piece_count && !output->result->complete; i++) {
        const Piece *piece = &parcel->pieces[i];
        if (!fold_add(output->fold, piece->work, piece->slices, &keeper->error)) return BROKEN;
        keeper->samples += piece->work->samples;
        output->unsaved = true;
    }
    /* Nothing that comes after a gap can be folded in order. */
    return output->result->complete || parcel->cut_short ? END : GO_ON;
}

static Outcome fold_next(Keeper *keeper, double patience) {
    Parcel *parcel = hub_oldest(keeper->hub, patience);
    if (!parcel) return GO_ON;
    double start = clock_now();
    Outcome outcome = fold_parcel(keeper, parcel);
    hub_release(keeper->hub, parcel);
    keeper->fold_seconds += clock_now() - start;
    return outcome;
}

static bool save(Keeper *keeper) {
    Provenance *provenance = &keeper->output->result->provenance;
    provenance->wall_seconds = clock_now() - keeper->timetable.start;
    provenance->cpu_seconds = hub_cpu_seconds(keeper->hub);
    return output_save(keeper->output, &keeper->error);
}

static bool must_stop(Keeper *keeper, double now) {
    bool made_progress =
        keeper->samples > 0 && keeper->output->result->passes >= keeper->timetable.least_passes;
    return stop_requested() || hub_winding_down(keeper->hub) ||
           (now >= keeper->timetable.deadline && made_progress);
}

static Outcome fold_until_stopped(Keeper *keeper, Progress *progress) {
    double checkpoint = clock_now() + keeper->options->checkpoint_every;
    for (;;) {
        Outcome outcome = fold_next(keeper, TICK_SECONDS);
        double now = clock_now();
        if (outcome != GO_ON || must_stop(keeper, now)) return outcome;
        progress_update(progress, keeper->output, now);
        if (now < checkpoint) continue;
        if (!save(keeper)) return BROKEN;
        /* A slow disk gets at most half of the keeper's time, however short the interval. */
        double saved = clock_now();
        checkpoint = saved + fmax(keeper->options->checkpoint_every, saved - now);
    }
}

void keeper_run(Keeper *keeper) {
    Progress progress = progress_start(keeper->options->progress, keeper->output);
    Outcome outcome = fold_until_stopped(keeper, &progress);
    hub_wind_down(keeper->hub);
    double last_call = clock_now() + GRACE_SECONDS;
    while (outcome == GO_ON && !hub_idle(keeper->hub) && clock_now() < last_call)
        outcome = fold_next(keeper, TICK_SECONDS);
    keeper->tracing_seconds = clock_now() - progress.start;
    progress_end(&progress);
    if (outcome != BROKEN) save(keeper);
}
