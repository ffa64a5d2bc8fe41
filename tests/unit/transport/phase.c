#include "transport/media/phase.h"
#include "sampler.h"
#include "suite.h"

static const Phase PHASES[] = {{0, 0, 1},     {0.9f, 0, 1},   {-0.5f, 0, 1},        {1e-4f, 0, 1},
                               {0.99f, 0, 1}, {-0.95f, 0, 1}, {0.85f, -0.3f, 0.8f}, {0.5f, -0.9f, 0}};
static const Vec3 AHEAD = {0.48f, -0.6f, -0.64f};

static Density evaluate(const void *phase, Vec3 at, Random *random) {
    (void)random;
    float value = phase_value(phase, versine_between(AHEAD, at));
    return (Density){value, value};
}

static Draw draw(const void *phase, Vec3 u, Random *random) {
    (void)random;
    float versine = phase_sample(phase, u.x);
    return (Draw){turn(AHEAD, versine, u.y), 1, phase_value(phase, versine), false};
}

START_TEST(samples_match_the_phase_function) {
    Sampler sampler = {.subject = &PHASES[_i], .draw = draw, .evaluate = evaluate, .axis = AHEAD};
    assert_sampler(&sampler, "g %g", PHASES[_i].g1);
}

/* A sampler and a density with the same wrong sign would agree with each other. */
START_TEST(the_mean_cosine_is_g) {
    const Phase *phase = &PHASES[_i];
    const int count = 100000;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += dot(AHEAD, draw(phase, vec3(((float)i + 0.5f) / count, 0.3f, 0), NULL).at);
    ck_assert_double_eq_tol(sum / count, lerp(phase->g2, phase->g1, phase->weight), 2e-5);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, samples_match_the_phase_function, 0, sizeof PHASES / sizeof *PHASES);
    tcase_add_loop_test(tests, the_mean_cosine_is_g, 0, sizeof PHASES / sizeof *PHASES);
}
