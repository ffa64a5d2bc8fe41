"""The benchmark's scenes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from . import files, grids, pbrt_scene
from .model import Camera, Ground, Places, Scene, Sun, Triple, Volume, triple, unit

UP: Triple = (0, 1, 0)
SIDE: Triple = (0.5826, 0.7660, 0.2717)
BACK: Triple = (-0.90, 0.42, 0.12)

# kiln is never tuned on these, so they show whether a gain carries over.
HELD_OUT = {"smoke", "cloud-map", "veach-mis", "teapot-full"}


def disney_cloud(toward: Triple, places: Places, refinement: int = 1) -> Scene:
    def cells() -> grids.Cells:
        return grids.refined(
            grids.read_vdb(places.data / "volumes/wdas_cloud_sixteenth.vdb"), refinement
        )

    grid, low, high = grids.stored(places, f"cloud-{refinement}", cells)
    camera = Camera(
        (648.064, -82.473, -63.856), (6.021, 100.043, -43.679), (0.273, 0.962, -0.009), 54.43
    )
    volume = Volume(low, high, triple(4), 1, 0.877, grid)
    return Scene(
        128, 72, camera, triple(0.1), Sun(unit(toward), triple(2.5)), volume, coloured=False
    )


def strong_sun_map(places: Places) -> Path:
    """As EXR, which every renderer decodes alike."""
    import bpy

    image = bpy.data.images.load(str(places.data / "envmaps/rooitou_park_1k.hdr"))
    texels = np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))
    return files.write_exr(places.work / "strong-sun.exr", texels[::-1, :, :3])


def cloud_under_map(places: Places) -> Scene:
    return replace(disney_cloud(SIDE, places), sky=strong_sun_map(places), sun=None, coloured=True)


def cumulus(places: Places) -> Scene:
    """jobs/cumulus.yaml within what every peer has: one lobe, a parallel sun, and no haze."""
    cells = partial(grids.cumulus, places, 3, (-1.8, 0.55, -1.2), (1.8, 2.45, 1.2))
    grid, low, high = grids.stored(places, "cumulus", cells)
    return Scene(
        128,
        72,
        Camera((0, 0.3, 4.6), (0, 1.15, 0), UP, 46),
        sky=(0.05, 0.13, 0.33),
        sun=Sun(unit((-0.9, 0.42, 0)), (4.6, 4.2, 3.6)),
        volume=Volume(low, high, triple(50), 1, 0.85, grid),
        ground=Ground(100, (0.13, 0.13, 0.08)),
    )


def smoke(places: Places) -> Scene:
    cells = partial(grids.read_vdb, places.data / "volumes/gaffer_smoke.vdb")
    grid, low, high = grids.stored(places, "smoke", cells)
    camera = Camera((-7, 40, 160), (-7, 40, 0), UP, 30)
    volume = Volume(low, high, (0.02, 0.035, 0.06), 0.8, 0.3, grid)
    return Scene(72, 96, camera, triple(0.1), Sun(unit(SIDE), triple(2.5)), volume)


def slab(_: Places) -> Scene:
    camera = Camera((0, 3, 2), (0, 1, 0), UP, 40)
    volume = Volume((-30, 0, -30), (30, 1, 30), triple(64), 1, 0.85)
    return Scene(48, 48, camera, sun=Sun(unit(SIDE), triple(1)), volume=volume, coloured=False)


def from_pbrt(name: str, width: int, height: int, places: Places) -> Scene:
    return pbrt_scene.read(
        places.data / "pbrt" / name / "scene-v4.pbrt", width, height, places.work
    )


SCENES: dict[str, Callable[[Places], Scene]] = {
    "cloud-side": partial(disney_cloud, SIDE),
    "cloud-back": partial(disney_cloud, BACK),
    "cumulus": cumulus,
    "smoke": smoke,
    "cloud-map": cloud_under_map,
    "slab": slab,
    "cloud-huge": partial(disney_cloud, SIDE, refinement=7),
    "cornell-box": partial(from_pbrt, "cornell-box", 64, 64),
    "veach-mis": partial(from_pbrt, "veach-mis", 96, 54),
    "veach-ajar": partial(from_pbrt, "veach-ajar", 96, 54),
    "teapot-full": partial(from_pbrt, "teapot-full", 96, 54),
}
