/* Reads a statement's parameters. One that nothing has read is refused at the end, so that nothing is left
 * out in silence. A bad value is reported and read as the default. */
#ifndef KILN_INPUT_PBRT_PARAMETERS_H
#define KILN_INPUT_PBRT_PARAMETERS_H

#include "base/affine.h"
#include "input/pbrt/syntax.h"

#include <string.h>

static inline bool same(const char *a, const char *b) { return strcmp(a, b) == 0; }
/* `words` ends with NULL. */
bool is_one_of(const char *word, const char *const *words);

/* The last one with this name, of any type, or NULL. It does not count as read. */
const Parameter *parameter_peek(const Statement *statement, const char *name);
/* A list of numbers whose length is a multiple of `group`, or NULL. */
const Parameter *parameter_list(Statement *statement, const char *type, const char *name, size_t group);
/* Exactly `count` numbers, or NULL. */
const double *parameter_numbers(Statement *statement, const char *type, const char *name, size_t count);
const char *parameter_word(Statement *statement, const char *type, const char *name, const char *fallback);
double parameter_float(Statement *statement, const char *name, double fallback);
double parameter_integer(Statement *statement, const char *name, double fallback);
bool parameter_flag(Statement *statement, const char *name, bool fallback);
Triple parameter_point(Statement *statement, const char *name, Triple fallback);

/* Counts these as read, since they do not change the answer. `names` ends with NULL. */
void parameters_pass_over(Statement *statement, const char *const *names);
/* Refuses what has not been read. */
void parameters_finish(const Statement *statement);

/* Each reports `Shape "sphere": "float zmin" cause`, or the same without a parameter. */
void parameter_fault(const Statement *statement, const char *name, const char *cause);
void statement_fault(const Statement *statement, const char *cause);
/* Refuses any value but the one that changes nothing. */
void parameter_require_float(Statement *statement, const char *name, double neutral);
void parameter_require_word(Statement *statement, const char *name, const char *neutral);
void parameter_require_false(Statement *statement, const char *name);

#endif
