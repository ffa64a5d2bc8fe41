#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static void append_list(KilnError *error, const char *format,
                                                              va_list values) {
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, values);
}

__attribute__((format(printf, 2, 3))) static void append(KilnError *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    append_list(error, format, values);
    va_end(values);
}

static void start_line(KilnError *error, KilnStatus status) {
    if (error->message[0]) append(error, "\n");
    if (error->status == KILN_OK) error->status = status;
}

bool fail(KilnError *error, KilnStatus status, const char *format, ...) {
    start_line(error, status);
    va_list values;
    va_start(values, format);
    append_list(error, format, values);
    va_end(values);
    return false;
}

bool refuse(KilnError *error, Place place, const char *format, ...) {
    start_line(error, KILN_BAD_INPUT);
    if (place.file) append(error, place.line > 0 ? "%s:%d: " : "%s: ", place.file, place.line);
    va_list values;
    va_start(values, format);
    append_list(error, format, values);
    va_end(values);
    return false;
}
