/* The result file. Only one thread at a time may be in these calls, since HDF5 is not thread-safe. */
#ifndef KILN_RESULT_FILE_H
#define KILN_RESULT_FILE_H

#include "result/result.h"

enum { RESULT_FORMAT = 1 };

/* Makes this process the only writer of `path`, and proves that its folder can be written, without touching
 * the file. Returns -1 or a handle for result_unlock. A lock ends with its process. */
int result_lock(const char *path, KilnError *error);
void result_unlock(const char *path, int lock);

/* Reads all of it and checks every checksum. A missing, damaged, foreign or newer file is bad input. */
Result *result_read(const char *path, KilnError *error);

/* Call before folding into a result that will be written to `path`. With keep_passes it opens the file beside
 * it that collects the pass images, and puts there those that the result already has. */
bool result_prepare_output(Result *result, const char *path, KilnError *error);

/* Replaces `path` atomically and durably; on failure the old file is as it was. Hold the lock. */
bool result_write(const Result *result, const char *path, KilnError *error);

#endif
