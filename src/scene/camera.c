#include "scene/camera.h"

/* A pbrt camera's space may be scaled. */
static double unit_depth(const CameraSpec *camera) {
    return triple_length(affine_column(camera->to_world, 2));
}

static Sightline frame_edge(const SensorSpec *sensor, int edge) {
    const CameraSpec *camera = &sensor->camera;
    const ImageSpec *image = &sensor->image;
    bool orthographic = camera->type == CAMERA_ORTHOGRAPHIC;
    Triple from = triple(0, 0, 0), ahead = triple(0, 0, 1);
    for (size_t axis = 0; axis < 2; axis++) {
        size_t side = edge >> axis & 1;
        double at = camera->window[2 * axis + side], span = at - camera->window[2 * axis + 1 - side];
        at += span * fmax(image->filter_radius[axis] - 0.5, 0) / (axis ? image->height : image->width);
        if (camera->type == CAMERA_FISHEYE) at = copysign(tan(camera->half_angle), span);
        double lens = edge >> (2 + axis) & 1 ? camera->aperture : -camera->aperture;
        from.at[axis] = (orthographic ? at : 0) + lens;
        ahead.at[axis] = (orthographic ? 0 : at) - (lens != 0 ? lens / camera->focus : 0);
    }
    return (Sightline){affine_point(camera->to_world, from),
                       triple_scale(affine_vector(camera->to_world, ahead), 1 / unit_depth(camera))};
}

static Sightline cube_edge(const CameraSpec *camera, int edge) {
    Triple corner = triple(edge & 1 ? 1 : -1, edge & 2 ? 1 : -1, edge & 4 ? 1 : -1);
    return (Sightline){affine_column(camera->to_world, 3), affine_vector(camera->to_world, corner)};
}

Viewpoint viewpoint_of(const SensorSpec *sensor) {
    const CameraSpec *camera = &sensor->camera;
    Viewpoint viewpoint = {
        .sensor = sensor,
        .axis = {affine_column(camera->to_world, 3), triple_unit(affine_column(camera->to_world, 2))},
        .all_round = camera->type == CAMERA_PANORAMA || camera->half_angle > M_PI / 3};
    viewpoint.edge_count = viewpoint.all_round || camera->aperture > 0 ? VIEW_EDGES : PINHOLE_EDGES;
    for (int i = 0; i < viewpoint.edge_count; i++)
        viewpoint.edges[i] = viewpoint.all_round ? cube_edge(camera, i) : frame_edge(sensor, i);
    return viewpoint;
}

double frame_width(const CameraSpec *camera, double depth) {
    double width =
        fabs(camera->window[1] - camera->window[0]) * triple_length(affine_column(camera->to_world, 0));
    return camera->type == CAMERA_ORTHOGRAPHIC ? width : width * depth / unit_depth(camera);
}

static Filter build_filter(const ImageSpec *image) {
    static const FilterKernel kernels[] = {
        [FILTER_BOX] = KERNEL_BOX, [FILTER_TENT] = KERNEL_TENT, [FILTER_GAUSSIAN] = KERNEL_GAUSSIAN};
    Filter filter = {.kernel = kernels[image->filter], .sigma = (float)image->filter_sigma};
    for (int axis = 0; axis < 2; axis++) {
        filter.radius[axis] = (float)image->filter_radius[axis];
        if (filter.kernel != KERNEL_GAUSSIAN) continue;
        double reach = fmin(image->filter_radius[axis] / image->filter_sigma, 6);
        double area = sqrt(2 * M_PI) * erf(reach / M_SQRT2) - 2 * reach * exp(-reach * reach / 2);
        filter.per_area[axis] = (float)(1 / (area * image->filter_sigma));
    }
    return filter;
}

Camera build_camera(const Viewpoint *viewpoint, const Tables *tables) {
    static const Projection projections[] = {[CAMERA_PERSPECTIVE] = PROJECT_PERSPECTIVE,
                                             [CAMERA_ORTHOGRAPHIC] = PROJECT_ORTHOGRAPHIC,
                                             [CAMERA_FISHEYE] = PROJECT_FISHEYE,
                                             [CAMERA_PANORAMA] = PROJECT_PANORAMA};
    const CameraSpec *spec = &viewpoint->sensor->camera;
    const ImageSpec *image = &viewpoint->sensor->image;
    double left = spec->window[0], top = spec->window[3];
    double across = (spec->window[1] - left) / image->width, down = (spec->window[2] - top) / image->height;
    double start = viewpoint->start_depth / unit_depth(spec);
    Affine to_world = affine_then(affine_translation(triple(0, 0, start)), spec->to_world);
    Camera camera = {
        .to_world = narrow_affine(tables_place(tables, to_world)),
        .to_camera = narrow_affine(affine_inverse(tables_place(tables, to_world))),
        .pixel_volume = (float)fabs(across * down * affine_determinant(to_world)),
        .start = (float)start,
        .corner = {(float)(left + across * image->crop[0]), (float)(top + down * image->crop[1])},
        .pixel = {(float)across, (float)down},
        .size = {image->crop[2] - image->crop[0], image->crop[3] - image->crop[1]},
        .aperture = (float)spec->aperture,
        .focus = (float)spec->focus,
        .half_angle = (float)spec->half_angle,
        .projection = projections[spec->type],
        .filter = build_filter(image)};
    for (int axis = 0; axis < 3; axis++) camera.to_world.m[axis][3] += (float)viewpoint->step.at[axis];
    return camera;
}

double farthest_sensor(const Tables *tables, Triple point) {
    double distance = 0;
    for (size_t i = 0; i < tables->viewpoint_count; i++) {
        Triple eye = triple_sub(tables->viewpoints[i].axis.from, tables->origin);
        distance = fmax(distance, triple_length(triple_sub(point, eye)));
    }
    return distance;
}
