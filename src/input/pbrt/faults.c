#include "input/pbrt/faults.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PLACES_SHOWN = 3, LONGEST_CAUSE = 400, LONGEST_LINE = 1024 };

struct FaultCause {
    const char *text;
    Place places[PLACES_SHOWN];
    size_t count;
};

void faults_add(Faults *faults, Place place, const char *format, ...) {
    char text[LONGEST_CAUSE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    Arena *arena = &faults->by_text.arena;
    void **slot = names_slot(&faults->by_text, text);
    FaultCause *cause = *slot;
    if (!cause) {
        *slot = cause = arena_take(arena, 1, sizeof *cause);
        cause->text = arena_print(arena, "%s", text);
        faults->causes = arena_grow(arena, faults->causes, faults->count, sizeof(FaultCause *));
        faults->causes[faults->count++] = cause;
    }
    for (size_t i = 0; i < cause->count && i < PLACES_SHOWN; i++)
        if (cause->places[i].file == place.file && cause->places[i].line == place.line) return;
    if (cause->count < PLACES_SHOWN) cause->places[cause->count] = place;
    cause->count++;
}

static void report(const FaultCause *cause, KilnError *error) {
    for (size_t i = 0; i < cause->count && i < PLACES_SHOWN; i++)
        if (i == PLACES_SHOWN - 1 && cause->count > PLACES_SHOWN)
            refuse(error, cause->places[i], "%s (and in %zu more places)", cause->text,
                   cause->count - PLACES_SHOWN);
        else
            refuse(error, cause->places[i], "%s", cause->text);
}

void faults_flush(Faults *faults, KilnError *error) {
    size_t shown = 0;
    while (shown < faults->count && strlen(error->message) + LONGEST_LINE < sizeof error->message)
        report(faults->causes[shown++], error);
    if (shown < faults->count) fail(error, KILN_BAD_INPUT, "and %zu more faults", faults->count - shown);
    names_free(&faults->by_text);
    *faults = (Faults){0};
}
