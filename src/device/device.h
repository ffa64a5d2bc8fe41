/* Traces work items, on the processor or a GPU. */
#ifndef KILN_DEVICE_DEVICE_H
#define KILN_DEVICE_DEVICE_H

#include "base/observer.h"
#include "base/work.h"
#include "device/options.h"
#include "scene/build.h"

typedef struct Device Device;

/* Also does the pilot run that allocates the samples, on `threads` threads and with the `peers`. The
 * arguments must outlive it. */
Device *device_open(const Description *description, const BuiltScene *scene, DeviceOptions options,
                    KilnError *error);
void device_close(Device *device);

/* Whether the training was cut short. The device then finishes no item. */
bool device_is_untrained(const Device *device);
/* "avx2", or the GPU's name. The same name gives the same bits. */
const char *device_name(const Device *device);
/* The scene's techniques, less those of the pilot run if the image was too small for one. */
Techniques device_techniques(const Device *device);
/* The light paths of a sensor's pass, over the mean samples of one of its pixels. */
float device_light_path_rate(const Device *device, size_t sensor);
/* A work result needs room for its `tile_values`. */
const Tiling *device_tiling(const Device *device);
/* How many threads should feed the device, and with how many items a call: `threads` and 1 on a processor,
 * a few and thousands on a GPU. */
int device_feeders(const Device *device);
size_t device_items_per_call(const Device *device);

/* Traces items[i] into *results[i], or a light item into results[i]->splats. A result depends on its item
 * alone. `feeder` is the calling thread's number. False if the scene cannot be rendered or the device failed;
 * a cancelled call is no failure. */
bool device_trace(Device *device, int feeder, const WorkItem *items, WorkResult *const *results, size_t count,
                  KilnError *error);
/* Traces one item on the processor, as feeder 0, and shows its paths to the observer in place of tallying
 * them. */
bool device_observe(Device *device, WorkItem item, Observer *observer, KilnError *error);

#endif
