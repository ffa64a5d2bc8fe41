#include "input/mesh/screening.h"

#include <ctype.h>
#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    STL_HEADER_BYTES = 84,
    STL_TRIANGLE_BYTES = 50,
    GLB_LENGTH_AT = 8,
    GLB_JSON_LENGTH_AT = 12,
    GLB_JSON_AT = 20
};

static size_t load_length(const char *bytes) {
    uint32_t stored;
    memcpy(&stored, bytes, sizeof stored);
    return le32toh(stored);
}

static void store_length(char *bytes, size_t length) {
    uint32_t stored = htole32((uint32_t)length);
    memcpy(bytes, &stored, sizeof stored);
}

void obj_unindent(WholeFile *file) {
    size_t kept = 0;
    for (size_t i = 0; i < file->size; i++) {
        bool indent =
            (file->bytes[i] == ' ' || file->bytes[i] == '\t') && (kept == 0 || file->bytes[kept - 1] == '\n');
        if (!indent) file->bytes[kept++] = file->bytes[i];
    }
    file->bytes[kept] = 0;
    file->size = kept;
}

static void mark_used_vertices(const char *face, bool *used, long vertex_count) {
    for (face += strspn(face, " \t"); !strchr("\r\n", *face); face += strspn(face, " \t")) {
        long index = strtol(face, NULL, 10);
        if (index < 0) index += vertex_count + 1;
        if (index > 0 && index <= vertex_count) used[index - 1] = true;
        face += strcspn(face, " \t\r\n");
    }
}

bool obj_seems_whole(WholeFile file, Arena *arena) {
    if (file.size == 0 || file.bytes[file.size - 1] == '\n') return true;
    bool *used = arena_try(arena, file.size, sizeof *used);
    long vertex_count = 0;
    for (const char *line = file.bytes; used && *line; line += strspn(line, "\n")) {
        if (line[0] == 'v' && isblank((unsigned char)line[1])) vertex_count++;
        if (line[0] == 'f' && isblank((unsigned char)line[1]))
            mark_used_vertices(line + 1, used, vertex_count);
        line += strcspn(line, "\n");
    }
    return used && !memchr(used, false, (size_t)vertex_count);
}

bool stl_is_whole(WholeFile file) {
    if (file.size >= STL_HEADER_BYTES &&
        file.size == STL_HEADER_BYTES + STL_TRIANGLE_BYTES * load_length(file.bytes + STL_HEADER_BYTES - 4))
        return true;
    size_t end = file.size;
    while (end > 0 && strchr(" \t\r\n", file.bytes[end - 1])) end--;
    const char *last_line = memrchr(file.bytes, '\n', end);
    return last_line && strcasestr(last_line, "endsolid");
}

WholeFile glb_padded(WholeFile file, Arena *arena) {
    size_t json = file.size >= GLB_JSON_AT ? load_length(file.bytes + GLB_JSON_LENGTH_AT) : 0;
    size_t padding = -json % 4, json_end = GLB_JSON_AT + json;
    if (!padding || json_end + 8 > file.size || memcmp(file.bytes + json_end + 4, "BIN", 4) != 0)
        return (WholeFile){0};
    WholeFile padded = {arena_try(arena, file.size + padding + 1, 1), file.size + padding};
    if (!padded.bytes) return (WholeFile){0};
    memcpy(padded.bytes, file.bytes, json_end);
    memset(padded.bytes + json_end, ' ', padding);
    memcpy(padded.bytes + json_end + padding, file.bytes + json_end, file.size - json_end);
    store_length(padded.bytes + GLB_LENGTH_AT, load_length(file.bytes + GLB_LENGTH_AT) + padding);
    store_length(padded.bytes + GLB_JSON_LENGTH_AT, json + padding);
    return padded;
}
