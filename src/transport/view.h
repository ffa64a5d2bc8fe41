/* What one sensor adds to a Scene. Everything in the Scene itself serves all of its sensors. */
#ifndef KILN_TRANSPORT_VIEW_H
#define KILN_TRANSPORT_VIEW_H

#include "transport/camera_types.h"

typedef struct {
    Camera camera;
    int32_t region;     /* that holds the camera, where shapes name the media on their sides; otherwise 0 */
    int32_t is_dark;    /* the camera is enclosed with no light, so its paths need not be traced */
    int32_t gather_map; /* in Emission.gather_maps, counted from 1; 0 if it sees nothing specular */
} View;

#endif
