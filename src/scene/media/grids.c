#include "scene/media/grids.h"

#include "scene/lights/build.h"
#include "scene/media/cumulus.h"

#include <string.h>

/* After this many differently lit copies of one grid, the rest share one that has no shade or burial. */
enum { MAX_GUIDED_COPIES = 4 };

GridMaker grid_maker(const Description *description, Tables *tables, int threads) {
    GridMaker maker = {.tables = tables, .threads = threads > 1 ? threads : 1};
    Triple toward[SHADE_DIRECTIONS];
    double weights[SHADE_DIRECTIONS];
    maker.direction_count = (int)distant_light_directions(description, toward, weights, SHADE_DIRECTIONS);
    for (int i = 0; i < maker.direction_count; i++)
        maker.directions[i] = (ShadeDirection){toward[i], weights[i]};
    return maker;
}

static bool same_density(const VolumeSpec *a, const VolumeSpec *b) {
    if (a->type != b->type) return false;
    if (a->type == VOLUME_CUMULUS) return a->seed == b->seed;
    return a->voxels == b->voxels && a->nearest == b->nearest &&
           !memcmp(a->periodic, b->periodic, sizeof a->periodic);
}

static bool same_lighting(const PreparedGrid *prepared, const VolumeSpec *volume, Triple sigma_t) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (prepared->volume.to_world.m[row][column] != volume->to_world.m[row][column]) return false;
    return triple_length(triple_sub(prepared->sigma_t, sigma_t)) == 0;
}

static bool make_part(const GridMaker *maker, const PreparedGrid *prepared, const VolumeSpec *volume,
                      const Piece *piece, GridPart *part, KilnError *error) {
    Grid *grid = arena_take(&maker->tables->arena, 1, sizeof *grid);
    Bricks bricks = {.threads = maker->threads};
    if (!lay_bricks(volume, piece, maker->tables, grid, &bricks, error)) return false;
    if (prepared->guided) {
        float weakest = (float)triple_min(prepared->sigma_t);
        add_burial(&bricks, weakest);
        add_shade(&bricks, weakest, maker->directions, maker->direction_count);
    }
    add_majorants(&bricks, (float)triple_max(prepared->sigma_t));
    add_empty_reach(&bricks);
    *part = (GridPart){grid, piece_to_index(volume, piece)};
    return true;
}

static bool make_parts(GridMaker *maker, PreparedGrid *prepared, Arena *scratch, KilnError *error) {
    VolumeSpec volume = prepared->volume;
    Affine index_to_volume = affine_identity();
    if (volume.type == VOLUME_CUMULUS) {
        volume.voxels = bake_cumulus(volume.seed, maker->threads, scratch, error);
        if (!volume.voxels) return false;
        index_to_volume = voxels_fill_box(volume.voxels, triple(0, 0, 0), triple(1, 1, 1));
        volume.to_world = affine_then(index_to_volume, volume.to_world);
    }
    Pieces pieces;
    if (!cut_into_pieces(&volume, scratch, &pieces, error)) return false;
    prepared->parts = arena_take(&maker->scratch, pieces.count + 1, sizeof *prepared->parts);
    for (; prepared->part_count < pieces.count; prepared->part_count++) {
        GridPart *part = &prepared->parts[prepared->part_count];
        if (!make_part(maker, prepared, &volume, &pieces.items[prepared->part_count], part, error))
            return false;
        part->to_volume = affine_then(part->to_volume, index_to_volume);
    }
    return true;
}

const PreparedGrid *prepare_grid(GridMaker *maker, const VolumeSpec *volume, Triple sigma_t,
                                 KilnError *error) {
    int copies = 0;
    for (size_t i = 0; i < maker->prepared_count; i++) {
        const PreparedGrid *earlier = &maker->prepared[i];
        if (!same_density(&earlier->volume, volume)) continue;
        if (!earlier->guided || same_lighting(earlier, volume, sigma_t)) return earlier;
        copies++;
    }
    maker->prepared =
        arena_grow(&maker->scratch, maker->prepared, maker->prepared_count, sizeof(PreparedGrid));
    PreparedGrid *prepared = &maker->prepared[maker->prepared_count++];
    *prepared = (PreparedGrid){.volume = *volume, .sigma_t = sigma_t, .guided = copies < MAX_GUIDED_COPIES};
    Arena scratch = {0};
    bool made = make_parts(maker, prepared, &scratch, error);
    arena_free(&scratch);
    return made ? prepared : NULL;
}
