#ifndef KILN_SCENE_CAMERA_H
#define KILN_SCENE_CAMERA_H

#include "scene/description.h"
#include "scene/tables.h"
#include "transport/camera_types.h"

Camera build_camera(const CameraSpec *spec, const ImageSpec *image, const Tables *tables);

#endif
