#include "allocation/guiding_map.h"
#include "allocation/guiding_lobes.h"
#include "base/path_record.h"
#include "base/random.h"
#include "suite.h"

enum { PATHS = 100000, UP = 4 };
static const Vec3 SPOT = {1, 0, 2};

static Arena arena;

static void free_maps(void) { arena_free(&arena); }

/* Paths leave a floor of 4 x 4 by the cosine. A lamp of this radius at SPOT has the radiance 1 / radius^2. */
static GuidingSamples floor_under_a_lamp(float radius) {
    GuidingSamples samples = {0};
    Random random = {1, 2};
    for (int i = 0; i < PATHS; i++) {
        Vec2 u = uniform2(&random), v = uniform2(&random);
        Vec3 at = vec3(4 * u.x - 2, 4 * u.y - 2, 0), in = polar_direction(1 - sqrtf(1 - v.x), v.y);
        bool hits = length(cross(sub(SPOT, at), in)) < radius;
        double record[RECORD_VALUES] = {at.x, at.y, at.z,      in.x, in.y,
                                        in.z, 1,    in.z / PI, UP,   hits / square(radius)};
        add_path_record(&samples, record, 0.1, &arena);
    }
    return samples;
}

START_TEST(lobes_point_at_a_small_lamp_from_all_over_the_floor) {
    GuidingSamples samples = floor_under_a_lamp(0.25f);
    GuidingMap map = learn_guiding_map(&samples, 10, &arena);
    ck_assert_ptr_nonnull(map.nodes);
    for (int i = 0; i < 9; i++) {
        int column = i % 3 - 1, row = i / 3 - 1;
        GuidingSample ray = {.position = vec3(1.5f * (float)column, 1.5f * (float)row, 0)};
        ray.direction = normalise(sub(SPOT, ray.position));
        const GuidingCell *cell = &map.cells[guiding_cell(&map, ray.position, UP, true)];
        /* The lamp fills at most 0.05 sr, and the cosine's density is at most 0.32. */
        ck_assert_float_gt(lobes_density(cell->lobes, &ray), 3);
    }
}

START_TEST(light_from_all_round_gets_no_map) {
    GuidingSamples samples = floor_under_a_lamp(10);
    ck_assert_ptr_null(learn_guiding_map(&samples, 1.5, &arena).nodes);
}

START_TEST(the_kept_paths_stand_for_all) {
    GuidingSamples samples = floor_under_a_lamp(0.25f);
    double count = 0;
    for (size_t i = 0; i < samples.count; i++) count += samples.items[i].count;
    ck_assert_double_eq_tol(count / PATHS, 1, 0.01);
    ck_assert_uint_lt(samples.count, PATHS / 8);
}

/* The integral of the density up to a sample is the number that drew it. */
START_TEST(a_lobe_is_sampled_by_its_density) {
    const int steps = 100000;
    const float width = _i % 2 ? 0.1f : 1e-3f, u = _i < 2 ? 0.3f : 0.95f, end = lobe_sample(width, u);
    double integral = 0;
    for (int i = 0; i < steps; i++)
        integral += 2 * PI * lobe_density(width, end * ((float)i + 0.5f) / (float)steps) * end / (float)steps;
    ck_assert_double_eq_tol(integral, u, 1e-4);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_maps);
    tcase_add_test(tests, lobes_point_at_a_small_lamp_from_all_over_the_floor);
    tcase_add_test(tests, light_from_all_round_gets_no_map);
    tcase_add_test(tests, the_kept_paths_stand_for_all);
    tcase_add_loop_test(tests, a_lobe_is_sampled_by_its_density, 0, 4);
}
