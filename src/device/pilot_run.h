/* A small render that measures where noise and time lie. Its samples are thrown away. */
#ifndef KILN_DEVICE_PILOT_RUN_H
#define KILN_DEVICE_PILOT_RUN_H

#include "allocation/pilot.h"
#include "device/tasks.h"

static const uint64_t PILOT_SEED = 0x747269616c6b696eu;

/* The size of the blocks. It bounds their number in all sensors together, so that the pilot run of many small
 * images costs no more than that of a large one. */
int pilot_shift(const Tiling *tiling);

/* The pilots' blocks are the pixels of frames of their own. These give those frames, and a task in one. */
Tiling pilot_tiling(const Pilot *pilots, size_t count, TallySet tallies, int spp, Arena *arena);
Task pilot_task(const Tiling *coarse, const DeviceSensor *sensors, int shift, WorkItem item);

/* Gives a Pilot for each of some sensors that share a backend, or NULL if the run was cancelled. It depends
 * on the job alone: not on the seed, the passes or the threads. */
bool run_pilot(const Description *job, const DeviceSensor *sensors, size_t count, int shift, Arena *arena,
               const Pilot **pilots, KilnError *error);

#endif
