"""Runs one renderer on one scene, in a process of its own on one core."""

import argparse
import importlib.util
import math
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from . import renderers
from .model import Places, RendererName, Scene, Series, Size
from .renderers import Renderer

T = TypeVar("T")
KILN_SPP = 32  # its default for a pass
MOST_IMAGES = 64


@dataclass(frozen=True)
class Budget:
    seconds: float  # of tracing, unless `spp` is given
    least_images: int
    spp: int | None = None
    may_coarsen: bool = True


def add_place_arguments(parser: argparse.ArgumentParser) -> None:
    build = Path(__file__).parents[2] / "build"
    parser.add_argument("--kiln", type=Path, default=build / "kiln", help="default: build/kiln")
    parser.add_argument("--pbrt", type=Path, help="pbrt-v4's program; it is left out without this")
    parser.add_argument(
        "--work",
        type=Path,
        default=build / "bench-work",
        help="for converted inputs, kept between runs",
    )


def places_from(arguments: argparse.Namespace, data: Path) -> Places:
    arguments.work.mkdir(parents=True, exist_ok=True)
    pbrt = arguments.pbrt and arguments.pbrt.resolve()
    return Places(data.resolve(), arguments.work.resolve(), arguments.kiln.resolve(), pbrt)


def peers_present(places: Places) -> list[RendererName]:
    found: dict[RendererName, object] = {
        "pbrt": places.pbrt,
        "mitsuba": importlib.util.find_spec("mitsuba"),
        "cycles": importlib.util.find_spec("bpy"),
    }
    return [name for name, present in found.items() if present]


def _settle() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Blender chatters there


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Blender and Mitsuba each bring their own LLVM and threads, and must not share a process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle) as pool:
        return pool.submit(function, *arguments).result()


def _measure_kiln(renderer: Renderer, size: Size, budget: Budget) -> Series:
    affordable = budget.seconds * KILN_SPP / renderer.render(size, KILN_SPP, 1).seconds[0]
    spp = max(KILN_SPP, 2 ** math.ceil(math.log2(affordable / MOST_IMAGES)))
    return renderer.render(size, spp, max(budget.least_images, round(affordable / spp)))


def _measure_peer(renderer: Renderer, size: Size, budget: Budget) -> Series:
    """Few long images, in which a peer's fixed costs count least."""
    for coarsening in (8, 4, 2, 1):  # a slow peer can afford only a smaller image
        coarse = size[0] // coarsening, size[1] // coarsening
        seconds = max(renderer.render(coarse, 1, 1).seconds[0], 1e-2)
        if budget.may_coarsen and 3 * seconds * budget.least_images > budget.seconds:
            break
    affordable = budget.seconds / seconds  # samples for each pixel
    spp = 2 ** max(0, math.floor(math.log2(affordable / budget.least_images)))
    return renderer.render(coarse, spp, max(budget.least_images, round(affordable / spp)))


def measure(name: RendererName, scene: Scene, places: Places, budget: Budget) -> Series:
    renderer, size = renderers.prepare(name, scene, places), (scene.width, scene.height)
    if budget.spp:
        return renderer.render(size, budget.spp, budget.least_images)
    return (_measure_kiln if name == "kiln" else _measure_peer)(renderer, size, budget)
