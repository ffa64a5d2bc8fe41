/* Estimates how far each part of a grid is from the light that diffuses through it. */
#ifndef KILN_SCENE_MEDIA_DIMNESS_H
#define KILN_SCENE_MEDIA_DIMNESS_H

#include "scene/media/bricks.h"

/* What diffusion needs of a medium. */
typedef struct {
    float sigma_t, albedo;
    float reduction; /* 1 - albedo x mean cosine */
} Diffuser;

/* The cells must have their shade. */
bool add_dimness(const Bricks *bricks, Diffuser medium, Tables *tables, KilnError *error);

#endif
