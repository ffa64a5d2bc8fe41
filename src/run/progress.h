/* A bar on a terminal; in a log, a plain line at lengthening intervals. */
#ifndef KILN_RUN_PROGRESS_H
#define KILN_RUN_PROGRESS_H

#include "run/output.h"

typedef struct {
    FILE *stream; /* NULL for silence */
    bool terminal, drawn;
    double start, next, passes_at_start;
} Progress;

Progress progress_start(FILE *stream, const Output *output);
/* Cheap unless it is time to print. */
void progress_update(Progress *progress, const Output *output, double now);
/* Takes the bar away. */
void progress_end(Progress *progress);

typedef struct {
    char text[32];
} Phrase;

/* "0.35 s", "12 min 5 s", "3 h 20 min". */
Phrase phrase_duration(double seconds);

/* The passes after which the result should meet its targets, since errors fall as their square root. NaN if
 * that cannot be told yet. */
double passes_for_targets(const Result *result);

#endif
