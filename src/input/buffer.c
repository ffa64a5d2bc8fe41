#include "input/buffer.h"

#include <stdlib.h>

void *buffer_push(Buffer *buffer, size_t size) {
    if (buffer->count == buffer->capacity) {
        size_t capacity = buffer->capacity ? 2 * buffer->capacity : 64;
        void *larger = reallocarray(buffer->items, capacity, size);
        if (!larger) return NULL;
        buffer->items = larger;
        buffer->capacity = capacity;
    }
    return (char *)buffer->items + size * buffer->count++;
}
