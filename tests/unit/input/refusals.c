/* What a bad job is told. */
#include "jobs.h"

static const struct {
    const char *text, *message, *override;
} CASES[] = {
    {"", "job.yaml:1: the job is empty", NULL},
    {"[1, 2]", "job.yaml:1: the job is a list of 2", NULL},
    {"image: {width: 1, height: 1}", "job.yaml:1: the job needs the key 'camera'", NULL},
    {FRAME "light: []", "job.yaml:3: the job has the unknown key 'light'; did you mean 'lights'?", NULL},
    {FRAME "volumes:\n- type: sphere\n  sigma_s: 1",
     ":5: volumes.0 has the unknown key 'sigma_s'; did you mean 'sigma_t'", NULL},
    {FRAME "sampling: {spp: 4}", "did you mean 'spp_per_pass'?", NULL},
    {FRAME "sampling: {colour: 4}", "it takes spp_per_pass, max_bounces,", NULL},
    {FRAME "sampling: {seed:4}", "with a space after the colon", NULL},
    {FRAME "sampling: fast", ":3: sampling is 'fast'; it must be a map", NULL},
    {FRAME "\nImage: {}", "job.yaml:4: the key 'Image' is repeated from line 1", NULL},
    {FRAME "shapes: [{type: spehre, radius: 2}]", "did you mean 'sphere'?", NULL},
    {FRAME "shapes: [{radius: 2}]", "shapes.0 needs the key 'type': sphere, box,", NULL},
    {FRAME "shapes: {type: sphere}", "shapes is a map; it must be a list", NULL},
    {FRAME "shapes:\n- type: sphere\n  radius: 0,5",
     ":5: shapes.0.radius is '0,5'; it must be a finite number: write decimals with a point", NULL},
    {FRAME "shapes: [{type: sphere, radius: 0,5}]", ":3: a stray '5' follows a comma; write decimals", NULL},
    {FRAME "shapes: [{type: sphere, center: [0,5, 1, 1]}]", "decimals take a point", NULL},
    {FRAME "shapes:\n- type: sphere\n  radius:\n", ":5: shapes.0.radius has no value", NULL},
    {FRAME "shapes:\n\t- sphere", ":4: this line is indented with a tab", NULL},
    {FRAME "sampling:\n  seed: 1\n\tpasses: 2", ":5: this line is indented with a tab", NULL},
    {FRAME "# caf\xe9 noir\n", ":3: invalid trailing UTF-8 octet; a job is text, saved in the UTF-8", NULL},
    {FRAME "shapes: [{type: mesh, file: \"C:\\data\\a.ply\"}]", "write a path with /", NULL},
    {FRAME "shapes: [{type: mesh, file: absent.ply}]",
     ":3: shapes.0.file names absent.ply, which cannot be read", NULL},
    {FRAME "shapes: [{type: mesh, file: .}]", "not an ordinary file", NULL},
    {FRAME "shapes: [sphere\n", "that starts on line 3", NULL},
    {FRAME "shapes: !include more.yaml", "the tag !include", NULL},
    {FRAME "shapes: &loop [*loop]", "needs a complete anchor &loop", NULL},
    {FRAME "---\n" FRAME, ":4: a second document", NULL},
    {FRAME "shapes: [{type: sphere, radius: -1}]", "radius is -1; it must be positive", NULL},
    {FRAME "shapes: [{type: sphere, radius: nan}]", "it must be a finite number", NULL},
    {FRAME "shapes: [{type: sphere, emission: 1e999}]", "it must be from 0 to 1e+15", NULL},
    {FRAME "shapes: [{type: sphere, material: {albedo: [1, 1.1, 1]}}]",
     "albedo is 1.1; it must be from 0 to 1", NULL},
    {FRAME "shapes: [{type: sphere, material: {type: metal, eta: 1}}]", "needs the key 'k'", NULL},
    {FRAME "shapes: [{type: sphere, material: {type: metal, albedo: 1, eta: 1, k: 1}}]", "either it or them",
     NULL},
    {FRAME "shapes: [{type: box, min: [0, 0, 0], max: [1, 0, 1]}]", "max must be greater than 'min'", NULL},
    {FRAME "shapes: [{type: quad, corner: [0, 0, 0], u: [1, 0, 0], v: [2, 0, 0]}]", "has no area", NULL},
    {FRAME "shapes: [{type: plane, normal: [0, 0, 0]}]", "normal has no length", NULL},
    {FRAME "shapes: [{type: disk, normal: [0, 1, 0], interior: {sigma_t: 1}}]", "needs a closed shape", NULL},
    {FRAME "shapes: [{type: sphere, transform: [{scale: [1, 0, 1]}]}]", "no scale may be 0", NULL},
    {FRAME "shapes: [{type: sphere, transform: [{scale: 2, translate: [1, 0, 0]}]}]", "steps of their own",
     NULL},
    {FRAME "volumes: [{type: sphere, sigma_t: 1, phase: {g: 1}}]", "g is 1; it must be above -1 and below 1",
     NULL},
    {FRAME "volumes: [{type: sphere, sigma_t: 1, phase: {g: -0.99999999}}]", "single precision rounds to -1",
     NULL},
    {FRAME "volumes: [{type: slab, sigma_t: 1, range: [1, 0]}]", "low below high", NULL},
    {FRAME "volumes: [{type: metaballs, sigma_t: 1, balls: []}]", "balls is empty", NULL},
    {FRAME "probes: [{name: a, rect: [0, 0, 9, 4]}]", "x1 <= 8", NULL},
    {FRAME "probes: [{name: a}, {name: a}]", "probes.1.name 'a' is repeated", NULL},
    {FRAME "probes: [{name: a/b}]", "with no '/'", NULL},
    {FRAME "probes: [{name: a, tolerance: 1}]", "needs the key 'expect'", NULL},
    {FRAME, "--set image.width=1.5: image.width is '1.5'; it must be a whole number", "image.width=1.5"},
    {FRAME, "past the limit", "image={width: 65536, height: 65536}"},
    {FRAME, "camera.up lies along the line of sight", "camera.up=[0, 0, 1]"},
    {FRAME, "camera.to is the same point", "camera.from.2=0"},
    {FRAME, "--set camera.fvo=3: camera has the unknown key 'fvo'; did you mean 'fov'?", "camera.fvo=3"},
    {FRAME, "'2' is not an item of this list of 0", "shapes.2.radius=1"},
    {FRAME, "a single value has no part 'x'", "camera.fov.x=1"},
    {FRAME, "write KEY=VALUE", "camera.fov"},
};

START_TEST(one_fault_gets_one_line_that_names_its_place_and_cause) {
    KilnError error = refusal(CASES[_i].text, CASES[_i].override);
    ck_assert_msg(strstr(error.message, CASES[_i].message) && !strchr(error.message, '\n'), "%s",
                  error.message);
}
END_TEST

START_TEST(one_run_reports_several_faults) {
    KilnError error = refusal(FRAME "lights: [moon]\nshapes: [cube]\nvolumes: [sphere]", NULL);
    ck_assert(strstr(error.message, ":3: ") && strstr(error.message, ":4: ") &&
              strstr(error.message, ":5: "));
}
END_TEST

START_TEST(an_invisible_cause_is_pointed_out) {
    KilnError error = refusal(FRAME "# a\u00a0comment\nshapes:\n- type:\u00a0sphere\n  radius: 1", NULL);
    ck_assert_ptr_nonnull(strstr(error.message, "job.yaml:5: this line holds a no-break space"));
}
END_TEST

START_TEST(deep_nesting_is_refused) {
    static char text[1 << 20];
    memset(text, '[', sizeof text - 1);
    KilnError error = refusal(text, NULL);
    ck_assert_ptr_nonnull(strstr(error.message, "limit of 64"));
}
END_TEST

START_TEST(aliases_cannot_multiply_without_end) {
    Arena arena = {0};
    const char *text = FRAME "definitions:\n- &a0 [1, 1]\n";
    for (int i = 1; i < 60; i++) text = arena_print(&arena, "%s- &a%d [*a%d, *a%d]\n", text, i, i - 1, i - 1);
    KilnError error = refusal(text, NULL);
    ck_assert_ptr_nonnull(strstr(error.message, "aliases expand to more than the limit"));
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, one_fault_gets_one_line_that_names_its_place_and_cause, 0, COUNT(CASES));
    tcase_add_test(tests, one_run_reports_several_faults);
    tcase_add_test(tests, an_invisible_cause_is_pointed_out);
    tcase_add_test(tests, deep_nesting_is_refused);
    tcase_add_test(tests, aliases_cannot_multiply_without_end);
}
