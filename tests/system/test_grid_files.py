"""OpenVDB, HDF5 and netCDF-4 files put every value in its place, or are refused with the cause."""

import h5py
import numpy as np
import pytest
import xarray as xr
from scipy.spatial.transform import Rotation
from support import assert_mean
from vdb_file import write_vdb
from volume_scenes import assert_voxels_in_place, seen_against_sky, unit_cells, write_grid

Z, Y, X = np.indices((5, 9, 11))
CLOUD = np.where((X + 2 * Y + 3 * Z) % 4 == 0, 0, (1 + X + Y**2 / 4 + 3 * Z) / 32)
NETCDF = unit_cells(CLOUD.shape, "cloud.nc") | {"grid": "lwc"}
VDB = {"type": "grid", "file": "cloud.vdb"}


def refusal(kiln, volume):
    job = seen_against_sky([volume | {"sigma_t": 1}], [0, 0, 9], [0, 0, 0])
    message = kiln.run("check", kiln.write_job(job), status=2).stderr
    assert "job.yaml:" in message
    return message


def write_netcdf(kiln, array, **encoding):
    array.to_dataset(name="lwc").to_netcdf(
        kiln.folder / "cloud.nc", engine="h5netcdf", encoding={"lwc": encoding}
    )


def labelled(dimensions=("z", "y", "x")):
    coordinates = {
        name: 25.0 * np.arange(length) for name, length in zip(dimensions, CLOUD.shape, strict=True)
    }
    return xr.DataArray(CLOUD, coordinates)


@pytest.mark.parametrize(
    "options", [{"dtype": ">f4"}, {"dtype": "f2"}, {"chunks": (3, 2, 5), "compression": "gzip"}]
)
def test_plain_hdf5(kiln, options):
    assert_voxels_in_place(kiln, write_grid(kiln, CLOUD, **options), CLOUD)


PACKED = {"dtype": "i2", "scale_factor": 3e-5, "add_offset": 0.60001, "_FillValue": -32768}
NETCDF_FORMS = {
    "compressed floats": (labelled(), {"dtype": "f4", "zlib": True, "shuffle": True}),
    "packed": (labelled(), PACKED),
    "packed with gaps": (labelled().where(CLOUD > 0), PACKED),
    "NaN as fill value": (labelled().where(CLOUD > 0), {}),
    "negative fill value": (labelled().where(CLOUD > 0), {"dtype": "f4", "_FillValue": -999.9}),
    "leading time": (labelled().expand_dims(time=[60.0]), {}),
    "x first": (labelled().transpose("x", "y", "z").expand_dims("time"), {}),
    "staggered names": (labelled(("zt", "yt", "xt")).transpose("yt", "xt", "zt"), {}),
    "no coordinates": (
        xr.DataArray(CLOUD, dims=("height", "lat", "lon")).transpose("lon", "height", "lat"),
        {},
    ),
    "from the top down": (labelled().isel(z=slice(None, None, -1)), {}),
}


@pytest.mark.parametrize("form", NETCDF_FORMS)
def test_netcdf_as_simulations_write_it(kiln, form):
    array, encoding = NETCDF_FORMS[form]
    write_netcdf(kiln, array, **encoding)
    assert_voxels_in_place(kiln, NETCDF, CLOUD)


def test_unwritten_chunks_hold_the_fill_value(kiln):
    with h5py.File(kiln.folder / "grid.h5", "w") as file:
        file.create_dataset("density", (4, 4, 4), "f4", chunks=(2, 2, 2), fillvalue=0.25)
    job = seen_against_sky([unit_cells((4, 4, 4)) | {"sigma_t": 1}], [1, 1, 9], [1, 1, 0])
    assert_mean(kiln.render(job), np.exp(-1), precision=0.01)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (labelled().expand_dims(time=[0.0, 60.0]), "[time = 2][z = 5][y = 9][x = 11]"),
        (labelled().isel(z=0).expand_dims(time=[0.0]), "a grid is [z][y][x]"),
        (labelled(("a", "b", "z")), "name its axes"),
        (labelled().assign_coords(z=[0, 10, 25, 50, 100]), "'z' are unevenly spaced"),
        (labelled().where(X != 3, -0.5), "x = 3, y = 0, z = 0 is -0.5"),
    ],
)
def test_netcdf_that_would_be_misread_is_refused(kiln, array, cause):
    write_netcdf(kiln, array)
    assert cause in refusal(kiln, NETCDF)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, 1e300])
def test_a_bad_density_is_reported_with_its_place(kiln, value):
    density = CLOUD.copy()
    density[4, 8, 10] = value
    assert "x = 10, y = 8, z = 4" in refusal(kiln, write_grid(kiln, density))


def test_unusable_hdf5_files(kiln):
    grid, path = write_grid(kiln, CLOUD), kiln.folder / "grid.h5"
    assert "'density'" in refusal(kiln, grid | {"grid": "lwc"})
    assert "needs min and max" in refusal(kiln, {"type": "grid", "file": "grid.h5"})
    path.write_bytes(path.read_bytes()[:3000])
    assert "grid.h5: the file is truncated" in refusal(kiln, grid)
    path.write_bytes(b"CDF\x01" + bytes(28))
    assert "nccopy" in refusal(kiln, grid)
    with h5py.File(path, "w") as file:
        file.create_dataset("density", (10**5,) * 3, "f4", chunks=(8, 8, 8))
    assert "the limits are" in refusal(kiln, grid)


@pytest.mark.parametrize("half", [False, True])
def test_vdb_values_lie_at_their_world_positions(kiln, half):
    first = np.array([-13, -9, -10])
    density = np.zeros((12, 11, 18))
    density[:5, :9, :4] = CLOUD[..., :4]
    density[-1, -1, -1] = 2
    cubes = [((first + at[::-1]).tolist(), 1, density[tuple(at)]) for at in np.argwhere(density)]
    cubes.append(((-8, -8, -8), 8, 0.25))
    density[2:10, 1:9, 5:13] = 0.25
    to_world = np.eye(4)
    to_world[:3] = np.column_stack(
        [0.3 * Rotation.from_rotvec([0.4, -1, 0.7]).as_matrix(), [5, -2, 1]]
    )
    write_vdb(kiln.folder / "cloud.vdb", cubes, to_world=to_world, half=half)
    assert_voxels_in_place(kiln, VDB, density, first=first, to_world=to_world)


def test_vdb_tiles_of_more_than_2_to_the_31_voxels(kiln):
    tiles = [
        ((128 * (x - 5), 128 * y, 128 * z), 128, 2 if z == 10 else 1)
        for x, y, z in np.ndindex(10, 10, 11)
    ]
    write_vdb(kiln.folder / "cloud.vdb", tiles)
    job = seen_against_sky([VDB | {"sigma_t": 1e-3}], [639.25, 1270, 2000], [639.25, 1270, 0])
    assert_mean(kiln.render(job), np.exp(-0.75 * 12 * 0.128), precision=0.01, tolerance=1e-3)


def test_unusable_vdb_files(kiln):
    path, voxel = kiln.folder / "cloud.vdb", [((1, -2, 3), 1, 1)]
    write_vdb(path, voxel, kind="level set", name="surface")
    assert "the file's grids are: 'surface' (level set)" in refusal(kiln, VDB)
    assert "'surface' is a level set" in refusal(kiln, VDB | {"grid": "surface"})
    write_vdb(path, voxel, background=0.5)
    assert "background" in refusal(kiln, VDB)
    write_vdb(path, [((1, -2, 3), 1, -1)])
    assert "x = 1, y = -2, z = 3 is -1" in refusal(kiln, VDB)
    write_vdb(path, voxel)
    assert "placed by its own transform" in refusal(
        kiln, VDB | {"min": [0, 0, 0], "max": [1, 1, 1]}
    )
    path.write_bytes(path.read_bytes()[:-100])
    assert "cloud.vdb: the file is truncated" in refusal(kiln, VDB)


def test_an_empty_grid_is_clear(kiln):
    write_vdb(kiln.folder / "cloud.vdb", [])
    volumes = [VDB | {"sigma_t": 1}, write_grid(kiln, 0 * CLOUD) | {"sigma_t": 1}]
    assert_mean(kiln.render(seen_against_sky(volumes, [0, 0, 9], [0, 0, 0], spp=4)), 1)
