/* A sparse grid of densities as read from a file, before it is prepared for tracking. */
#ifndef KILN_SCENE_VOXELS_H
#define KILN_SCENE_VOXELS_H

typedef struct Voxels Voxels;

#endif
