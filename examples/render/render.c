/* usage: render JOB OUT.h5 [KEY=VALUE...], alone or under mpirun */
#include <kiln/process.h>
#include <kiln/render.h>

int main(int argc, char **argv) {
    if (argc < 3) return KILN_BAD_INPUT;
    kiln_start();
    KilnRenderOptions options = kiln_render_defaults();
    options.output = argv[2];
    options.summary = stdout;

    KilnError error = {0};
    KilnJob *job = kiln_job_load(argv[1], (const char *const *)argv + 3, (size_t)argc - 3, &error);
    bool ok = job && kiln_render(job, &options, NULL, &error);
    if (!ok && kiln_is_writer()) fprintf(stderr, "%s\n", error.message);

    kiln_job_free(job);
    kiln_finish();
    return (int)error.status;
}
