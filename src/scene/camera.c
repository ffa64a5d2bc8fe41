#include "scene/camera.h"

/* A pbrt camera's space may be scaled. */
static double unit_depth(const CameraSpec *camera) {
    return triple_length(affine_column(camera->to_world, 2));
}

Sightline view_axis(const CameraSpec *camera) {
    return (Sightline){affine_column(camera->to_world, 3), triple_unit(affine_column(camera->to_world, 2))};
}

Sightline view_edge(const Description *description, int edge) {
    const CameraSpec *camera = &description->camera;
    const ImageSpec *image = &description->image;
    Triple from = triple(0, 0, 0), ahead = triple(0, 0, 1);
    for (size_t axis = 0; axis < 2; axis++) {
        size_t side = edge >> axis & 1;
        double at = camera->window[2 * axis + side], span = at - camera->window[2 * axis + 1 - side];
        at += span * fmax(image->filter_radius[axis] - 0.5, 0) / (axis ? image->height : image->width);
        double lens = edge >> (2 + axis) & 1 ? camera->aperture : -camera->aperture;
        from.at[axis] = (camera->orthographic ? at : 0) + lens;
        ahead.at[axis] = (camera->orthographic ? 0 : at) - (lens != 0 ? lens / camera->focus : 0);
    }
    return (Sightline){affine_point(camera->to_world, from),
                       triple_scale(affine_vector(camera->to_world, ahead), 1 / unit_depth(camera))};
}

double frame_width(const CameraSpec *camera, double depth) {
    double width =
        fabs(camera->window[1] - camera->window[0]) * triple_length(affine_column(camera->to_world, 0));
    return camera->orthographic ? width : width * depth / unit_depth(camera);
}

static Filter build_filter(const ImageSpec *image) {
    static const FilterKernel kernels[] = {
        [FILTER_BOX] = KERNEL_BOX, [FILTER_TENT] = KERNEL_TENT, [FILTER_GAUSSIAN] = KERNEL_GAUSSIAN};
    return (Filter){kernels[image->filter],
                    {(float)image->filter_radius[0], (float)image->filter_radius[1]},
                    (float)image->filter_sigma};
}

Camera build_camera(const CameraSpec *spec, const ImageSpec *image, const Tables *tables) {
    double left = spec->window[0], top = spec->window[3];
    double across = (spec->window[1] - left) / image->width, down = (spec->window[2] - top) / image->height;
    double start = tables->start_depth / unit_depth(spec);
    Affine to_world = affine_then(affine_translation(triple(0, 0, start)), spec->to_world);
    return (Camera){.to_world = narrow_affine(tables_place(tables, to_world)),
                    .start = (float)start,
                    .corner = {(float)(left + across * image->crop[0]), (float)(top + down * image->crop[1])},
                    .pixel = {(float)across, (float)down},
                    .aperture = (float)spec->aperture,
                    .focus = (float)spec->focus,
                    .orthographic = spec->orthographic,
                    .filter = build_filter(image)};
}
