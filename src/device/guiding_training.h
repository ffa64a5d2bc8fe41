/* Traces the paths that the guiding map is learned from. */
#ifndef KILN_DEVICE_GUIDING_TRAINING_H
#define KILN_DEVICE_GUIDING_TRAINING_H

#include "device/pilot_run.h"

/* Gives the sensors' backend a map, and sets `*guided`, if their pilots are noisy and a map would pay.
 * `*pilots` becomes NULL if the training was cancelled. It depends on the job alone: not on the seed, the
 * passes or the threads. */
bool train_guiding(const Description *job, const DeviceSensor *sensors, size_t count, const Pilot **pilots,
                   bool *guided, KilnError *error);

#endif
