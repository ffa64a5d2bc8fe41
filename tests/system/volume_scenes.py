"""Scenes in which a picture is the transmittance of absorbing volumes, and their exact answers."""

import h5py
import numpy as np
from support import assert_within_error

PASSES = 32


def seen_against_sky(
    volumes, origin, target, *, width=1e-4, pixels=(1, 1), spp=8192, up=(0.3, 1, 0.1)
):
    """A parallel view, by default as thin as a ray."""
    origin, target, up = (np.asarray(point, float).tolist() for point in (origin, target, up))
    return {
        "image": {"width": pixels[0], "height": pixels[1]},
        "sampling": {"passes": PASSES, "spp_per_pass": spp, "adaptive": False},
        "camera": {
            "type": "orthographic",
            "from": origin,
            "to": target,
            "up": up,
            "width": float(width),
        },
        "lights": [{"type": "environment"}],
        "volumes": [{"albedo": 0} | volume for volume in volumes],
    }


def unit_cells(shape, file="grid.h5"):
    """A grid of this [z][y][x] shape, with cell (i, j, k) centred on the point (i, j, k)."""
    return {
        "type": "grid",
        "file": file,
        "min": [-0.5] * 3,
        "max": [length - 0.5 for length in shape[::-1]],
    }


def write_grid(kiln, density, file="grid.h5", **options):
    with h5py.File(kiln.folder / file, "w") as output:
        output.create_dataset("density", data=density, **options)
    return unit_cells(np.shape(density), file)


def assert_voxels_in_place(kiln, volume, density, *, first=(0, 0, 0), to_world=None):
    """Seen along z and x, each pixel is a row of voxels. density[0, 0, 0] has the index `first`."""
    to_world = np.eye(4) if to_world is None else to_world
    linear, size = to_world[:3, :3], np.array(density.shape[::-1])
    voxel = np.linalg.norm(linear[:, 0])
    centre = linear @ (first + (size - 1) / 2) + to_world[:3, 3]
    sigma_t = 1.5 / (voxel * max(density.sum(0).max(), density.sum(2).max()))
    volume = volume | {"sigma_t": float(sigma_t), "interpolation": "nearest"}
    for backward, rows in (([0, 0, 1], density.sum(0)), ([-1, 0, 0], density.sum(2).T)):
        height, width = rows.shape
        origin = centre + linear @ backward * size.max()
        view = {"width": width * voxel, "pixels": (width, height), "up": linear[:, 1], "spp": 128}
        result = kiln.render(seen_against_sky([volume], origin, centre, **view))
        exact = np.exp(-sigma_t * voxel * rows[::-1])
        # No estimator here is noisier than counting the rays that get through.
        counting_error = np.sqrt(exact * (1 - exact) / (PASSES * 128))
        assert_within_error(result.mean[..., 0], counting_error, exact, passes=1000, tolerance=1e-3)
