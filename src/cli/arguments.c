#include "cli/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, FIRST_LONG_CODE = 256 };

static const Option help_option = {"help", 'h', NULL, NULL};

static int code_of(const Option *option, int index) {
    return option->letter ? option->letter : FIRST_LONG_CODE + index;
}

typedef struct {
    struct option *names;
    const char *letters;
} Syntax;

static Syntax syntax_of(const Option *options, Arena *arena) {
    int count = 0;
    while (options && options[count].name) count++;
    /* '-' keeps operands in place whatever POSIXLY_CORRECT says, and ':' tells a missing value apart. */
    Syntax syntax = {arena_take(arena, (size_t)count + 2, sizeof(struct option)), "-:"};
    for (int i = 0; i <= count; i++) {
        const Option *option = i < count ? &options[i] : &help_option;
        syntax.names[i] = (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                          code_of(option, i)};
        if (option->letter)
            syntax.letters =
                arena_print(arena, "%s%c%s", syntax.letters, option->letter, option->value ? ":" : "");
    }
    return syntax;
}

static const char *name_of(const Syntax *syntax, int code) {
    const struct option *option = syntax->names;
    while (option->name && option->val != code) option++;
    return option->name;
}

bool arguments_parse(int argc, char **argv, const Option *options, Arguments *arguments, KilnError *error) {
    Syntax syntax = syntax_of(options, arguments->arena);
    arguments->operands = arena_take(arguments->arena, (size_t)argc, sizeof *arguments->operands);
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, syntax.letters, syntax.names, NULL);
        if (code == -1) break;
        if (code == ':') return fail(error, KILN_BAD_INPUT, "kiln %s: %s needs a value", argv[0], word);
        if (code == '?')
            return fail(error, KILN_BAD_INPUT, "kiln %s: there is no option %s; see kiln %s --help", argv[0],
                        word, argv[0]);
        if (code == OPERAND) {
            arguments->operands[arguments->operand_count++] = optarg;
            continue;
        }
        arguments->given = arena_grow(arguments->arena, arguments->given, (size_t)arguments->given_count,
                                      sizeof(GivenOption));
        arguments->given[arguments->given_count++] =
            (GivenOption){name_of(&syntax, code), optarg ? optarg : ""};
    }
    while (optind < argc) arguments->operands[arguments->operand_count++] = argv[optind++];
    return true;
}

const char *option_text(const Arguments *arguments, const char *name) {
    for (int i = arguments->given_count - 1; i >= 0; i--)
        if (strcmp(arguments->given[i].name, name) == 0) return arguments->given[i].value;
    return NULL;
}

bool option_given(const Arguments *arguments, const char *name) {
    return option_text(arguments, name) != NULL;
}

/* Takes 1e6 too, since sample counts are often written so. */
static bool read_integer(const char *text, int64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && !*end) return errno == 0;
    double number = strtod(text, &end);
    if (end == text || *end || number != floor(number) || fabs(number) > 0x1p53) return false;
    *value = (int64_t)number;
    return true;
}

bool option_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most, int64_t *value,
                    KilnError *error) {
    const char *text = option_text(arguments, name);
    if (!text || (read_integer(text, value) && *value >= least && *value <= most)) return true;
    return fail(error, KILN_BAD_INPUT, "--%s: '%s' is not a whole number from %" PRId64 " to %" PRId64, name,
                text, least, most);
}

bool option_number(const Arguments *arguments, const char *name, double *value, KilnError *error) {
    const char *text = option_text(arguments, name);
    if (!text) return true;
    char *end = NULL;
    *value = strtod(text, &end);
    if (end != text && !*end && isfinite(*value)) return true;
    return fail(error, KILN_BAD_INPUT, "--%s: '%s' is not a number", name, text);
}

/* 0.1s, 10m, 1h30m. A bare number is refused: it means minutes to SLURM and seconds to most other tools. */
static double seconds_with_units(const char *text) {
    static const char units[] = "dhms";
    static const double seconds[] = {86400, 3600, 60, 1};
    double total = 0;
    for (const char *allowed = units; *text; text++) {
        char *end = NULL;
        double amount = strtod(text, &end);
        const char *unit = strchr(allowed, *end);
        if (end == text || !*end || !unit || amount < 0) return NAN;
        total += amount * seconds[unit - units];
        allowed = unit + 1;
        text = end;
    }
    return total;
}

/* As sbatch reads them: M:S, H:M:S, D-H, D-H:M and D-H:M:S. */
static double seconds_as_slurm(const char *text) {
    double days = 0, clock = 0;
    bool has_days = false;
    int fields = 0;
    for (;; text++) {
        size_t digits = strspn(text, "0123456789");
        if (digits == 0) return NAN;
        double field = (double)strtoll(text, NULL, 10);
        text += digits;
        if (*text == '-' && !has_days && fields == 0) {
            has_days = true;
            days = field;
            continue;
        }
        clock = clock * 60 + field;
        fields++;
        if (*text != ':') break;
    }
    if (*text || fields > 3 || (!has_days && fields < 2)) return NAN;
    return has_days ? days * 86400 + clock * pow(60, 3 - fields) : clock;
}

bool option_duration(const Arguments *arguments, const char *name, double *seconds, KilnError *error) {
    const char *text = option_text(arguments, name);
    if (!text) return true;
    *seconds = seconds_as_slurm(text);
    if (isnan(*seconds)) *seconds = seconds_with_units(text);
    if (*seconds > 0) return true;
    return fail(
        error, KILN_BAD_INPUT,
        "--%s: '%s' is not a duration; write one above zero with its unit, as in 30s, 10m or 1h30m, or as "
        "D-HH:MM:SS",
        name, text);
}
