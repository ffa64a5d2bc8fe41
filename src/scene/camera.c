#include "scene/camera.h"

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
    return (Camera){.to_world = narrow_affine(tables_place(tables, spec->to_world)),
                    .corner = {(float)(left + across * image->crop[0]), (float)(top + down * image->crop[1])},
                    .pixel = {(float)across, (float)down},
                    .aperture = (float)spec->aperture,
                    .focus = (float)spec->focus,
                    .orthographic = spec->orthographic,
                    .filter = build_filter(image)};
}
