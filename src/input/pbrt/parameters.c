#include "input/pbrt/parameters.h"

#include <stdio.h>

enum { LONGEST_PHRASE = 100 };

bool is_one_of(const char *word, const char *const *words) {
    while (*words && !same(word, *words)) words++;
    return *words;
}

void statement_fault(const Statement *statement, const char *cause) {
    faults_add(statement->faults, statement->place, "%s %s", statement->label, cause);
}

static void report(const Statement *statement, const Parameter *parameter, const char *cause) {
    const char *word = parameter->word;
    faults_add(statement->faults, parameter->place, "%s: \"%.20s %.60s\"%s%.80s%s %s", statement->label,
               parameter->type, parameter->name, word ? " \"" : "", word ? word : "", word ? "\"" : "",
               cause);
}

static Parameter *find(const Statement *statement, const char *name) {
    for (size_t i = statement->parameter_count; i-- > 0;)
        if (same(statement->parameters[i].name, name)) return &statement->parameters[i];
    return NULL;
}

const Parameter *parameter_peek(const Statement *statement, const char *name) {
    return find(statement, name);
}

static void mark_read(const Statement *statement, const char *name) {
    for (size_t i = 0; i < statement->parameter_count; i++)
        if (same(statement->parameters[i].name, name)) statement->parameters[i].used = true;
}

void parameter_fault(const Statement *statement, const char *name, const char *cause) {
    mark_read(statement, name);
    const Parameter *parameter = find(statement, name);
    if (parameter)
        report(statement, parameter, cause);
    else
        faults_add(statement->faults, statement->place, "%s: \"%s\" %s", statement->label, name, cause);
}

static const Parameter *read_typed(Statement *statement, const char *type, const char *name) {
    const Parameter *parameter = find(statement, name);
    mark_read(statement, name);
    if (!parameter || same(parameter->type, type)) return parameter;
    char cause[LONGEST_PHRASE];
    snprintf(cause, sizeof cause, "is not supported; kiln reads \"%s %s\"", type, name);
    report(statement, parameter, cause);
    return NULL;
}

static bool all_whole(const Parameter *parameter) {
    for (size_t i = 0; i < parameter->count; i++)
        if (parameter->numbers[i] != floor(parameter->numbers[i])) return false;
    return true;
}

static const Parameter *read_numbers(Statement *statement, const char *type, const char *name, size_t count,
                                     bool repeats) {
    const Parameter *parameter = read_typed(statement, type, name);
    if (!parameter) return NULL;
    bool whole = same(type, "integer");
    if (parameter->numbers && (repeats ? parameter->count % count == 0 : parameter->count == count) &&
        (!whole || all_whole(parameter)))
        return parameter;
    char cause[LONGEST_PHRASE];
    snprintf(cause, sizeof cause, "must have %s%zu %snumber%s", repeats ? "groups of " : "", count,
             whole ? "whole " : "", count > 1 ? "s" : "");
    report(statement, parameter, cause);
    return NULL;
}

const Parameter *parameter_list(Statement *statement, const char *type, const char *name, size_t group) {
    return read_numbers(statement, type, name, group, true);
}

const double *parameter_numbers(Statement *statement, const char *type, const char *name, size_t count) {
    const Parameter *parameter = read_numbers(statement, type, name, count, false);
    return parameter ? parameter->numbers : NULL;
}

const char *parameter_word(Statement *statement, const char *type, const char *name, const char *fallback) {
    const Parameter *parameter = read_typed(statement, type, name);
    if (parameter && parameter->word && parameter->count == 1) return parameter->word;
    if (parameter) report(statement, parameter, "must have one word in quotes");
    return fallback;
}

double parameter_float(Statement *statement, const char *name, double fallback) {
    const double *number = parameter_numbers(statement, "float", name, 1);
    return number ? *number : fallback;
}

double parameter_integer(Statement *statement, const char *name, double fallback) {
    const double *number = parameter_numbers(statement, "integer", name, 1);
    return number ? *number : fallback;
}

bool parameter_flag(Statement *statement, const char *name, bool fallback) {
    const char *word = parameter_word(statement, "bool", name, fallback ? "true" : "false");
    if (!same(word, "true") && !same(word, "false"))
        parameter_fault(statement, name, "must be true or false");
    return same(word, "true");
}

Triple parameter_point(Statement *statement, const char *name, Triple fallback) {
    const double *p = parameter_numbers(statement, "point3", name, 3);
    return p ? triple(p[0], p[1], p[2]) : fallback;
}

void parameters_pass_over(Statement *statement, const char *const *names) {
    for (; *names; names++) mark_read(statement, *names);
}

void parameters_finish(const Statement *statement) {
    for (size_t i = 0; i < statement->parameter_count; i++)
        if (!statement->parameters[i].used) report(statement, &statement->parameters[i], "is not supported");
}

void parameter_require_float(Statement *statement, const char *name, double neutral) {
    const Parameter *given = find(statement, name);
    if (given && (!given->numbers || parameter_float(statement, name, neutral) != neutral))
        parameter_fault(statement, name, "is not supported");
}

void parameter_require_word(Statement *statement, const char *name, const char *neutral) {
    if (!same(parameter_word(statement, "string", name, neutral), neutral))
        parameter_fault(statement, name, "is not supported");
}

void parameter_require_false(Statement *statement, const char *name) {
    if (parameter_flag(statement, name, false)) parameter_fault(statement, name, "is not supported");
}
