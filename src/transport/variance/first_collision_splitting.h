/* First-collision splitting. The plan of a pixel (allocation/plan.c) says how often its paths are to be split
 * in two when they first collide: where few of them do, as on a cloud's faint outline, or where few of them
 * find light. Each split halves the weight in the ray's tag. */
#ifndef KILN_TRANSPORT_VARIANCE_FIRST_COLLISION_SPLITTING_H
#define KILN_TRANSPORT_VARIANCE_FIRST_COLLISION_SPLITTING_H

#include "transport/film.h"
#include "transport/free_flight.h"

/* Where a scene has thick volumes, the noise comes from those, so the splits are kept for the first collision
 * in one of them, even after haze or a surface. Elsewhere they are for the end of the first flight. */
KILN_FN Mask is_due_to_split(const Media *media, const PathFlight *flying) {
    const Ray *ray = &flying->path.ray;
    return (tag_owed(ray->tag) > 0) &
           (media->importance_map_count ? (flying->flight.cell_word & CELL_MAP_MASK) != 0
                                        : ray->bounces == 0);
}

/* Returns the paths that split now, whose tags have taken the split. In the pilot run every path owes one
 * split, which is counted and not made. */
KILN_FN Mask split_first_collision(const Media *media, Film *film, PathFlight *flying, Mask may_split,
                                   Mask collided) {
    Ints *tag = &flying->path.ray.tag;
    Mask due = collided & is_due_to_split(media, flying);
    if (film->task->pilot_block) {
        film_count_path(film, TALLY_PILOT_ENTERED, *tag, due);
        *tag = pick_int(due, *tag - ONE_OWED, *tag);
        return mask_if(false);
    }
    *tag = pick_int(due & may_split, *tag + (ONE_SPLIT - ONE_OWED), *tag);
    return due & may_split;
}

#endif
