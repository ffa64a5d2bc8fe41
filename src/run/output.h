/* The writing rank's result: a new one, or the one in the file that the run goes on with. */
#ifndef KILN_RUN_OUTPUT_H
#define KILN_RUN_OUTPUT_H

#include "result/fold.h"
#include "run/job.h"

typedef struct {
    const char *path; /* NULL if the result stays in memory */
    int lock;         /* negative if it is not held */
    Result *result;
    Fold *fold;
    int64_t most_passes;
    bool unsaved; /* the file lacks something that the result has */
} Output;

/* Locks the file and refuses one that belongs to another job. Call output_close after a failure too. */
bool output_open(Output *output, const Description *job, const KilnRenderOptions *options, KilnError *error);
bool output_save(Output *output, KilnError *error);
void output_close(Output *output);

/* The work items that the result holds, in passes and fractions of one. */
double output_passes(const Output *output);

#endif
