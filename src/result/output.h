/* Replacing a file so that a crash at any moment leaves the old one or the new one. */
#ifndef KILN_RESULT_OUTPUT_H
#define KILN_RESULT_OUTPUT_H

#include "base/error.h"
#include "result/h5.h"

typedef void H5Writer(H5File *file, const void *context);

/* Has `write` fill PATH.tmp, flushes that to the disk and renames it. */
bool replace_h5_file(const char *path, H5Writer *write, const void *context, KilnError *error);

#endif
