/* The dataset is read in slabs that follow its chunks, so it is never in memory as a dense array. */
#include "input/hdf5_grid.h"

#include "input/netcdf.h"

#include <sys/param.h>

enum { SLAB_VOXELS = 1 << 18, MAX_SLAB_VOXELS = 1 << 22, MAX_LENGTH = 1 << 20, LISTED_DATASETS = 40 };
static const double MAX_VOXELS = 1e11;

typedef struct {
    hid_t dataset;
    GridAxes axes;
    Packing packing;
    bool chunked;
    hsize_t chunk[H5S_MAX_RANK];
    int32_t size[3], slab[3];
    double *stored;   /* a slab in the file's order */
    float *densities; /* the same as [z][y][x] */
    Place place;
} Reader;

typedef struct {
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK];
} Selection;

typedef struct {
    Arena arena;
    const char *text;
    int count;
} Listing;

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *data) {
    Listing *listing = data;
    hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(group, name, H5P_DEFAULT) : H5I_INVALID_HID;
    if (dataset < 0) return 0;
    H5Dclose(dataset);
    listing->text = arena_print(&listing->arena, "%s%s'%s'", listing->text, listing->count ? ", " : "", name);
    return ++listing->count == LISTED_DATASETS;
}

static bool refuse_name(hid_t file, const char *name, Place place, KilnError *error) {
    Listing listing = {.text = ""};
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &listing);
    refuse(error, place, "there is no dataset '%s'; set grid to one of the file's: %s", name,
           listing.count ? listing.text : "none");
    arena_free(&listing.arena);
    return false;
}

static bool measure(Reader *reader, KilnError *error) {
    double voxels = 1, longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        hsize_t length = reader->axes.lengths[reader->axes.dimension[axis]];
        voxels *= (double)length;
        longest = fmax(longest, (double)length);
        reader->size[axis] = (int32_t)MIN(length, MAX_LENGTH);
    }
    if (voxels == 0) return refuse(error, reader->place, "the dataset is empty");
    if (voxels > MAX_VOXELS || longest > MAX_LENGTH)
        return refuse(error, reader->place,
                      "the grid has %.3g cells, %.0f along one axis; the limits are %.3g and %d", voxels,
                      longest, MAX_VOXELS, MAX_LENGTH);
    return true;
}

static double slab_voxels(const Reader *reader) {
    return (double)reader->slab[0] * reader->slab[1] * reader->slab[2];
}

/* A slab is whole blocks. It starts as one chunk, and grows or shrinks to a handy size. */
static void choose_slab(Reader *reader) {
    hid_t creation = H5Dget_create_plist(reader->dataset);
    reader->chunked = H5Pget_chunk(creation, H5S_MAX_RANK, reader->chunk) > 0;
    H5Pclose(creation);
    int32_t *slab = reader->slab;
    for (int axis = 0; axis < 3; axis++) {
        hsize_t chunk = reader->chunked ? reader->chunk[reader->axes.dimension[axis]] : 1;
        slab[axis] = roundup((int32_t)MIN(chunk, (hsize_t)reader->size[axis]), BLOCK_WIDTH);
    }
    for (int axis = 0; axis < 3; axis++)
        while (slab[axis] < reader->size[axis] && slab_voxels(reader) < SLAB_VOXELS) slab[axis] *= 2;
    for (int axis = 2; axis >= 0; axis--)
        while (slab[axis] > BLOCK_WIDTH && slab_voxels(reader) > MAX_SLAB_VOXELS)
            slab[axis] = roundup(slab[axis] / 2, BLOCK_WIDTH);
}

/* A chunk that does not fit the cache would be inflated again for every slab that meets it. */
static void reopen_with_cache(Reader *reader, hid_t file, const char *name) {
    size_t bytes = sizeof(double);
    for (int i = 0; i < reader->axes.rank; i++) bytes *= reader->chunk[i];
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, MAX(2 * bytes, 1 << 24), 1);
    H5Dclose(reader->dataset);
    reader->dataset = H5Dopen2(file, name, access);
    H5Pclose(access);
}

static Selection select_slab(const Reader *reader, const int32_t origin[3], const int32_t size[3]) {
    Selection selection = {0};
    for (int i = 0; i < reader->axes.rank; i++) selection.count[i] = 1;
    for (int axis = 0; axis < 3; axis++) {
        int dimension = reader->axes.dimension[axis];
        bool descending = reader->axes.descending[axis];
        selection.start[dimension] =
            descending ? reader->size[axis] - origin[axis] - size[axis] : origin[axis];
        selection.count[dimension] = size[axis];
    }
    return selection;
}

static bool read_selection(const Reader *reader, const Selection *selection) {
    hid_t in_file = H5Dget_space(reader->dataset);
    hid_t in_memory = H5Screate_simple(reader->axes.rank, selection->count, NULL);
    bool read =
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, selection->start, NULL, selection->count, NULL) >= 0 &&
        H5Dread(reader->dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, reader->stored) >= 0;
    H5Sclose(in_memory);
    H5Sclose(in_file);
    return read;
}

static bool has_written_chunk(const Reader *reader, const Selection *selection, hsize_t *at, int dimension) {
    hsize_t bytes = 0;
    if (dimension == reader->axes.rank)
        return H5Dget_chunk_storage_size(reader->dataset, at, &bytes) >= 0 && bytes > 0;
    hsize_t step = reader->chunk[dimension], start = selection->start[dimension];
    for (at[dimension] = start - start % step; at[dimension] < start + selection->count[dimension];
         at[dimension] += step)
        if (has_written_chunk(reader, selection, at, dimension + 1)) return true;
    return false;
}

/* Chunks that were never written hold one value, so one cell speaks for them all. */
static bool is_vacant(const Reader *reader, Selection selection) {
    hsize_t at[H5S_MAX_RANK];
    if (!reader->chunked || has_written_chunk(reader, &selection, at, 0)) return false;
    for (int i = 0; i < reader->axes.rank; i++) selection.count[i] = 1;
    reader->stored[0] = 0;
    return read_selection(reader, &selection) && unpack_density(&reader->packing, reader->stored[0]) == 0;
}

static void unpack_slab(const Reader *reader, const Selection *selection, const int32_t size[3]) {
    const double *first = reader->stored;
    ptrdiff_t strides[3];
    for (int axis = 0; axis < 3; axis++) {
        strides[axis] = 1;
        for (int i = reader->axes.dimension[axis] + 1; i < reader->axes.rank; i++)
            strides[axis] *= (ptrdiff_t)selection->count[i];
        if (!reader->axes.descending[axis]) continue;
        first += (size[axis] - 1) * strides[axis];
        strides[axis] = -strides[axis];
    }
    float *density = reader->densities;
    for (int32_t z = 0; z < size[2]; z++)
        for (int32_t y = 0; y < size[1]; y++)
            for (int32_t x = 0; x < size[0]; x++)
                *density++ =
                    unpack_density(&reader->packing, first[z * strides[2] + y * strides[1] + x * strides[0]]);
}

static bool read_slab(const Reader *reader, const int32_t origin[3], Arena *arena, Voxels *voxels,
                      KilnError *error) {
    int32_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = MIN(reader->slab[axis], reader->size[axis] - origin[axis]);
    Selection selection = select_slab(reader, origin, size);
    if (is_vacant(reader, selection)) return true;
    if (!read_selection(reader, &selection))
        return refuse(error, reader->place,
                      "the dataset cannot be read: it is damaged, or its compression needs a plug-in");
    unpack_slab(reader, &selection, size);
    return voxels_add_array(arena, voxels, origin, size, reader->densities, reader->place, error);
}

static bool read_slabs(Reader *reader, Arena *arena, Voxels *voxels, KilnError *error) {
    const int32_t *size = reader->size, *slab = reader->slab;
    *voxels = (Voxels){.high = {size[0], size[1], size[2]}, .edge = EDGE_HELD};
    Arena scratch = {0};
    reader->stored = arena_take(&scratch, (size_t)slab_voxels(reader), sizeof *reader->stored);
    reader->densities = arena_take(&scratch, (size_t)slab_voxels(reader), sizeof *reader->densities);
    bool read = true;
    for (int32_t z = 0; z < size[2] && read; z += slab[2])
        for (int32_t y = 0; y < size[1] && read; y += slab[1])
            for (int32_t x = 0; x < size[0] && read; x += slab[0])
                read = read_slab(reader, (int32_t[]){x, y, z}, arena, voxels, error);
    arena_free(&scratch);
    return read;
}

static bool read_dataset(hid_t file, const char *name, Place place, Arena *arena, Voxels *voxels,
                         KilnError *error) {
    Reader reader = {.dataset = H5Dopen2(file, name, H5P_DEFAULT), .place = place};
    if (reader.dataset < 0) return refuse_name(file, name, place, error);
    bool read = read_grid_axes(reader.dataset, place, &reader.axes, error) &&
                read_packing(reader.dataset, place, &reader.packing, error) && measure(&reader, error);
    if (read) {
        choose_slab(&reader);
        if (reader.chunked) reopen_with_cache(&reader, file, name);
        read = read_slabs(&reader, arena, voxels, error);
    }
    H5Dclose(reader.dataset);
    return read;
}

bool read_hdf5_grid(const char *path, const char *name, Place place, Arena *arena, Voxels *voxels,
                    KilnError *error) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        return refuse(error, place,
                      H5Fis_hdf5(path) > 0 ? "the file is truncated or damaged, or is being written"
                                           : "this is not an OpenVDB, HDF5 or netCDF-4 file");
    bool read = read_dataset(file, name, place, arena, voxels, error);
    H5Fclose(file);
    return read;
}
