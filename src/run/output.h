/* The writing rank's result: a new one, or the one in the file that the run goes on with. */
#ifndef KILN_RUN_OUTPUT_H
#define KILN_RUN_OUTPUT_H

#include "result/lock.h"
#include "result/reduction.h"
#include "run/job.h"

/* What the run does with the file that it found. */
typedef enum { OUTPUT_NEW, OUTPUT_RESUMED, OUTPUT_TO_REPLACE, OUTPUT_REPLACED } OutputOrigin;

typedef struct {
    const char *path; /* NULL if the result stays in memory */
    ResultLock *lock; /* NULL if it is not held */
    Result *result;
    Reduction *reduction;
    int64_t most_passes;
    bool unsaved; /* the file lacks something that the result has */
    OutputOrigin origin;
    bool saved_samples; /* this run has written a file that is not empty */
} Output;

/* Locks the file and refuses one that belongs to another job. If there is none, it writes an empty result, so
 * that a run which is killed early leaves one. Call output_end and output_close after a failure too. */
bool output_open(Output *output, const Description *job, const KilnRenderOptions *options, KilnError *error);
/* Call when the scene has been accepted, before any result is added. Only now does --overwrite touch the old
 * file. */
bool output_begin(Output *output, KilnError *error);
bool output_add(Output *output, const WorkResult *work, int64_t items, KilnError *error);
bool output_save(Output *output, KilnError *error);
/* Given how the run went on all ranks, restores the file if the run was refused or saved no samples. */
bool output_end(Output *output, KilnError *error);
void output_close(Output *output);

/* About the size that a checkpoint would have now. */
double output_checkpoint_bytes(const Output *output);
/* The work items that the result holds, in passes and fractions of one. */
double output_passes(const Output *output);

#endif
