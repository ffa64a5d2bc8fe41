#ifndef KILN_TRANSPORT_CAMERA_TYPES_H
#define KILN_TRANSPORT_CAMERA_TYPES_H

#include "base/vec3.h"

typedef enum { KERNEL_BOX, KERNEL_TENT, KERNEL_GAUSSIAN } FilterKernel;

typedef struct {
    int32_t kernel;
    float radius[2], sigma; /* pixels */
    float per_area[2];      /* one over the integral of the lowered Gaussian, whose height would be 1 */
} Filter;

typedef enum { PROJECT_PERSPECTIVE, PROJECT_ORTHOGRAPHIC, PROJECT_FISHEYE, PROJECT_PANORAMA } Projection;

/* Camera space: +x is the picture's right, +y its top, +z ahead. */
typedef struct {
    Transform to_world;        /* with its origin moved ahead by `start` */
    Transform to_camera;       /* for directions */
    float pixel_volume;        /* a pixel's area in camera space, times the determinant of to_world */
    float start;               /* rays begin at this depth, since nothing lies before it */
    float corner[2], pixel[2]; /* the stored image's top left, and a pixel's signed size, in camera space */
    int32_t size[2];           /* of the stored image */
    float aperture, focus;
    float half_angle; /* of a fisheye's image circle, in radians */
    int32_t projection;
    Filter filter;
} Camera;

#endif
