/* The suite's table, for a person. */
#ifndef KILN_VALIDATE_TABLE_H
#define KILN_VALIDATE_TABLE_H

#include "validate/suite.h"

void table_print_heading(FILE *stream);
/* A line for each row, with the channel that is furthest from passing. */
void table_print_job(const SuiteJob *job, FILE *stream);

#endif
