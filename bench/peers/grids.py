"""Density grids, stored once in the forms that the renderers read."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .model import Array, Grid, Places, Triple, triple

# Densities [z][y][x], and the corners of the box that their cells fill.
Cells = tuple[Array, Triple, Triple]


def _openvdb() -> Any:
    import bpy

    bpy.utils.expose_bundled_modules()
    import openvdb

    return openvdb


def read_vdb(path: Path) -> Cells:
    grid = _openvdb().read(str(path), "density")
    first, last = np.array(grid.evalActiveVoxelBoundingBox())
    first, last = first - 1, last + 1
    values = np.zeros(last - first + 1, np.float32)
    grid.copyToArray(values, tuple(first.tolist()))
    low, high = (grid.transform.indexToWorld(triple(index)) for index in (first - 0.5, last + 0.5))
    return values.T, low, high


def refined(cells: Cells, factor: int) -> Cells:
    """The same field, interpolated to cells `factor` times narrower."""
    values, low, high = cells
    for axis in (2, 1, 0):
        count = values.shape[axis]
        finer = np.empty(
            (*values.shape[:axis], count * factor, *values.shape[axis + 1 :]), np.float32
        )
        old, new = np.moveaxis(values, axis, 0), np.moveaxis(finer, axis, 0)
        for index in range(count * factor):
            position = min(max((index + 0.5) / factor - 0.5, 0), count - 1)
            below = min(int(position), count - 2)
            new[index] = old[below] * (below + 1 - position) + old[below + 1] * (position - below)
        values = finer
    return values, low, high


def cumulus(places: Places, seed: int, low: Triple, high: Triple) -> Cells:
    """kiln's procedural cloud, from the program that is built beside kiln."""
    program = places.kiln.with_name("cumulus_grid")
    data = subprocess.run([program, str(seed)], check=True, stdout=subprocess.PIPE).stdout
    shape = np.frombuffer(data, np.int32, 3)
    return np.frombuffer(data, np.float32, offset=shape.nbytes).reshape(shape), low, high


def _write_vdb(path: Path, cells: Cells) -> None:
    values, low, high = cells
    openvdb = _openvdb()
    grid = openvdb.FloatGrid()
    grid.name = "density"
    grid.gridClass = openvdb.GridClass.FOG_VOLUME
    slab = 64  # OpenVDB wants [x][y][z], so a part at a time is transposed
    for z in range(0, len(values), slab):
        grid.copyFromArray(np.array(values[z : z + slab].T, order="C"), (0, 0, z))
    step = np.subtract(high, low) / values.shape[::-1]
    to_world = np.diag([*step, 1.0])
    to_world[3, :3] = low + step / 2
    grid.transform = openvdb.createLinearTransform(to_world.tolist())
    openvdb.write(str(path), grids=[grid])


def stored(places: Places, name: str, make: Callable[[], Cells]) -> tuple[Grid, Triple, Triple]:
    """The grid of this name in the work folder, made if it is not there, and its box."""
    grid = Grid(places.work / f"{name}.vdb", places.work / f"{name}.npy")
    box = places.work / f"{name}.box.json"
    if not box.exists():
        cells = make()
        np.save(grid.dense, np.ascontiguousarray(cells[0]))
        _write_vdb(grid.vdb, cells)
        box.write_text(json.dumps(cells[1:]))
    low, high = json.loads(box.read_text())
    return grid, triple(low), triple(high)


def as_nanovdb(grid: Grid) -> Path:
    path = grid.vdb.with_suffix(".nvdb")
    if not path.exists() or path.stat().st_mtime < grid.vdb.stat().st_mtime:
        subprocess.run(["nanovdb_convert", "--force", grid.vdb, path], check=True)
    return path
