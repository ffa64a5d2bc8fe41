/* The inverse of camera.h: where in the image a point is seen, and how much of the scene a pixel covers. */
#ifndef KILN_TRANSPORT_PROJECTION_H
#define KILN_TRANSPORT_PROJECTION_H

#include "transport/camera.h"
#include "transport/path.h"

/* Whether a ray's direction is given by a point of the plane z = 1. */
KILN_FN bool has_image_plane(const Camera *camera) {
    return camera->projection == PROJECT_PERSPECTIVE || camera->projection == PROJECT_ORTHOGRAPHIC;
}

/* Of a camera ray in this direction, with distances from its start. */
KILN_FN Footprint camera_footprint(const Camera *camera, Vec3 direction) {
    Vec3 ahead = transform_vector(&camera->to_camera, direction);
    if (camera->projection == PROJECT_ORTHOGRAPHIC) {
        Footprint even = {safe_root(camera->pixel_volume * ahead.z), splat(0)};
        return even;
    }
    Floats size = has_image_plane(camera) ? ahead.z : length(ahead), spread = size * square(size);
    if (camera->projection == PROJECT_PANORAMA)
        spread *= square_root(square(ahead.x) + square(ahead.z)) / size;
    if (camera->projection == PROJECT_FISHEYE) {
        Floats across = square_root(square(ahead.x) + square(ahead.y));
        spread *= pick(across > 1e-4f * ahead.z, across / (size * arc_tangent(across, ahead.z)), splat(1));
    }
    Floats widening = safe_root(camera->pixel_volume * spread);
    Footprint cone = {camera->start > 0 ? widening * camera->start / ahead.z : splat(0), widening};
    return cone;
}

KILN_FN Floats footprint_area(Footprint footprint, Floats distance) {
    return square(footprint.width + footprint.widening * distance);
}

/* The point that all rays through one place of the lens come from. An orthographic camera has none. */
KILN_FN Vec3 lens_position(const Camera *camera, Vec2 lens) {
    Vec3 offset = camera->aperture > 0 ? lens_point(camera, lens) : zero3();
    return transform_point(&camera->to_world, vec3(offset.x, offset.y, splat(-camera->start)));
}

typedef struct {
    Vec2 at;        /* as camera_ray takes it */
    Vec3 direction; /* of the camera ray */
    Floats distance;
    Mask is_ahead; /* if not, no camera ray gets there */
} ImagePoint;

/* The camera ray that passes through `point`, for the same `lens` as in camera_ray. */
KILN_FN ImagePoint project_point(const Camera *camera, Vec3 point, Vec2 lens) {
    Vec3 origin = vec3(splat(camera->to_world.m[0][3]), splat(camera->to_world.m[1][3]),
                       splat(camera->to_world.m[2][3]));
    Vec3 local = transform_vector(&camera->to_camera, sub(point, origin));
    Vec3 offset = camera->aperture > 0 ? lens_point(camera, lens) : zero3();
    Vec3 tilt = camera->aperture > 0 ? scale(offset, splat(1 / camera->focus)) : zero3();
    Vec3 ahead = sub(vec3(local.x, local.y, local.z + camera->start), offset), film;
    Mask is_ahead = has_image_plane(camera) || camera->start > 0 ? local.z > 0.0f : mask_if(true);
    if (camera->projection == PROJECT_PERSPECTIVE) {
        film = along(tilt, ahead, 1.0f / ahead.z);
    } else if (camera->projection == PROJECT_ORTHOGRAPHIC) {
        film = along(ahead, tilt, ahead.z);
        ahead = vec3(-tilt.x, -tilt.y, splat(1));
    } else if (camera->projection == PROJECT_FISHEYE) {
        Floats across = square_root(square(ahead.x) + square(ahead.y)), angle = arc_tangent(across, ahead.z);
        film = scale(ahead, angle / at_least(across, 1e-30f));
        is_ahead &= angle <= camera->half_angle;
    } else {
        film = vec3(arc_tangent(ahead.x, ahead.z),
                    arc_tangent(ahead.y, square_root(square(ahead.x) + square(ahead.z))), splat(0));
    }
    if (has_image_plane(camera) || camera->start > 0) ahead = scale(ahead, local.z / ahead.z);
    Vec3 segment = transform_vector(&camera->to_world, ahead);
    Floats distance = length(segment);
    ImagePoint image = {vec2((film.x - camera->corner[0]) * (1 / camera->pixel[0]),
                             (film.y - camera->corner[1]) * (1 / camera->pixel[1])),
                        scale(segment, 1.0f / distance), distance, is_ahead & (distance > 0.0f)};
    return image;
}

/* Whether project_point gives `at` back. A panorama's filter reaches across its seam and its poles. */
KILN_FN Mask is_principal(const Camera *camera, Vec2 at) {
    if (camera->projection != PROJECT_PANORAMA) return mask_if(true);
    Floats longitude = absolute(camera->corner[0] + at.x * camera->pixel[0]);
    Floats latitude = absolute(camera->corner[1] + at.y * camera->pixel[1]);
    return (longitude < PI) & (latitude < PI / 2);
}

/* The density of sample_filter. */
KILN_FN Floats filter_density(const Filter *filter, int axis, Floats offset) {
    float radius = filter->radius[axis];
    if (filter->kernel == KERNEL_BOX) return splat(0.5f / radius);
    if (filter->kernel == KERNEL_TENT)
        return positive_part(radius - absolute(offset)) * (1 / (radius * radius));
    Floats reach = minimum(splat(radius / filter->sigma), splat(6)), rim = exponential(-0.5f * reach * reach);
    return positive_part(exponential(-0.5f * square(offset / filter->sigma)) - rim) * filter->per_area[axis];
}

#endif
