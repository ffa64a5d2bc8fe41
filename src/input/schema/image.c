/* The picture and how it is sampled. */
#include "input/schema/schema.h"

#include <strings.h>

enum {
    MAX_IMAGE_SIDE = 1 << 16,
    MAX_PASSES = 1000000000,
    MAX_SPP_PER_PASS = 1000000000,
    MAX_FILTER_RADIUS = 100
};

static void read_filter(Section *parent, ImageSpec *image) {
    static const char *const TYPES[] = {"box", "tent", "gaussian", NULL};
    static const double RADII[] = {0.5, 1, 1.5};
    const Range pixels = {1e-3, MAX_FILTER_RADIUS, false};
    Section filter = section_open(parent, "filter", false);
    int type = read_type(&filter, TYPES, FILTER_BOX);
    if (type < 0) return;
    image->filter = (FilterType)type;
    image->filter_radius[0] = image->filter_radius[1] = RADII[type];
    read_channels(&filter, "radius", pixels, image->filter_radius, 2);
    if (type == FILTER_GAUSSIAN) image->filter_sigma = read_number(&filter, "sigma", pixels, 0.5);
    section_close(&filter);
}

/* Without layers the fingerprint has no entry, so that results from before there were any still match their
 * jobs. */
static TallySet read_layers(Section *section) {
    const char *names[TALLY_KINDS + 1] = {0}, *entry = "";
    TallyKind kinds[TALLY_KINDS];
    size_t count = 0;
    FOR_EACH_TALLY (kind, LAYER_TALLIES) {
        names[count] = tally_type(kind)->quantity.name;
        kinds[count++] = kind;
    }
    uint32_t chosen = read_choices(section, "layers", names);
    TallySet layers = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(chosen >> i & 1)) continue;
        entry = arena_print(section->reader->arena, "%s%s%s", entry, layers ? ", " : "", names[i]);
        layers |= 1u << kinds[i];
    }
    if (layers) section_record(section, "layers", entry);
    return layers;
}

void read_image(Section *owner, ImageSpec *image) {
    Section section = section_open(owner, "image", true);
    image->width = (int)read_whole(&section, "width", 1, MAX_IMAGE_SIDE, REQUIRED);
    image->height = (int)read_whole(&section, "height", 1, MAX_IMAGE_SIDE, REQUIRED);
    read_rectangle(&section, "crop", image->width, image->height, image->crop);
    int64_t pixels = (int64_t)(image->crop[2] - image->crop[0]) * (image->crop[3] - image->crop[1]);
    if (pixels > MAX_STORED_PIXELS)
        section_fault(&section, NULL,
                      "has %lld pixels, past the limit of %d; render it in parts, with 'crop'",
                      (long long)pixels, MAX_STORED_PIXELS);
    if (!section_sound(&section)) { /* so that a bad size gives no errors about probes too */
        image->crop[0] = image->crop[1] = 0;
        image->crop[2] = image->crop[3] = MAX_IMAGE_SIDE;
    }
    read_filter(&section, image);
    image->scale = read_number(&section, "scale", POSITIVE, 1);
    image->keep_passes = read_flag(&section, "keep_passes", false);
    if (image->keep_passes && *owner->path)
        section_fault(&section, "keep_passes",
                      "is only for the job's own image; a sensor keeps each pass's mean");
    image->layers = read_layers(&section);
    section_close(&section);
}

static int read_max_bounces(Section *section) {
    const Node *node = section_value(section, "max_bounces", false);
    if (node && (node->kind != NODE_TEXT || strcasecmp(node->text, "unlimited") != 0))
        return (int)read_whole(section, "max_bounces", 0, UNLIMITED_BOUNCES - 1, REQUIRED);
    section_record(section, "max_bounces", "unlimited");
    return UNLIMITED_BOUNCES;
}

static int64_t read_spp_per_pass(Section *section) {
    return (int64_t)read_whole(section, "spp_per_pass", 1, MAX_SPP_PER_PASS, 32);
}

int64_t schema_passes_for_total(const Node *document, Arena *arena, KilnError *error) {
    Reader reader = {.arena = arena, .error = error};
    Section root = section_root(&reader, document);
    root.unrecorded = true;
    Section section = section_open(&root, "sampling", false);
    int64_t each = read_spp_per_pass(&section);
    int64_t total = (int64_t)read_whole(&section, "spp", 1, (uint64_t)each * MAX_PASSES, 1);
    return reader.faults ? 0 : (total + each - 1) / each;
}

/* Only choices that differ from the default join the fingerprint, so adding a technique changes no job's. */
static void read_estimator(Section *section, SamplingSpec *sampling) {
    static const char *const INTEGRATORS[] = {"auto", "plain", NULL};
    if (!read_flag(section, "adaptive", true)) sampling->techniques_off = ADAPTIVE_TECHNIQUES;
    section->unrecorded = true;
    sampling->integrator = (Integrator)read_choice(section, "integrator", INTEGRATORS, INTEGRATOR_AUTO);
    Section switches = section_open(section, "techniques", false);
    section->unrecorded = false;
    if (sampling->integrator != INTEGRATOR_AUTO)
        section_record(section, "integrator", INTEGRATORS[sampling->integrator]);
    if (section_value(section, "light_paths_per_sample", false))
        sampling->light_paths_per_sample =
            read_number(section, "light_paths_per_sample", (Range){1.0 / 64, 64, false}, 0);
    for (int i = 0; i < TECHNIQUE_COUNT; i++) {
        if (read_flag(&switches, technique_name(i), true)) continue;
        sampling->techniques_off |= 1u << i;
        section_record(section, arena_print(section->reader->arena, "techniques.%s", technique_name(i)),
                       "false");
    }
    section_close(&switches);
}

void read_sampling(Section *root) {
    SamplingSpec *sampling = &root->reader->job->sampling;
    Section section = section_open(root, "sampling", false);
    sampling->spp_per_pass = read_spp_per_pass(&section);
    sampling->max_bounces = read_max_bounces(&section);
    read_estimator(&section, sampling);
    sampling->omit_point_caustics = read_flag(&section, "omit_point_caustics", false);
    section.unrecorded = true; /* these may change between the runs of one result */
    sampling->passes = (int64_t)read_whole(&section, "passes", 1, MAX_PASSES, 32);
    sampling->passes_given = section_value(&section, "passes", false);
    sampling->seed = read_whole(&section, "seed", 0, UINT64_MAX, 0);
    sampling->target_error = read_number(&section, "target_error", POSITIVE, 0);
    section_close(&section);
}
