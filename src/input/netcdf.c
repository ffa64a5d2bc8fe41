#include "input/netcdf.h"

#include "base/arena.h"

#include <float.h>
#include <fnmatch.h>
#include <hdf5_hl.h>
#include <stdio.h>
#include <string.h>

enum { AXIS_TIME = 3, AXIS_UNKNOWN, NAME_SIZE = 128 };
static const double SPACING_TOLERANCE = 0.02; /* of a cell */

typedef struct {
    char name[NAME_SIZE];
    int axis;
    bool descending, uneven;
} Dimension;

static bool read_text(hid_t object, const char *name, char text[NAME_SIZE]) {
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    hid_t space = H5Aget_space(attribute);
    bool found = H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1;
    memset(text, 0, NAME_SIZE);
    if (found && H5Tis_variable_str(type) > 0) {
        char *stored = NULL;
        found = H5Aread(attribute, type, (void *)&stored) >= 0 && stored;
        if (found) snprintf(text, NAME_SIZE, "%s", stored);
        H5free_memory(stored);
    } else {
        found = found && H5Tget_size(type) < NAME_SIZE && H5Aread(attribute, type, text) >= 0;
    }
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return found;
}

/* How many numbers were read: 0 if there is no such attribute, -1 if it does not hold `most` numbers or
 * fewer. */
static int read_numbers(hid_t object, const char *name, double *numbers, int most) {
    if (H5Aexists(object, name) <= 0) return 0;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    bool read = count <= most && H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return read ? (int)count : -1;
}

static int axis_named(const char *name) {
    static const char *const patterns[] = {
        "@(?([ni]|*_)x?([thmufcs0-9]|_*|dim)|lon?(gitude)|west_east*|east?(ing))",
        "@(?([ni]|*_)y?([thmvfcs0-9]|_*|dim)|lat?(itude)|south_north*|north?(ing))",
        "@(?([ni]|*_)z?([thmwufcs0-9]|_*|dim)|lev?(el?(s))|height|alt?(itude)|bottom_top*)", "@(t|time*)"};
    int axis = 0;
    while (axis < AXIS_UNKNOWN && fnmatch(patterns[axis], name, FNM_EXTMATCH | FNM_CASEFOLD) != 0) axis++;
    return axis;
}

/* A dimension without a variable reads as all alike, and says nothing of order or spacing. */
static void inspect_coordinates(hid_t scale, Dimension *dimension) {
    Arena scratch = {0};
    hid_t space = H5Dget_space(scale);
    hssize_t count = H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : 0;
    double *at = count > 1 && H5Dget_storage_size(scale) > 0 ? arena_try(&scratch, count, sizeof *at) : NULL;
    if (at && H5Dread(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, at) >= 0) {
        double step = (at[count - 1] - at[0]) / (double)(count - 1);
        dimension->descending = step < 0;
        for (hssize_t i = 0; i < count; i++)
            dimension->uneven |= fabs(at[0] + step * (double)i - at[i]) >
                                 SPACING_TOLERANCE * fabs(step) + 2 * FLT_EPSILON * fabs(at[i]);
    }
    H5Sclose(space);
    arena_free(&scratch);
}

static herr_t inspect_scale(hid_t dataset, unsigned index, hid_t scale, void *data) {
    (void)dataset, (void)index;
    Dimension *dimension = data;
    char text[NAME_SIZE] = "";
    H5Iget_name(scale, text, sizeof text);
    if (!*dimension->name) snprintf(dimension->name, NAME_SIZE, "%s", basename(text));
    if (read_text(scale, "axis", text)) dimension->axis = axis_named(text);
    if (dimension->axis == AXIS_UNKNOWN) dimension->axis = axis_named(dimension->name);
    inspect_coordinates(scale, dimension);
    return 1;
}

static Dimension inspect_dimension(hid_t dataset, int index) {
    Dimension dimension = {0};
    H5DSget_label(dataset, index, dimension.name, NAME_SIZE);
    dimension.axis = axis_named(dimension.name);
    if (H5DSget_num_scales(dataset, index) > 0)
        H5DSiterate_scales(dataset, index, NULL, inspect_scale, &dimension);
    return dimension;
}

/* Sets aside dimensions of length 1, time first and unnamed ones next, until three are left. */
static bool find_spatial(const GridAxes *axes, const Dimension *dimensions, int spatial[3]) {
    int spare = axes->rank - 3, count = 0;
    for (int i = 0; i < axes->rank; i++) spare -= dimensions[i].axis == AXIS_TIME;
    for (int i = 0; i < axes->rank; i++) {
        if (dimensions[i].axis == AXIS_TIME && axes->lengths[i] > 1) return false;
        if (dimensions[i].axis == AXIS_TIME) continue;
        if (dimensions[i].axis == AXIS_UNKNOWN && axes->lengths[i] == 1 && spare-- > 0) continue;
        if (count == 3) return false;
        spatial[count++] = i;
    }
    return count == 3;
}

/* Names are followed where they leave no doubt. */
static bool assign_axes(GridAxes *axes, const Dimension *dimensions, const int spatial[3]) {
    int unknown = 0, taken = 0;
    bool usual = true;
    for (int i = 0; i < 3; i++) {
        int axis = dimensions[spatial[i]].axis;
        unknown += axis == AXIS_UNKNOWN;
        if (axis == AXIS_UNKNOWN) continue;
        if (taken >> axis & 1) return false;
        taken |= 1 << axis;
        usual &= axis == 2 - i;
    }
    for (int i = 0; i < 3; i++) {
        int axis = dimensions[spatial[i]].axis;
        if (axis == AXIS_UNKNOWN) axis = usual ? 2 - i : __builtin_ctz(~taken);
        axes->dimension[axis] = spatial[i];
        axes->descending[axis] = dimensions[spatial[i]].descending;
    }
    return usual || unknown < 2;
}

static bool refuse_axes(const GridAxes *axes, const Dimension *dimensions, const char *advice, Place place,
                        KilnError *error) {
    Arena scratch = {0};
    const char *shape = "";
    for (int i = 0; i < axes->rank; i++)
        shape = arena_print(&scratch, "%s[%s%s%llu]", shape, dimensions[i].name,
                            *dimensions[i].name ? " = " : "", (unsigned long long)axes->lengths[i]);
    refuse(error, place, "the dataset's shape is %s; %s", axes->rank ? shape : "a scalar", advice);
    arena_free(&scratch);
    return false;
}

bool read_grid_axes(hid_t dataset, Place place, GridAxes *axes, KilnError *error) {
    hid_t space = H5Dget_space(dataset);
    axes->rank = H5Sget_simple_extent_dims(space, axes->lengths, NULL);
    H5Sclose(space);
    Dimension dimensions[H5S_MAX_RANK];
    for (int i = 0; i < axes->rank; i++) dimensions[i] = inspect_dimension(dataset, i);

    int spatial[3];
    if (!find_spatial(axes, dimensions, spatial))
        return refuse_axes(axes, dimensions,
                           "a grid is [z][y][x], and any other axis, such as time, has length 1", place,
                           error);
    if (!assign_axes(axes, dimensions, spatial))
        return refuse_axes(axes, dimensions, "name its axes x, y and z, so that they can be told apart",
                           place, error);
    for (int i = 0; i < 3; i++)
        if (dimensions[spatial[i]].uneven)
            return refuse(error, place,
                          "the coordinates of '%s' are unevenly spaced; resample the grid to equal cells",
                          dimensions[spatial[i]].name);
    return true;
}

/* What netCDF leaves in unwritten cells of a variable with no _FillValue. Bytes have no such value. */
static bool has_default_fill(hid_t dataset, double *fill) {
    static const double defaults[] = {0x1.ep122, -32767, 65535, -2147483647, 4294967295};
    hid_t creation = H5Dget_create_plist(dataset);
    bool found = false;
    if (H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, fill) >= 0)
        for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) found |= *fill == defaults[i];
    H5Pclose(creation);
    return found;
}

bool read_packing(hid_t dataset, Place place, Packing *packing, KilnError *error) {
    hid_t type = H5Dget_type(dataset);
    H5T_class_t class = H5Tget_class(type);
    int bits = 8 * (int)H5Tget_size(type);
    H5Tclose(type);
    if (class != H5T_INTEGER && class != H5T_FLOAT)
        return refuse(error, place, "the dataset does not hold plain numbers");

    *packing = (Packing){.scale = 1};
    int fills = read_numbers(dataset, "_FillValue", packing->missing, 1);
    if (fills == 0) fills = has_default_fill(dataset, packing->missing);
    int others =
        read_numbers(dataset, "missing_value", packing->missing + (fills > 0), MAX_MISSING_VALUES - 1);
    int scales = read_numbers(dataset, "scale_factor", &packing->scale, 1);
    int offsets = read_numbers(dataset, "add_offset", &packing->offset, 1);
    if (fills < 0 || others < 0 || scales < 0 || offsets < 0)
        return refuse(error, place, "scale_factor, add_offset, _FillValue and missing_value must be numbers");
    packing->missing_count = fills + others;

    char text[NAME_SIZE];
    if (class == H5T_INTEGER && read_text(dataset, "_Unsigned", text) && strcasecmp(text, "true") == 0)
        packing->wrap = ldexp(1, bits);
    packing->slack = 2 * FLT_EPSILON * fabs(packing->offset) +
                     (class == H5T_INTEGER && offsets ? fabs(packing->scale) / 2 : 0);
    return true;
}
