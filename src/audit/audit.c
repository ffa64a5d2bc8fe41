#include "audit/audit.h"

#include "audit/paths.h"
#include "base/arena.h"
#include "scene/materials/traits.h"

enum { BLOCKS = AUDIT_SIDE * AUDIT_SIDE };
enum { LEAST_PATHS = 16, MOST_PATHS = 128 }; /* in a block */
enum { PATHS_PER_UNSCATTERED = 4 };          /* that estimator has little noise */
enum { CONTRIBUTIONS_TO_SPLIT = 32 };        /* a square with fewer is filled evenly */
static const double NARROW_ALPHA = 0.1;      /* next-event estimation copes with rougher lobes */

typedef struct {
    RareLight caustic[AUDIT_CLASSES], unscattered[AUDIT_CLASSES];
    int receivers; /* paths that scattered widely */
} Block;

typedef struct {
    AuditScene scene;
    const View *view;
    float light_path_rate; /* its view and its rate of light paths */
    int width, height;
    int caustic_paths, unscattered_paths; /* in each block */
    Block *blocks;
} Survey;

static bool may_have_caustics(const Description *description, const Scene *scene) {
    bool narrow = false;
    for (size_t i = 0; i < description->material_count; i++) {
        const MaterialSpec *spec = &description->materials[i];
        narrow |= material_has(spec, TRAIT_SPECULAR) ||
                  (material_has(spec, TRAIT_GLOSSY) && sqrt(spec->alpha[0] * spec->alpha[1]) < NARROW_ALPHA);
    }
    return narrow && scene->lights.distant_count + scene->lights.local_count > 0;
}

static Path path_in(const Survey *survey, int block, int number) {
    Random name = random_child(random_child((Random){0}, (uint32_t)block), (uint32_t)number);
    Vec2 u = uniform2(&name);
    int row = block / AUDIT_SIDE, column = block % AUDIT_SIDE;
    Vec2 at = vec2(((float)column + u.x) * (float)survey->width / AUDIT_SIDE,
                   ((float)row + u.y) * (float)survey->height / AUDIT_SIDE);
    return audit_path(survey->scene.lit, survey->view, survey->light_path_rate, at, name);
}

static void survey_block(const Survey *survey, int index) {
    Block *block = &survey->blocks[index];
    for (int i = 0; i < survey->caustic_paths; i++)
        block->receivers += audit_caustics(&survey->scene, path_in(survey, index, i), block->caustic);
    for (int i = 0; i < survey->unscattered_paths; i++)
        audit_unscattered(&survey->scene, path_in(survey, index, i), block->unscattered);
}

/* Density estimation on a quadtree: a square's caustic is shared among its paths that could receive one. */
static void spread_caustic(const Survey *survey, int kind, int left, int top, int side, Audit *audit) {
    double light = 0, count = 0, receivers = 0;
    for (int y = top; y < top + side; y++) {
        for (int x = left; x < left + side; x++) {
            const Block *block = &survey->blocks[y * AUDIT_SIDE + x];
            light += block->caustic[kind].light, count += block->caustic[kind].count;
            receivers += block->receivers;
        }
    }
    if (count >= CONTRIBUTIONS_TO_SPLIT && side > 1) {
        for (int half = side / 2, i = 0; i < 4; i++)
            spread_caustic(survey, kind, left + i % 2 * half, top + i / 2 * half, half, audit);
        return;
    }
    for (int y = top; count > 0 && y < top + side; y++)
        for (int x = left; x < left + side; x++)
            audit->light[kind][y][x] = (float)(light / survey->caustic_paths *
                                               survey->blocks[y * AUDIT_SIDE + x].receivers / receivers);
}

/* Hits of uneven size count as (sum)^2 / (sum of squares) even ones. */
static void conclude_class(const Survey *survey, int kind, double samples_per_pass, double scale,
                           Audit *audit) {
    spread_caustic(survey, kind, 0, 0, AUDIT_SIDE, audit);
    double per_caustic = 1 / fmax(survey->caustic_paths, 1),
           per_unscattered = 1 / fmax(survey->unscattered_paths, 1);
    double mean = 0, mean_square = 0;
    for (int i = 0; i < BLOCKS; i++) {
        const Block *block = &survey->blocks[i];
        float *light = &audit->light[kind][i / AUDIT_SIDE][i % AUDIT_SIDE];
        double both = *light + block->unscattered[kind].light * per_unscattered;
        mean += both / BLOCKS;
        mean_square += (block->caustic[kind].squares * per_caustic +
                        block->unscattered[kind].squares * per_unscattered) /
                       BLOCKS;
        *light = (float)(both * scale);
    }
    if (mean == 0) return;
    audit->found = true;
    audit->passes[kind] = AUDIT_HITS * mean_square / (mean * mean * samples_per_pass);
}

void run_audit(const Description *description, const BuiltScene *built, size_t sensor, float light_path_rate,
               int threads, const atomic_int *cancel, Audit *audit) {
    const Scene *scene = built->views[sensor].scene;
    const View *view = &built->views[sensor].view;
    if (view->is_dark) return;
    const int *crop = description->sensors[sensor].image.crop;
    Survey survey = {.scene = audit_scene(scene),
                     .view = view,
                     .light_path_rate = light_path_rate,
                     .width = crop[2] - crop[0],
                     .height = crop[3] - crop[1]};
    double samples_per_pass =
        (double)survey.width * survey.height * (double)description->sampling.spp_per_pass;
    int paths = (int)fmin(fmax(samples_per_pass / (4 * BLOCKS), LEAST_PATHS), MOST_PATHS);
    if (may_have_caustics(description, scene)) survey.caustic_paths = paths;
    if (description->medium_count) survey.unscattered_paths = paths / PATHS_PER_UNSCATTERED;
    if (survey.caustic_paths + survey.unscattered_paths == 0) return;

    Arena arena = {0};
    survey.blocks = arena_take(&arena, BLOCKS, sizeof *survey.blocks);
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads)
    for (int block = 0; block < BLOCKS; block++)
        if (!*cancel) survey_block(&survey, block);
    if (!*cancel) {
        *audit = (Audit){0};
        for (int kind = 0; kind < AUDIT_CLASSES; kind++)
            conclude_class(&survey, kind, samples_per_pass, description->sensors[sensor].image.scale, audit);
    }
    arena_free(&arena);
}
