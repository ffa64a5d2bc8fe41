/* Rays from the camera. The pixel filter is sampled, so that a ray counts for one pixel, with weight 1. */
#ifndef KILN_TRANSPORT_CAMERA_H
#define KILN_TRANSPORT_CAMERA_H

#include "transport/camera_types.h"

/* The integral from 0 to x >= 0 of exp(-t^2 / 2), by its series of positive terms. */
KILN_FN Floats gaussian_area(Floats x, Floats height) {
    Floats term = x, sum = x;
    for (int n = 3; any(term > 1e-7f * sum); n += 2) {
        term *= x * x * (1.0f / (float)n);
        sum += term;
    }
    return height * sum;
}

/* Inverts the lowered Gaussian's distribution, in sigmas. It is concave, so Newton's steps never overshoot.
 */
KILN_FN Floats gaussian_quantile(float radius, Floats share) {
    Floats reach = minimum(splat(radius), splat(6)); /* single precision sees nothing farther out */
    Floats rim = exponential(-0.5f * reach * reach);
    Floats wanted = share * (gaussian_area(reach, rim) - rim * reach), x = splat(0);
    for (int step = 0; step < 24; step++) {
        Floats height = exponential(-0.5f * x * x), lack = wanted - (gaussian_area(x, height) - rim * x);
        Mask short_of = (lack > 1e-6f * wanted) & (height > rim);
        if (!any(short_of)) break;
        x = pick(short_of, minimum(x + lack / (height - rim), reach), x);
    }
    return x;
}

/* An offset from the pixel's centre along one axis, in pixels. It rises with u. */
KILN_FN Floats sample_filter(const Filter *filter, int axis, Floats u) {
    Floats side = 2.0f * u - 1.0f;
    float radius = filter->radius[axis];
    if (filter->kernel == KERNEL_BOX) return radius * side;
    if (filter->kernel == KERNEL_TENT)
        return times_sign(radius * (1.0f - safe_root(1.0f - absolute(side))), side);
    return times_sign(filter->sigma * gaussian_quantile(radius / filter->sigma, absolute(side)), side);
}

/* The equidistant projection: (x, y) is as far from the frame's centre as the ray's angle from the axis. */
KILN_FN Vec3 fisheye_direction(Floats x, Floats y, Floats angle) {
    Floats sine, cosine;
    sine_cosine(angle * (0.5f / PI), &sine, &cosine);
    Floats sinc = pick(angle > 1e-4f, sine / angle, splat(1));
    return vec3(x * sinc, y * sinc, cosine);
}

KILN_FN Vec3 panorama_direction(Floats longitude, Floats latitude) {
    Floats right, ahead, up, level;
    sine_cosine(longitude * (0.5f / PI), &right, &ahead);
    sine_cosine(latitude * (0.5f / PI), &up, &level);
    return vec3(right * level, up, ahead * level);
}

KILN_FN Vec3 lens_point(const Camera *camera, Vec2 u) {
    Floats sine, cosine, radius = camera->aperture * square_root(u.x);
    sine_cosine(u.y, &sine, &cosine);
    return vec3(radius * cosine, radius * sine, splat(0));
}

/* The ray through `at`, in pixels from the stored image's top left. `lens` is used only with an aperture.
 * Returns the lanes that have a ray, which those outside a fisheye's image circle do not. */
KILN_FN Mask camera_ray(const Camera *camera, Vec2 at, Vec2 lens, Vec3 *origin, Vec3 *direction) {
    Floats x = camera->corner[0] + at.x * camera->pixel[0], y = camera->corner[1] + at.y * camera->pixel[1];
    bool orthographic = camera->projection == PROJECT_ORTHOGRAPHIC;
    Vec3 from = orthographic ? vec3(x, y, splat(0)) : vec3(splat(0), splat(0), splat(0));
    Vec3 ahead = orthographic ? vec3(splat(0), splat(0), splat(1)) : vec3(x, y, splat(1));
    Mask has_ray = mask_if(true);
    if (camera->projection == PROJECT_PANORAMA) ahead = panorama_direction(x, y);
    if (camera->projection == PROJECT_FISHEYE) {
        Floats angle = square_root(x * x + y * y);
        has_ray = angle <= camera->half_angle;
        ahead = fisheye_direction(x, y, minimum(angle, splat(PI)));
        if (camera->start > 0) ahead = pick3(has_ray, scale(ahead, 1.0f / ahead.z), ahead);
    }
    if (camera->aperture > 0) {
        Vec3 offset = lens_point(camera, lens);
        from = add(from, offset);
        ahead = along(ahead, offset, splat(-1 / camera->focus));
    }
    from = along(from, vec3(ahead.x, ahead.y, splat(0)), splat(camera->start));
    *origin = transform_point(&camera->to_world, from);
    *direction = normalise(transform_vector(&camera->to_world, ahead));
    return has_ray;
}

/* How far from the lens a ray in this direction starts. */
KILN_FN Floats camera_head_start(const Camera *camera, Vec3 direction) {
    if (camera->start == 0) return splat(0);
    Vec3 axis = transform_vector(&camera->to_world, vec3(splat(0), splat(0), splat(1)));
    return camera->start * dot(axis, axis) / dot(axis, direction);
}

#endif
