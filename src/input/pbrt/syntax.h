/* Cuts a scene file into statements: a directive, its arguments, and parameters such as "rgb L" [1 2 3]. */
#ifndef KILN_INPUT_PBRT_SYNTAX_H
#define KILN_INPUT_PBRT_SYNTAX_H

#include "input/pbrt/faults.h"

enum { MOST_NAMES = 3, MOST_NUMBERS = 16 };

typedef struct {
    const char *type, *name;
    Place place;
    size_t count;
    const double *numbers; /* NULL if the values are words */
    const char *word;      /* the first of them */
    bool used;
} Parameter;

typedef struct {
    const char *directive;
    const char *names[MOST_NAMES]; /* NULL past the last one given */
    double numbers[MOST_NUMBERS];
    Parameter *parameters;
    size_t parameter_count;
    const char *label; /* for messages: Shape "sphere" */
    Place place;
    Faults *faults;
} Statement;

/* What follows a directive. */
typedef struct {
    int least_names, most_names, numbers;
    bool parameters;
} Syntax;

typedef struct {
    const char *at, *end; /* `end` holds a zero */
    Place place;
    Arena *arena;
    Faults *faults;
} Scanner;

/* Starts the next statement by reading its directive. False at the end of the file. */
bool scan_directive(Scanner *scanner, Statement *statement);
/* Reads the rest of it. After a fault it returns false, ready for the next statement. */
bool scan_arguments(Scanner *scanner, Syntax syntax, Statement *statement);
/* Passes over the rest of it. */
void scan_past(Scanner *scanner);

#endif
