/* A flight's progress through the volumes. Each volume proposes a collision of its own, and the nearest
 * wins: that is how densities add. */
#ifndef KILN_TRANSPORT_MEDIA_TRACK_H
#define KILN_TRANSPORT_MEDIA_TRACK_H

#include "transport/media/medium.h"

enum { UNLAUNCHED = -1, NO_VOLUME = -1, NO_COLLISION = -1 };

typedef struct {
    Ints node;    /* of the volume tree, to visit next; or UNLAUNCHED */
    Ints medium;  /* of the nearest collision so far, which is at ray.length; or NO_COLLISION */
    Ints guide;   /* the shade there, as in a cell's word, and the number of the volume's dimness map */
    Floats depth; /* optical depth left to fly: exponentially distributed whatever has happened so far */
    Ints grid;    /* the volume that is being stepped through, or NO_VOLUME */
    Vec3 at;      /* in that grid's space */
    Floats flown; /* from ray.origin to `at` */
    Floats leave; /* from ray.origin to where the grid or the flight ends */
    Ints vacancy; /* empty steps in a row, in a periodic grid */
} Track;

KILN_FN Floats guide_shade(Ints guide) { return to_floats(guide >> CELL_SHADE_SHIFT & 255) * DEPTH_STEP; }

KILN_FN Ints guide_of_shade(Floats depth) {
    return to_ints(clamp(depth * (1 / DEPTH_STEP), 0, 255)) << CELL_SHADE_SHIFT;
}

KILN_FN void record_collision(Track *track, Ints medium, Ints guide, Mask collided) {
    track->medium = pick_int(collided, medium, track->medium);
    track->guide = pick_int(collided, guide, track->guide);
}

KILN_FN void renew_depth(Track *track, Ray *ray, Mask spent) {
    track->depth = pick(spent, free_depth(uniform(&ray->random)), track->depth);
}

#endif
