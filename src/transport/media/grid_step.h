/* One step through a grid: to a tentative collision, or to the end of a majorant's cube. It comes in three
 * parts, so that a processor can overlap the memory reads of several packets. */
#ifndef KILN_TRANSPORT_MEDIA_GRID_STEP_H
#define KILN_TRANSPORT_MEDIA_GRID_STEP_H

#include "transport/media/endless.h"
#include "transport/media/extent.h"
#include "transport/media/grid.h"
#include "transport/media/track.h"

typedef struct {
    const Volume *volume;
    Mask active;
    Vec3 heading; /* in the grid's space, per scene unit */
    Cell cell;
    Ints brick, word;
    Floats majorant;
    Mask tentative;
    Mask integrated; /* a shadow ray that crosses one cell takes its exact optical depth */
    Vec3 from;
    Floats length;
} Step;

KILN_FN Span clip_grid_axis(const Grid *grid, int axis, Span span, Floats from, Floats heading) {
    return grid->periodic[axis] ? span : clip_axis(span, from, heading, grid->low[axis], grid->high[axis]);
}

KILN_FN Floats grid_entry(const Grid *grid, int axis, Floats at) {
    float size = (float)grid->size[axis];
    if (grid->periodic[axis]) at -= size * round_down(at / size);
    return clamp(at, 0, size);
}

KILN_FN void enter_grid(const Grid *grid, int volume, Vec3 from, Vec3 heading, Floats length, Track *track,
                        Mask active) {
    Span span = clip_grid_axis(grid, 0, span_to(length), from.x, heading.x);
    span = clip_grid_axis(grid, 1, span, from.y, heading.y);
    span = clip_grid_axis(grid, 2, span, from.z, heading.z);
    active &= span.enter < span.leave;
    Vec3 at = along(from, heading, span.enter);
    at = vec3(grid_entry(grid, 0, at.x), grid_entry(grid, 1, at.y), grid_entry(grid, 2, at.z));
    if (is_periodic(grid)) active = and_not(active, on_clear_line(grid, at, heading, active));
    track->grid = pick_int(active, splat_int(volume), track->grid);
    track->at = pick3(active, at, track->at);
    track->flown = pick(active, span.enter, track->flown);
    track->leave = pick(active, span.leave, track->leave);
    track->vacancy = pick_int(active, splat_int(0), track->vacancy);
}

/* On a face, the cell ahead. Steps land on faces exactly, so each one makes progress with no nudge. */
KILN_FN Ints cell_ahead(const Grid *grid, int axis, Floats *at, Floats heading, Mask active) {
    Floats below = round_down(*at);
    Floats cell = pick((heading < 0.0f) & (below == *at), below - 1.0f, below);
    if (grid->periodic[axis]) {
        Floats size = splat((float)grid->size[axis]);
        Floats wrap = zero_unless(active, zero_unless(cell < 0.0f, size) - zero_unless(cell >= size, size));
        *at += wrap, cell += wrap;
    }
    return to_ints(cell);
}

KILN_FN void step_locate(Step *step, const Ray *ray, Track *track) {
    const Grid *grid = &step->volume->grid;
    step->heading = transform_vector(&step->volume->to_local, ray->direction);
    step->cell.x = cell_ahead(grid, 0, &track->at.x, step->heading.x, step->active);
    step->cell.y = cell_ahead(grid, 1, &track->at.y, step->heading.y, step->active);
    step->cell.z = cell_ahead(grid, 2, &track->at.z, step->heading.z, step->active);
    Mask inside = grid_holds(grid, step->cell);
    track->grid = pick_int(and_not(step->active, inside), splat_int(NO_VOLUME), track->grid);
    step->active &= inside;
    step->brick = grid_brick(grid, step->cell, step->active);

    step->word = grid_word(grid, step->brick, step->cell, step->active & (step->brick >= 0));
}

/* The face ahead of the aligned cube of 2^level cells, widened by `reach` such cubes. */
KILN_FN Floats face_ahead(Ints cell, Floats heading, Ints level, Ints reach, int size) {
    Ints cube = (cell >> level) + pick_int(heading < 0.0f, -reach, reach + 1);
    return clamp(to_floats((Ints)((Bits)cube << (Bits)level)), 0, (float)size);
}

KILN_FN void step_advance(const Media *media, FlightMode mode, Step *step, Track *track) {
    const Grid *grid = &step->volume->grid;
    Mask empty = step->brick < 0, active = step->active;
    Ints level = pick_int(empty, splat_int(BRICK_SHIFT), word_level(step->word));
    Ints reach = pick_int(empty, step->brick & 255, splat_int(0));
    Vec3 heading = step->heading, from = track->at;
    Vec3 face = vec3(face_ahead(step->cell.x, heading.x, level, reach, grid->size[0]),
                     face_ahead(step->cell.y, heading.y, level, reach, grid->size[1]),
                     face_ahead(step->cell.z, heading.z, level, reach, grid->size[2]));
    Vec3 to_face = vec3(minimum(absolute((face.x - from.x) / heading.x), splat(FAR)),
                        minimum(absolute((face.y - from.y) / heading.y), splat(FAR)),
                        minimum(absolute((face.z - from.z) / heading.z), splat(FAR)));
    Floats left = positive_part(track->leave - track->flown), length = minimum(smallest(to_face), left);

    step->majorant = word_majorant(step->word);
    step->integrated = mode == ATTENUATE ? active & (level == 0) & (step->majorant > 0.0f) : mask_if(false);
    Floats rate = step->majorant * largest(splat3(media->table[step->volume->medium].sigma_t));
    Floats whole = zero_unless(and_not(active, step->integrated), rate * length);
    step->tentative = active & (track->depth < whole);
    length = pick(step->tentative, track->depth / rate, length);
    track->depth -= whole;

    Vec3 at = along(from, heading, length);
    at = vec3(pick(to_face.x <= length, face.x, at.x), pick(to_face.y <= length, face.y, at.y),
              pick(to_face.z <= length, face.z, at.z));
    track->at = pick3(active, at, from);
    track->flown += zero_unless(active, length);
    step->from = from, step->length = length;

    Mask ended = and_not(active, step->tentative) & (length >= left);
    if (is_periodic(grid)) {
        count_vacancy(track, splat(0), active & (step->majorant == 0.0f));
        ended |= active & (track->vacancy > ENDLESS_VACANCY);
    }
    track->grid = pick_int(ended, splat_int(NO_VOLUME), track->grid);
}

/* A tentative collision in a cube of many cells may lie in another cell, or brick, than the step began in. */
KILN_FN void step_relocate(Step *step, Vec3 at, Mask moved) {
    const Grid *grid = &step->volume->grid;
    Cell was = step->cell, *cell = &step->cell;
    cell->x = pick_int(moved, cell_at(at.x, grid->size[0]), was.x);
    cell->y = pick_int(moved, cell_at(at.y, grid->size[1]), was.y);
    cell->z = pick_int(moved, cell_at(at.z, grid->size[2]), was.z);
    Ints change = (cell->x ^ was.x) | (cell->y ^ was.y) | (cell->z ^ was.z);
    Mask new_brick = change >> BRICK_SHIFT != 0;
    if (any(new_brick)) step->brick = pick_int(new_brick, grid_brick(grid, *cell, new_brick), step->brick);
    Mask new_cell = (change != 0) & (step->brick >= 0);
    if (any(new_cell))
        step->word = pick_int(new_cell, grid_word(grid, step->brick, *cell, new_cell), step->word);
}

KILN_FN void step_collide(const Media *media, FlightMode mode, Step *step, Ray *ray, Track *track) {
    if (!any(step->tentative | step->integrated)) return;
    const Grid *grid = &step->volume->grid;
    Mask moved = step->tentative & (word_level(step->word) > 0);
    if (any(moved)) step_relocate(step, track->at, moved);
    Mask filled = step->brick >= 0;
    Corners corners =
        grid_corners(grid, step->brick, step->cell, (step->tentative | step->integrated) & filled);
    Rgb sigma_t = splat3(media->table[step->volume->medium].sigma_t);

    if (any(step->integrated)) {
        /* Along a line the density is a cubic, which two Gauss points integrate exactly. */
        Vec3 from = within_cell(step->from, step->cell);
        Floats sum = cell_density(grid, &corners, along(from, step->heading, 0.21132487f * step->length)) +
                     cell_density(grid, &corners, along(from, step->heading, 0.78867513f * step->length));
        if (is_periodic(grid)) count_vacancy(track, sum, step->integrated);
        Rgb through = transmittance(media, sigma_t, 0.5f * sum * step->length);
        ray->weight = pick3(step->integrated, mul(ray->weight, through), ray->weight);
    }
    if (!any(step->tentative)) return;
    Floats density = zero_unless(filled, cell_density(grid, &corners, within_cell(track->at, step->cell)));
    if (is_periodic(grid)) count_vacancy(track, density, step->tentative);
    Floats share = minimum(density / step->majorant, splat(1));
    Mask collided = tentative_collision(media, mode, sigma_t, share, ray, step->tentative);
    renew_depth(track, ray, step->tentative);
    record_collision(track, splat_int(step->volume->medium), step->word, collided);
    ray->length = pick(collided, track->flown, ray->length);
    track->grid = pick_int(collided, splat_int(NO_VOLUME), track->grid);
}

#endif
