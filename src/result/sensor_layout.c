#include "result/sensor_layout.h"

#include <math.h>
#include <string.h>

/* Where format 1 has these parts of the main camera. Its other results are under /image. */
static const struct {
    const char *name, *path;
} FORMAT_1_PATHS[] = {{"image", "/image/mean"},
                      {"image_stderr", "/image/stderr"},
                      {"image_vov", "/image/vov"},
                      {"image_coverage", "/image/coverage"},
                      {"image_passes", "/passes/mean"},
                      {"error_passes", "/passes/error"},
                      {"bounces", "/bounces/mean"},
                      {"bounces_stderr", "/bounces/stderr"},
                      {"moments/image_m2", "/moments/m2"},
                      {"unfinished/image", "/unfinished/pixels"},
                      {"unfinished/mean", "/unfinished/total"}};

const char *sensor_group(Arena *arena, const SensorJob *job) {
    return is_main_camera(job) ? "/" : arena_print(arena, "/sensors/%s", job->name);
}

static const char *member_path(Arena *arena, const SensorJob *job, const char *name) {
    return arena_print(arena, "%s/%s", is_main_camera(job) ? "" : sensor_group(arena, job), name);
}

static const char *dataset_path(Arena *arena, const SensorJob *job, const char *name) {
    if (!is_main_camera(job)) return member_path(arena, job, name);
    for (size_t i = 0; i < sizeof FORMAT_1_PATHS / sizeof *FORMAT_1_PATHS; i++)
        if (strcmp(name, FORMAT_1_PATHS[i].name) == 0) return FORMAT_1_PATHS[i].path;
    return arena_print(arena, strchr(name, '/') ? "/%s" : "/image/%s", name);
}

int sensor_scales(Arena *arena, const SensorResult *sensor, Scale scales[MOST_SCALES]) {
    const SensorJob *job = &sensor->job;
    int count = 0;
    scales[count++] = (Scale){"y", "row in the frame, from the top", job->origin[1], (hsize_t)job->height};
    scales[count++] = (Scale){"x", "column in the frame", job->origin[0], (hsize_t)job->width};
    scales[count++] = (Scale){"channel", "red, green, blue", 0, SPECTRUM_SAMPLES};
    scales[count++] = (Scale){"bounce", "most bounces of a path", 0, BOUNCE_ROWS};
    if (job->layers >> TALLY_NORMAL & 1)
        scales[count++] = (Scale){"component", "x, y, z", 0, (hsize_t)tally_width(TALLY_NORMAL)};
    if (!is_main_camera(job)) scales[count++] = (Scale){"pass", "pass", 1, (hsize_t)sensor->passes};
    for (int i = 0; i < count; i++) scales[i].path = member_path(arena, job, scales[i].path);
    return count;
}

/* An array that has yet to get its axes. */
typedef struct {
    Arena *arena;
    const SensorJob *job;
    bool named_axes;
    H5Array array;
} Draft;

/* Scales are slow to attach, so what a sensor keeps in subgroups for kiln alone has none. */
static Draft start_array(Arena *arena, const SensorJob *job, const char *name) {
    return (Draft){arena,
                   job,
                   is_main_camera(job) || !strchr(name, '/'),
                   {.path = dataset_path(arena, job, name), .type = H5T_NATIVE_DOUBLE}};
}

static void add_axis(Draft *draft, const char *scale, int64_t size) {
    H5Array *array = &draft->array;
    if (draft->named_axes) array->axes[array->rank] = member_path(draft->arena, draft->job, scale);
    array->size[array->rank++] = (hsize_t)size;
}

static H5Array shaped_as(Arena *arena, const SensorJob *job, TallyKind kind, bool components,
                         const char *name) {
    const TallyType *type = tally_type(kind);
    Draft draft = start_array(arena, job, name);
    if (type->bins == BINS_PIXELS) {
        add_axis(&draft, "y", job->height);
        add_axis(&draft, "x", job->width);
    }
    if (type->bins == BINS_BOUNCES) add_axis(&draft, "bounce", BOUNCE_ROWS);
    if (components && type->components != COMPONENTS_NONE)
        add_axis(&draft, type->components == COMPONENTS_XYZ ? "component" : "channel", tally_width(kind));
    return draft.array;
}

static H5Array named_array(Arena *arena, const SensorJob *job, const char *prefix, TallyKind kind,
                           const char *suffix) {
    return shaped_as(arena, job, kind, true,
                     arena_print(arena, "%s%s%s", prefix, quantity_of(job->type, kind).name, suffix));
}

H5Array tally_array(Arena *arena, const SensorJob *job, TallyKind kind, const char *suffix) {
    return named_array(arena, job, "", kind, suffix);
}

static const char *main_name(Arena *arena, const SensorJob *job, const char *suffix) {
    return arena_print(arena, "%s%s", quantity_of(job->type, TALLY_IMAGE).name, suffix);
}

H5Array vov_array(Arena *arena, const SensorJob *job) {
    return shaped_as(arena, job, TALLY_IMAGE, false, main_name(arena, job, "_vov"));
}

H5Array coverage_array(Arena *arena, const SensorJob *job) {
    H5Array array = shaped_as(arena, job, TALLY_IMAGE, false, main_name(arena, job, "_coverage"));
    array.type = H5T_NATIVE_FLOAT;
    return array;
}

H5Array pass_means_array(Arena *arena, const SensorJob *job, int64_t passes) {
    Draft draft = start_array(arena, job, main_name(arena, job, "_passes"));
    add_axis(&draft, "pass", passes);
    add_axis(&draft, "channel", tally_width(TALLY_MEAN));
    return draft.array;
}

H5Array pass_errors_array(Arena *arena, const SensorJob *job, int64_t passes) {
    Draft draft = start_array(arena, job, "error_passes");
    add_axis(&draft, "pass", passes);
    return draft.array;
}

const char *probe_group(Arena *arena, const ResultProbe *probe) {
    return arena_print(arena, "/probes/%s", probe->name);
}

static const char *probe_path(Arena *arena, const ResultProbe *probe, const char *name) {
    return arena_print(arena, "/probes/%s/%s", probe->name, name);
}

H5Array probe_colour_array(Arena *arena, const ResultProbe *probe, const char *name, bool named_axes) {
    return (H5Array){probe_path(arena, probe, name),
                     H5T_NATIVE_DOUBLE,
                     1,
                     {SPECTRUM_SAMPLES},
                     {named_axes ? "/channel" : NULL}};
}

H5Array probe_passed_array(Arena *arena, const ResultProbe *probe) {
    return (H5Array){.path = probe_path(arena, probe, "passed"), .type = H5T_NATIVE_INT64};
}

static void exchange_type(Exchange *io, const char *group, SensorType *type) {
    if (io->writing) {
        h5_set_text(io->file, group, "type", SENSOR_TYPE_NAMES[*type]);
        return;
    }
    const char *name = h5_get_text(io->file, group, "type", io->arena);
    int index = 0;
    while (index < SENSOR_TYPES && strcmp(name, SENSOR_TYPE_NAMES[index]) != 0) index++;
    if (h5_check(io->file, index < SENSOR_TYPES, group)) *type = (SensorType)index;
}

void exchange_sensor_job(Exchange *io, SensorJob *job) {
    const char *group = sensor_group(io->arena, job);
    if (!is_main_camera(job)) exchange_type(io, group, &job->type);
    EXCHANGE(io, group, "width", job->width);
    EXCHANGE(io, group, "height", job->height);
    EXCHANGE(io, group, "origin_x", job->origin[0]);
    EXCHANGE(io, group, "origin_y", job->origin[1]);
    if (!is_main_camera(job) || is_stored(io, "frame_width")) {
        EXCHANGE(io, group, "frame_width", job->frame[0]);
        EXCHANGE(io, group, "frame_height", job->frame[1]);
    }
    EXCHANGE(io, group, "target_error", job->target_error);
    FOR_EACH_TALLY (kind, io->writing ? 0 : LAYER_TALLIES)
        if (h5_exists(io->file, tally_array(io->arena, job, kind, "").path)) job->layers |= 1u << kind;
}

void exchange_probe(Exchange *io, ResultProbe *probe, bool named_axes) {
    static const char *const corners[] = {"x0", "y0", "x1", "y1"};
    const char *group = probe_group(io->arena, probe);
    for (int i = 0; i < 4; i++) EXCHANGE(io, group, corners[i], probe->rect[i]);
    EXCHANGE(io, group, "target_error", probe->target_error);
    EXCHANGE(io, group, "max_stderr", probe->max_stderr);
    H5Array expect = probe_colour_array(io->arena, probe, "expect", named_axes);
    if (!io->writing) probe->has_expect = h5_exists(io->file, expect.path);
    if (!probe->has_expect) return;
    exchange_array(io, expect, probe->expect, 0);
    exchange_array(io, probe_colour_array(io->arena, probe, "tolerance", named_axes), probe->tolerance, 0);
}

void exchange_history(Exchange *io, SensorResult *sensor, int64_t passes) {
    const SensorJob *job = &sensor->job;
    const Tally *probes = &sensor->tallies[TALLY_PROBES];
    exchange_array(io, pass_errors_array(io->arena, job, passes), sensor->errors, 0);
    H5Array array = pass_means_array(io->arena, job, passes);
    exchange_array(io, array, sensor->tallies[TALLY_MEAN].history, 0);
    if (!probes_have_axes(job)) array.axes[0] = array.axes[1] = NULL;
    for (size_t i = 0; i < job->probe_count; i++) {
        array.path = probe_path(io->arena, &job->probes[i], "passes");
        exchange_array(io, array, probes->history + i * (size_t)probes->moments.width,
                       moments_size(&probes->moments) * sizeof(double));
    }
}

static bool supply_unknowns(void *context, size_t first, size_t count, void *values) {
    (void)context, (void)first;
    for (size_t i = 0; i < count; i++) ((double *)values)[i] = NAN;
    return true;
}

/* The mean of no passes is 0 in memory, where sums start from it, and NaN in the file. */
static void exchange_mean(Exchange *io, const SensorResult *sensor, H5Array array, void *values) {
    if (sensor->passes)
        exchange_array(io, array, values, 0);
    else if (io->writing)
        h5_write_pieces(io->file, &array, supply_unknowns, NULL);
    else
        h5_verify(io->file, &array);
}

/* The attribute is there only if it is true. */
static void exchange_correlation(Exchange *io, SensorResult *sensor) {
    const char *group = sensor_group(io->arena, &sensor->job), *name = "correlated_pixels";
    if (!io->writing)
        sensor->correlated = H5Aexists_by_name(io->file->id, group, name, H5P_DEFAULT) > 0;
    else if (sensor->correlated)
        h5_set_number(io->file, group, name, H5T_NATIVE_INT, &(int){1});
}

void exchange_moments(Exchange *io, SensorResult *sensor) {
    const SensorJob *job = &sensor->job;
    exchange_correlation(io, sensor);
    FOR_EACH_TALLY (kind, sensor->kinds & ~(TallySet)HISTORY_TALLIES) {
        const Moments *moments = &sensor->tallies[kind].moments;
        exchange_mean(io, sensor, tally_array(io->arena, job, kind, ""), moments->mean);
        exchange_array(io, named_array(io->arena, job, "moments/", kind, "_m2"), moments->m2, 0);
        for (int i = 0; moments->grey[0] && i < GREY_POWERS; i++) {
            const char *name = arena_print(io->arena, "moments/grey_m%d", i + 2);
            exchange_array(io, shaped_as(io->arena, job, kind, false, name), moments->grey[i], 0);
        }
    }
}

void exchange_audit(Exchange *io, SensorResult *sensor) {
    Audit *audit = &sensor->audit;
    if (is_main_camera(&sensor->job) && is_stored(io, "early_passes"))
        EXCHANGE(io, "/", "early_passes", sensor->early_passes);
    else if (is_main_camera(&sensor->job))
        sensor->early_passes = sensor->passes;
    if (!io->writing) audit->found = h5_exists(io->file, member_path(io->arena, &sensor->job, "audit"));
    if (!audit->found) return;
    const char *passes = member_path(io->arena, &sensor->job, "audit/passes");
    const char *light = member_path(io->arena, &sensor->job, "audit/light");
    exchange_array(io, (H5Array){passes, H5T_NATIVE_DOUBLE, 1, {AUDIT_CLASSES}, {0}}, audit->passes, 0);
    exchange_array(io, (H5Array){light, H5T_NATIVE_FLOAT, 3, {AUDIT_CLASSES, AUDIT_SIDE, AUDIT_SIDE}, {0}},
                   audit->light, 0);
}

/* Probes are read off the image when the pass is whole. */
void exchange_unfinished_sums(Exchange *io, SensorResult *sensor, TallySet kinds, bool in_quanta) {
    FOR_EACH_TALLY (kind, kinds & ~(1u << TALLY_PROBES)) {
        const Tally *tally = &sensor->tallies[kind];
        H5Array sums = named_array(io->arena, &sensor->job, "unfinished/", kind, "");
        if (in_quanta) sums.type = H5T_NATIVE_INT64;
        exchange_array(io, sums, tally->pass, 0);
        if (tally->tile)
            exchange_array(io, named_array(io->arena, &sensor->job, "unfinished/tile_", kind, ""),
                           tally->tile, 0);
    }
}
