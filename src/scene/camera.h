#ifndef KILN_SCENE_CAMERA_H
#define KILN_SCENE_CAMERA_H

#include "scene/description.h"
#include "scene/tables.h"
#include "transport/camera_types.h"

/* The points from + depth x ahead in the world, for depths along the camera's axis in the scene's units. */
typedef struct {
    Triple from, ahead;
} Sightline;

Sightline view_axis(const CameraSpec *camera);
/* The rays through each corner of the frame from each corner of the lens. All others lie between them. */
enum { PINHOLE_EDGES = 4, VIEW_EDGES = 16 };
Sightline view_edge(const Description *description, int edge);
double frame_width(const CameraSpec *camera, double depth);

Camera build_camera(const CameraSpec *spec, const ImageSpec *image, const Tables *tables);

#endif
