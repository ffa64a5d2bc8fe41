/* Splits paths in two where few of them would otherwise bring a pixel its light, and its error bar would not
 * hold: at a cloud's faint outline, and on the way to the light that diffuses through a volume. */
#ifndef KILN_TRANSPORT_WAVEFRONT_SPLITTING_H
#define KILN_TRANSPORT_WAVEFRONT_SPLITTING_H

#include "transport/wavefront/flights.h"

enum {
    ROUNDS_PER_REVIEW = 4,                /* dimness changes slowly */
    SPLIT_SLACK = DIMNESS_OCTAVE * 7 / 8, /* over half, or a new twin would be thinned out at once */
    LONGEST_LEAP = DIMNESS_OCTAVE * 3
};

/* Where a path has just had a tentative collision in a grid, or else where it will collide next. 0 if neither
 * place has any. */
KILN_FN Ints dimness_ahead(const Track *track, const Step *step, Mask active) {
    Ints next = pick_int(active & (track->medium != NO_COLLISION), guide_dimness(track->guide), splat_int(0));
    active &= step->tentative;
    if (!any(active)) return next;
    Cell cell = step->data.cell;
    Vec3 middle = vec3(to_floats(cell.x) + 0.5f, to_floats(cell.y) + 0.5f, to_floats(cell.z) + 0.5f);
    return pick_int(active, dimness_at(&step->volume->dimness, middle, active), next);
}

/* The queue must still take back the batch in hand, and the paths that wait at surfaces. */
KILN_FN Mask room_for_twins(const Tracer *tracer) {
    return mask_if(queue_room(&tracer->walkers) >= BATCH + 2 * TEAM_SIZE);
}

/* A flight has no memory, so a twin can part from it anywhere, with a new depth to fly. */
KILN_FN void send_twin(Tracer *tracer, Walker *walker, Mask chosen) {
    Walker twin = *walker;
    twin.path.ray.random = random_fork(&walker->path.ray.random);
    twin.path.sobol.scramble = random_bits(&twin.path.ray.random);
    renew_depth(&twin.track, &twin.path.ray, chosen);
    PUSH(&tracer->walkers, &twin, chosen);
}

/* Returns the paths that have split at their collision. They and their twins come to it again. */
KILN_FN Mask pay_owed_splits(Tracer *tracer, Walker *walker, Mask collided) {
    Ray *ray = &walker->path.ray;
    Mask split = collided & (ray->bounces == 0) & (tag_owed(ray->tag) > 0) & room_for_twins(tracer);
    if (!team_any(split)) return split;
    ray->tag = pick_int(split, ray->tag + (ONE_SPLIT - ONE_OWED), ray->tag);
    send_twin(tracer, walker, split);
    return split;
}

/* Returns the paths that go on. No path is thinned out to more than a whole sample, and each octave of
 * dimness is worth one split. */
KILN_FN Mask review_splits(Tracer *tracer, Walker *walker, const Step *step, Mask live) {
    Ray *ray = &walker->path.ray;
    Ints here = dimness_ahead(&walker->track, step, live & (ray->bounces > 0));
    Mask graded = here != 0;
    if (!team_any(graded)) return live;
    Ints splits = tag_splits(ray->tag), right = tag_dimness(ray->tag);
    right = pick_int(right == 0, here, right);
    Mask split = graded & (right - here > SPLIT_SLACK) & (splits < MOST_SPLITS) & room_for_twins(tracer);
    Mask thinned = graded & (here - right > SPLIT_SLACK) & (splits > 0);

    /* Diffusion does not foresee leaps across clear air, so the splits that one can cost are bounded. */
    right = pick_int(split, min_int(right - DIMNESS_OCTAVE, here + LONGEST_LEAP), right);
    right = pick_int(thinned, right + DIMNESS_OCTAVE, right);
    splits = pick_int(split, splits + 1, pick_int(thinned, splits - 1, splits));
    ray->tag = pick_int(graded, tag_of(tag_pixel(ray->tag), splits, right), ray->tag);
    if (team_any(split)) send_twin(tracer, walker, split);
    return any(thinned) ? and_not(live, thinned & (uniform(&ray->random) < 0.5f)) : live;
}

#endif
