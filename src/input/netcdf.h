/* What a dataset's axes and numbers mean, by the conventions of netCDF and CF. */
#ifndef KILN_INPUT_NETCDF_H
#define KILN_INPUT_NETCDF_H

#include "base/error.h"

#include <hdf5.h>
#include <math.h>

typedef struct {
    int rank;
    hsize_t lengths[H5S_MAX_RANK];
    int dimension[3];   /* the dataset's dimensions that are x, y and z; all others have length 1 */
    bool descending[3]; /* the coordinate falls as the index rises */
} GridAxes;

enum { MAX_MISSING_VALUES = 8 };

typedef struct {
    double scale, offset;
    double wrap;  /* added to a negative number that stands for an unsigned one */
    double slack; /* packing may have rounded a zero down by this much */
    double missing[MAX_MISSING_VALUES];
    int missing_count;
} Packing;

bool read_grid_axes(hid_t dataset, Place place, GridAxes *axes, KilnError *error);
bool read_packing(hid_t dataset, Place place, Packing *packing, KilnError *error);

/* A missing value is clear air. */
static inline float unpack_density(const Packing *packing, double stored) {
    for (int i = 0; i < packing->missing_count; i++)
        if (stored == packing->missing[i] || (isnan(stored) && isnan(packing->missing[i]))) return 0;
    double density = (stored < 0 ? stored + packing->wrap : stored) * packing->scale + packing->offset;
    return density <= 0 && density >= -packing->slack ? 0 : (float)density;
}

#endif
