/* Computes the loss curves of transport/materials/types.h. */
#ifndef KILN_SCENE_MATERIALS_CURVES_H
#define KILN_SCENE_MATERIALS_CURVES_H

#include "transport/materials/types.h"

/* Fills in the mean and the losses of a curve whose eta is set. */
void curve_compute(LossCurve *curve, Model model, float alpha);
/* Fills in the crossing of the computed curves of the two sides of rough glass. */
void curves_balance(LossCurve *near, LossCurve *far);

#endif
