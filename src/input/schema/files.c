/* The files that a job names. Their contents are facts, and their names are not. */
#include "input/grid.h"
#include "input/hash.h"
#include "input/inputs.h"
#include "input/mesh.h"
#include "input/picture.h"
#include "input/schema/schema.h"
#include "input/whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { HASHED_AT_ONCE = 1 << 16 };

typedef struct {
    const char *path; /* NULL if it cannot be read */
    Place place;      /* where it was first named */
    uint64_t hash;
} File;

/* What was made of a file. A failure is kept too, so that it is reported once. */
typedef struct {
    bool tried;
    const void *object;
    uint64_t hash;
    Affine to_world;
} Loaded;

/* Zeroed the first time that the key is used. */
static void *remembered(Reader *reader, const char *key, size_t size) {
    void **slot = names_slot(&reader->files, key);
    if (!*slot) *slot = arena_take(reader->arena, 1, size);
    return *slot;
}

/* Returns 0 or an errno value. */
static int hash_file(const char *path, uint64_t *hash) {
    FILE *stream = fopen(path, "rb");
    if (!stream) return errno;
    char piece[HASHED_AT_ONCE];
    size_t size;
    do {
        size = fread(piece, 1, sizeof piece, stream);
        *hash = hash_bytes(*hash, piece, size);
    } while (size == sizeof piece);
    int cause = ferror(stream) ? EIO : 0;
    fclose(stream);
    return cause;
}

static const File *find_file(Section *section, const Node *name) {
    Reader *reader = section->reader;
    const char *path = path_beside(reader->arena, reader->job->path, name->text);
    struct stat status;
    int cause = stat(path, &status) ? errno : 0;
    if (!cause && !S_ISREG(status.st_mode)) {
        section_fault(section, "file", "names %.500s, which is not an ordinary file", path);
        return NULL;
    }
    if (!cause) {
        const char *identity =
            arena_print(reader->arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
        File *file = remembered(reader, identity, sizeof *file);
        if (file->path) return file;
        cause = hash_file(path, &file->hash);
        if (!cause) {
            add_input(reader->job, name->text, path, file->hash);
            file->path = path;
            file->place = name->place;
            return file;
        }
    }
    section_fault(section, "file", "names %.500s, which cannot be read: %s; %s", path, strerror(cause),
                  strchr(path, '\\') ? "separate folders with /" : "paths start from the job file's folder");
    return NULL;
}

static const File *read_file(Section *section) {
    const Node *name = section_value(section, "file", true);
    if (name && name->kind == NODE_TEXT && *name->text) return find_file(section, name);
    if (name)
        section_fault(section, "file", "is %s; it must be a file's name", section_describe(section, name));
    return NULL;
}

static Loaded *loaded_as(Section *section, const File *file, const char *use) {
    Reader *reader = section->reader;
    return remembered(reader, arena_print(reader->arena, "%p %s", (const void *)file, use), sizeof(Loaded));
}

static void note_contents(Section *section, uint64_t hash) {
    Arena *arena = section->reader->arena;
    section_fact(section, "file", arena_print(arena, "contents %s", hash_text(arena, hash)));
}

static const void *use_loaded(Section *section, Loaded *loaded) {
    loaded->tried = true;
    if (!loaded->object) section_count_fault(section);
    note_contents(section, loaded->hash);
    return loaded->object;
}

/* What a reader of another format has put in place of a file's name, if anything. */
static const void *embedded(Section *section, NodeKind kind) {
    const Node *node = section_value(section, "file", true);
    if (!node || node->kind != kind) return NULL;
    note_contents(section, node->hash);
    return node->object;
}

const TriangleMesh *read_mesh_file(Section *section) {
    const TriangleMesh *mesh = embedded(section, NODE_MESH);
    if (mesh) return mesh;
    bool patches = read_flag(section, "patches", false);
    const File *file = read_file(section);
    if (!file) return NULL;
    Loaded *loaded = loaded_as(section, file, patches ? "patches" : "mesh");
    if (!loaded->tried) {
        loaded->object = mesh = (patches ? mesh_read_patches : mesh_read)(
            file->path, file->place, section->reader->arena, section->reader->error);
        /* A glTF file may keep its vertices in other files. */
        if (mesh) loaded->hash = hash_mesh(file->hash, mesh);
    }
    return use_loaded(section, loaded);
}

const Picture *read_picture_file(Section *section) {
    bool has_gamma = section_value(section, "gamma", false);
    double gamma =
        has_gamma ? read_number(section, "gamma", (Range){0.1, 10, false}, REQUIRED) : PICTURE_SRGB;
    const File *file = read_file(section);
    if (!file) return NULL;
    Loaded *loaded = loaded_as(section, file, arena_print(section->reader->arena, "picture %a", gamma));
    if (!loaded->tried)
        loaded->object =
            picture_read(file->path, gamma, file->place, section->reader->arena, section->reader->error);
    loaded->hash = file->hash;
    return use_loaded(section, loaded);
}

static GridRequest read_grid_request(Section *section) {
    GridRequest request = {.name = read_text(section, "grid", false), .place = section->place};
    if (!request.name) {
        request.name = "density";
        section_fact(section, "grid", request.name);
    }
    bool has_min = section_value(section, "min", false), has_max = section_value(section, "max", false);
    request.has_box = has_min || has_max;
    if (request.has_box) read_corners(section, &request.min, &request.max);
    return request;
}

const Voxels *read_grid_file(Section *section, Affine *to_world) {
    Reader *reader = section->reader;
    const Voxels *voxels = embedded(section, NODE_VOXELS);
    const File *file = voxels ? NULL : read_file(section);
    GridRequest request = read_grid_request(section);
    if (file && section_sound(section)) {
        request.path = file->path;
        Loaded *loaded =
            loaded_as(section, file, arena_print(reader->arena, "grid %d %s", request.has_box, request.name));
        if (!loaded->tried)
            loaded->object = read_grid(reader->arena, &request, &loaded->to_world, reader->error);
        loaded->hash = file->hash;
        voxels = use_loaded(section, loaded);
        *to_world = loaded->to_world;
    }
    if (voxels && request.has_box) *to_world = voxels_fill_box(voxels, request.min, request.max);
    return voxels;
}
