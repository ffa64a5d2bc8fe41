/* With keep_passes, the images collect in a file of raw doubles beside the result, so that neither memory nor
 * the cost of a checkpoint grows with them. Only what a checkpoint does not yet list is ever overwritten. */
#ifndef KILN_RESULT_PASS_IMAGES_H
#define KILN_RESULT_PASS_IMAGES_H

#include "result/h5.h"
#include "result/result.h"

const char *pass_images_path(Arena *arena, const char *result_path);

/* Stores the unfinished pass, which has all its items, after the result's whole ones. */
bool pass_images_append(Result *result, uint64_t *hash, KilnError *error);

/* Copies the images of `source`, which was read from `path`, into an open file from image `position` on. */
bool pass_images_copy(const Result *source, const char *path, int descriptor, int64_t position,
                      KilnError *error);

/* /passes/image: the images themselves, or a reference to their file, which is then flushed to the disk. */
void pass_images_write(H5File *file, const Result *result, const char *result_path, bool inside);

#endif
