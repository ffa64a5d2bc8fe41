/* The words after a command's name. */
#ifndef KILN_CLI_ARGUMENTS_H
#define KILN_CLI_ARGUMENTS_H

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

typedef struct {
    const char *name;  /* without its dashes */
    char letter;       /* or 0 */
    const char *value; /* what the help calls it; NULL for a flag */
    const char *help;
} Option;

typedef struct {
    const char *name, *value;
} GivenOption;

typedef struct {
    Arena *arena; /* lasts as long as the command */
    const char **operands;
    int operand_count;
    GivenOption *given; /* in the order given */
    int given_count;
} Arguments;

/* argv[0] is the command's name. --help is always an option. */
bool arguments_parse(int argc, char **argv, const Option *options, Arguments *arguments, KilnError *error);

/* The last value given, "" for a flag, or NULL if the option was not given. */
const char *option_text(const Arguments *arguments, const char *name);
bool option_given(const Arguments *arguments, const char *name);

/* These leave *value alone if the option was not given, and return false if its value is bad. */
bool option_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most, int64_t *value,
                    KilnError *error);
bool option_number(const Arguments *arguments, const char *name, double *value, KilnError *error);
bool option_duration(const Arguments *arguments, const char *name, double *seconds, KilnError *error);

#endif
