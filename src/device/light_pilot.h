/* The part of the pilot run that tries paths from the lights. */
#ifndef KILN_DEVICE_LIGHT_PILOT_H
#define KILN_DEVICE_LIGHT_PILOT_H

#include "device/pilot_run.h"

/* Sets the light plan of each sensor that run_pilot has measured. If the run is cancelled, `*pilots` becomes
 * NULL. */
bool plan_light_paths(const Description *job, DeviceSensor *sensors, size_t count, Arena *arena,
                      const Pilot **pilots, KilnError *error);

#endif
