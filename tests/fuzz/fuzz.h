#ifndef KILN_TESTS_FUZZ_H
#define KILN_TESTS_FUZZ_H

#include <kiln/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each fuzzer defines this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes a file in an empty folder that lasts as long as the process, and returns its path. */
const char *scratch_file(const char *name, const void *data, size_t size);
/* Whether a job could name a file outside its own folder. */
bool may_leave_folder(const uint8_t *data, size_t size);
/* Ends the process, as a crash would, unless the condition holds. */
void require(bool condition, const char *what, const KilnError *error);

#endif
