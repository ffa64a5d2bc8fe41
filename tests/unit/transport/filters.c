#include "sampler.h"
#include "suite.h"
#include "transport/camera.h"

static const Filter FILTERS[] = {{KERNEL_BOX, {0.5f, 0.5f}, 0, {0}},
                                 {KERNEL_TENT, {1, 1}, 0, {0}},
                                 {KERNEL_TENT, {2, 0.7f}, 0, {0}},
                                 {KERNEL_GAUSSIAN, {1.5f, 1.5f}, 0.5f, {0}},
                                 {KERNEL_GAUSSIAN, {0.5f, 4}, 0.5f, {0}}};

/* The filter's definition along one axis, with an integral of 1. */
static double profile(const Filter *filter, int axis, double x) {
    double radius = filter->radius[axis], width = filter->sigma * M_SQRT2;
    if (fabs(x) > radius) return 0;
    if (filter->kernel == KERNEL_BOX) return 0.5 / radius;
    if (filter->kernel == KERNEL_TENT) return (radius - fabs(x)) / (radius * radius);
    double rim = exp(-pow(radius / width, 2));
    return (exp(-pow(x / width, 2)) - rim) / (width * sqrt(M_PI) * erf(radius / width) - 2 * radius * rim);
}

static Density evaluate(const void *filter, Vec3 at, Random *random) {
    (void)random;
    float pdf = (float)(profile(filter, 0, at.x) * profile(filter, 1, at.y));
    return (Density){pdf, pdf};
}

static Draw draw(const void *filter, Vec3 u, Random *random) {
    Vec3 at = vec3(sample_filter(filter, 0, u.x), sample_filter(filter, 1, u.y), 0);
    return (Draw){at, 1, evaluate(filter, at, random).pdf, false};
}

START_TEST(samples_match_the_filter) {
    const Filter *filter = &FILTERS[_i];
    Sampler sampler = {.subject = filter,
                       .draw = draw,
                       .evaluate = evaluate,
                       .half_width = fmaxf(filter->radius[0], filter->radius[1])};
    assert_sampler(&sampler, "kernel %d", filter->kernel);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, samples_match_the_filter, 0, sizeof FILTERS / sizeof *FILTERS);
}
