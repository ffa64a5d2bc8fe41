"""kiln at its default settings. Each pass is one image."""

import json
import resource
import subprocess
from pathlib import Path
from typing import Any

import h5py

from .. import pbrt_text
from ..model import Places, Scene, Series, Size, Volume


def _volume(volume: Volume) -> dict[str, Any]:
    medium = {
        "sigma_t": volume.sigma_t,
        "albedo": volume.albedo,
        "phase": {"type": "hg", "g": volume.g},
    }
    if volume.grid:
        return {"type": "grid", "file": str(volume.grid.vdb), **medium}
    return {"type": "slab", "range": [volume.low[1], volume.high[1]], **medium}


def _job(scene: Scene, size: Size) -> dict[str, Any]:
    camera = scene.camera
    lights: list[dict[str, Any]] = []
    shapes: list[dict[str, Any]] = []
    if isinstance(scene.sky, Path):
        lights.append({"type": "environment", "file": str(scene.sky)})
    elif scene.sky:
        lights.append({"type": "environment", "radiance": scene.sky})
    if sun := scene.sun:
        lights.append(
            {"type": "sun", "toward": sun.toward, "irradiance": sun.irradiance, "angle": 0}
        )
    if ground := scene.ground:
        half = ground.half_width
        square = {
            "type": "quad",
            "corner": [-half, 0, -half],
            "u": [0, 0, 2 * half],
            "v": [2 * half, 0, 0],
        }
        shapes.append({**square, "material": {"type": "diffuse", "albedo": ground.albedo}})
    return {
        "image": {"width": size[0], "height": size[1]},
        "camera": {
            "from": camera.position,
            "to": camera.target,
            "up": camera.up,
            "fov": camera.fov,
        },
        "lights": lights,
        "shapes": shapes,
        "volumes": [_volume(scene.volume)] if scene.volume else [],
    }


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(program: Path, job: Path, output: Path, options: list[str]) -> float:
    """Renders afresh, and returns the CPU seconds of the whole command."""
    command = [str(program), "render", str(job), "-o", str(output), "--overwrite", "--quiet"]
    before = _children_seconds()
    subprocess.run([*command, *options], check=True)
    return _children_seconds() - before


class Renderer:
    def __init__(self, scene: Scene, places: Places) -> None:
        self.scene, self.places = scene, places

    def _write_job(self, size: Size) -> Path:
        if world := self.scene.pbrt_world:
            return pbrt_text.write(self.places.work / "scene.pbrt", self.scene, size, world)
        path = self.places.work / "scene.yaml"
        path.write_text(json.dumps(_job(self.scene, size), indent=2))
        return path

    def render(self, size: Size, spp: int, count: int) -> Series:
        output = self.places.work / "kiln.h5"
        options = f"--passes {count} --spp-per-pass {spp} --threads 1 --set image.keep_passes=true"
        total = run(self.places.kiln, self._write_job(size), output, options.split())
        with h5py.File(output) as result:
            seconds = result["passes/seconds"][()]  # the tracing thread's CPU time
            version = f"kiln {result.attrs['version'].decode()}, {result.attrs['device'].decode()}"
            return Series(result["passes/image"][()], seconds, total - seconds.sum(), spp, version)
