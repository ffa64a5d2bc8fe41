/* What comes before WorldBegin: camera, film, filter and integrator. */
#include "input/pbrt/importer.h"

void on_camera(Importer *importer, Statement *statement) {
    importer->camera = statement;
    importer->camera_state = importer->state;
    if (affine_determinant(importer->state.transform) == 0) {
        statement_fault(statement, "has a transform that flattens space");
        return;
    }
    importer->camera_state.transform = affine_inverse(importer->state.transform);
    name_coordinate_system(importer, "camera", importer->camera_state.transform);
}

void on_film(Importer *importer, Statement *statement) { importer->film = statement; }

void on_pixel_filter(Importer *importer, Statement *statement) { importer->filter = statement; }

void on_integrator(Importer *importer, Statement *statement) {
    static const char *const WITHOUT_MEDIA[] = {"path", "simplepath", "randomwalk", NULL};
    importer->integrator = statement;
    importer->ignores_media = is_one_of(statement->names[0], WITHOUT_MEDIA);
}

void on_option(Importer *importer, Statement *statement) {
    static const char *const HARMLESS[] = {"seed",
                                           "wavefront",
                                           "pixelstats",
                                           "rendercoordsys",
                                           "msereferenceimage",
                                           "msereferenceout",
                                           "disabletexturefiltering",
                                           "displacementedgescale",
                                           NULL};
    (void)importer;
    parameters_pass_over(statement, HARMLESS);
    parameter_require_false(statement, "disablepixeljitter");
    parameter_require_false(statement, "disablewavelengthjitter");
    parameter_require_false(statement, "forcediffuse");
    parameters_finish(statement);
}

void on_color_space(Importer *importer, Statement *statement) {
    (void)importer;
    if (!same(statement->names[0], "srgb"))
        statement_fault(statement, NOT_SUPPORTED "; kiln works in \"srgb\"");
}

static void put_filter(Importer *importer, Map image, Statement *filter) {
    static const struct {
        const char *name, *type;
        double radius;
    } FILTERS[] = {{"box", "box", 0.5}, {"triangle", "tent", 2}, {"gaussian", "gaussian", 1.5}};
    for (size_t i = 0; i < sizeof FILTERS / sizeof *FILTERS; i++) {
        if (!same(filter->names[0], FILTERS[i].name)) continue;
        Map map = map_new(importer, filter, FILTERS[i].type);
        double radius[] = {parameter_float(filter, "xradius", FILTERS[i].radius),
                           parameter_float(filter, "yradius", FILTERS[i].radius)};
        put_numbers(map, "radius", radius, 2, "xradius");
        if (same(FILTERS[i].name, "gaussian")) put_float_parameter(map, filter, "sigma", "sigma");
        parameters_finish(filter);
        node_put(image.arena, image.node, "filter", map.node);
        return;
    }
    statement_fault(filter, NOT_SUPPORTED "; kiln has box, triangle and gaussian");
}

/* Both parameters run x0, x1, y0, y1. */
static void put_crop(Map image, Statement *film, const double size[2]) {
    const double *bounds = parameter_numbers(film, "integer", "pixelbounds", 4),
                 *window = parameter_numbers(film, "float", "cropwindow", 4);
    if (!bounds && !window) return;
    double crop[4];
    for (size_t axis = 0; axis < 2; axis++) {
        double ends[2];
        for (size_t end = 0; end < 2; end++) {
            size_t i = 2 * axis + end;
            double pixel =
                window ? ceilf((float)size[axis] * (float)window[i]) : bounds[i]; /* rounded as pbrt does */
            ends[end] = fmin(fmax(pixel, 0), size[axis]);
        }
        crop[axis] = fmin(ends[0], ends[1]);
        crop[axis + 2] = fmax(ends[0], ends[1]);
    }
    put_numbers(image, "crop", crop, 4, window ? "cropwindow" : "pixelbounds");
}

static const Node *image_node(Importer *importer, Statement *film, double shutter_time) {
    static const char *const FILMS[] = {"rgb", "gbuffer", NULL};
    static const char *const HARMLESS[] = {"filename", "savefp16", "diagonal", "coordinatesystem", NULL};
    Map image = map_new(importer, film, NULL);
    double size[] = {parameter_integer(film, "xresolution", 1280),
                     parameter_integer(film, "yresolution", 720)};
    put_number(image, "width", size[0], "xresolution");
    put_number(image, "height", size[1], "yresolution");
    put_crop(image, film, size);
    put_number(image, "scale", shutter_time * parameter_float(film, "iso", 100) / 100, "iso");
    parameter_require_float(film, "whitebalance", 0);
    parameter_require_word(film, "sensor", "cie1931");
    parameters_pass_over(film, HARMLESS);
    if (is_one_of(film->names[0], FILMS))
        parameters_finish(film);
    else
        statement_fault(film, NOT_SUPPORTED "; kiln has rgb");
    put_filter(importer, image, importer->filter);
    return image.node;
}

static const Node *camera_node(Importer *importer, Statement *camera) {
    bool perspective = same(camera->names[0], "perspective");
    Map map = map_new(importer, camera, camera->names[0]);
    put_transform(map, importer->camera_state.transform);
    if (perspective) put_number(map, "fov", parameter_float(camera, "fov", 90), "fov");
    put_float_parameter(map, camera, "aspect", "frameaspectratio");
    const double *window = parameter_numbers(camera, "float", "screenwindow", 4);
    if (window) put_numbers(map, "window", window, 4, "screenwindow");
    double aperture = parameter_float(camera, "lensradius", 0),
           focus = parameter_float(camera, "focaldistance", 1e6);
    if (aperture > 0) {
        put_number(map, "aperture", aperture, "lensradius");
        put_number(map, "focus", focus, "focaldistance");
        if (!perspective) note_departure(importer, camera, DEPARTS_ORTHOGRAPHIC_LENS);
    }
    const Medium *medium = importer->camera_state.outside;
    if (medium && !importer->ignores_media) put_number(map, "medium", (double)medium->index, NULL);
    if (perspective || same(camera->names[0], "orthographic"))
        parameters_finish(camera);
    else
        statement_fault(camera, NOT_SUPPORTED "; kiln has perspective and orthographic");
    return map.node;
}

static void note_integrator_departures(Importer *importer, Statement *integrator) {
    static const char *const BIDIRECTIONAL[] = {"bdpt", "mlt", NULL};
    const char *name = integrator->names[0];
    bool is_simple = same(name, "simplepath");
    if (!parameter_flag(integrator, "samplelights", true) && is_simple)
        note_departure(importer, integrator, DEPARTS_NO_LIGHT_SAMPLES);
    if (!parameter_flag(integrator, "samplebsdf", true) && is_simple)
        note_departure(importer, integrator, DEPARTS_NO_BSDF_SAMPLES);
    if (same(name, "randomwalk")) note_departure(importer, integrator, DEPARTS_RANDOM_WALK);
    if (importer->emitting_medium && is_one_of(name, BIDIRECTIONAL))
        note_departure(importer, importer->emitting_medium, DEPARTS_MEDIUM_EMISSION);
    if (importer->grid_before_camera && !importer->ignores_media &&
        triple_length(affine_column(importer->camera_state.transform, 3)) > 0)
        note_departure(importer, importer->grid_before_camera, DEPARTS_GRID_BEFORE_CAMERA);
}

static const Node *sampling_node(Importer *importer, Statement *integrator) {
    static const char *const WITH_MEDIA[] = {"volpath", "simplevolpath", "bdpt", "mlt", NULL};
    static const char *const HARMLESS[] = {"lightsampler",
                                           "rrthreshold",
                                           "visualizestrategies",
                                           "visualizeweights",
                                           "bootstrapsamples",
                                           "chains",
                                           "mutationsperpixel",
                                           "largestepprobability",
                                           "sigma",
                                           NULL};
    Map map = map_new(importer, integrator, NULL);
    if (!importer->ignores_media && !is_one_of(integrator->names[0], WITH_MEDIA)) {
        statement_fault(integrator, NOT_SUPPORTED ": it does not give the answer of an unbiased path tracer");
        return map.node;
    }
    put_number(map, "max_bounces", parameter_integer(integrator, "maxdepth", 5), "maxdepth");
    parameter_require_false(integrator, "regularize");
    note_integrator_departures(importer, integrator);
    parameters_pass_over(integrator, HARMLESS);
    parameters_finish(integrator);
    return map.node;
}

static void supply_default(Importer *importer, Statement **statement, const char *directive,
                           const char *name) {
    if (*statement) return;
    *statement = arena_take(&importer->scratch, 1, sizeof **statement);
    **statement = (Statement){.directive = directive,
                              .label = directive,
                              .names = {name},
                              .place = {importer->path, 0},
                              .faults = &importer->faults};
}

void finish_settings(Importer *importer, Node *root) {
    supply_default(importer, &importer->camera, "Camera", "perspective");
    supply_default(importer, &importer->film, "Film", "rgb");
    supply_default(importer, &importer->filter, "PixelFilter", "gaussian");
    supply_default(importer, &importer->integrator, "Integrator", "volpath");
    Statement *camera = importer->camera;
    double shutter_time =
        fabs(parameter_float(camera, "shutterclose", 1) - parameter_float(camera, "shutteropen", 0));
    node_put(importer->arena, root, "image", image_node(importer, importer->film, shutter_time));
    node_put(importer->arena, root, "sampling", sampling_node(importer, importer->integrator));
    node_put(importer->arena, root, "camera", camera_node(importer, camera));
}
