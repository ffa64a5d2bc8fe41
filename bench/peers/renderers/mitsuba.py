"""Mitsuba 3's vectorised LLVM variant."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

from .. import files
from ..model import (
    BLACK,
    Array,
    Camera,
    Checker,
    Diffuse,
    Material,
    Mesh,
    Metal,
    Places,
    Scene,
    Series,
    Size,
    Triple,
    Volume,
    triple,
)

mi.set_variant("llvm_ad_rgb")
mi.set_log_level(mi.LogLevel.Error)
dr.set_thread_count(1)

Plugin = dict[str, Any]
Transform = mi.ScalarTransform4f
NEVER = 1 << 30


def _rgb(colour: Triple) -> Plugin:
    return {"type": "rgb", "value": list(colour)}


def _albedo(albedo: Triple | Checker | Path) -> Plugin:
    if isinstance(albedo, Path):
        flip = mi.ScalarTransform3f().translate([0, 1]).scale([1, -1])
        return {"type": "bitmap", "filename": str(albedo), "to_uv": flip}
    if isinstance(albedo, Checker):
        scale = mi.ScalarTransform3f().scale(albedo.scale / 2)
        return {
            "type": "checkerboard",
            "color0": _rgb(albedo.even),
            "color1": _rgb(albedo.odd),
            "to_uv": scale,
        }
    return _rgb(albedo)


def _bsdf(material: Material) -> Plugin:
    if isinstance(material, Diffuse):
        return {
            "type": "twosided",
            "bsdf": {"type": "diffuse", "reflectance": _albedo(material.albedo)},
        }
    if isinstance(material, Metal):
        metal = {
            "distribution": "ggx",
            "alpha": material.alpha,
            "eta": _rgb(material.eta),
            "k": _rgb(material.k),
        }
        return {"type": "twosided", "bsdf": {"type": "roughconductor", **metal}}
    return {"type": "dielectric", "int_ior": material.ior, "ext_ior": 1.0}


def _emitter(radiance: Triple) -> Plugin:
    return {} if radiance == BLACK else {"emitter": {"type": "area", "radiance": _rgb(radiance)}}


def _homogeneous(sigma_t: Triple) -> Plugin:
    scale = max(sigma_t)  # it takes no colour above 1
    return {
        "type": "homogeneous",
        "sigma_t": _rgb(triple(np.divide(sigma_t, scale))),
        "scale": scale,
    }


def _mesh(mesh: Mesh, path: Path) -> Plugin:
    shape = {
        "type": "ply",
        "filename": str(files.write_ply(path, mesh)),
        "face_normals": mesh.normals is None,
    }
    media = {
        side: _homogeneous(sigma) | {"albedo": 0.0}
        for side, sigma in zip(("interior", "exterior"), mesh.absorption, strict=True)
        if sigma
    }
    return {**shape, "bsdf": _bsdf(mesh.material), **_emitter(mesh.emission), **media}


def _volume(volume: Volume) -> Plugin:
    size = np.subtract(volume.high, volume.low)
    box = Transform().translate(volume.low).scale(size.tolist())
    medium = _homogeneous(volume.sigma_t)
    if volume.grid:
        values = np.load(volume.grid.dense)[..., None]
        scale = max(volume.sigma_t)
        if min(volume.sigma_t) < scale:
            values = values * (np.array(volume.sigma_t, np.float32) / scale)
        grid = {"type": "gridvolume", "grid": mi.VolumeGrid(values), "raw": True, "to_world": box}
        medium = {"type": "heterogeneous", "sigma_t": grid, "scale": scale}
    medium |= {"albedo": float(volume.albedo), "phase": {"type": "hg", "g": volume.g}}
    cube = box.translate([0.5] * 3).scale(0.5)
    return {"type": "cube", "to_world": cube, "bsdf": {"type": "null"}, "interior": medium}


def _lights(scene: Scene) -> list[Plugin]:
    lights = [
        {
            "type": "sphere",
            "center": list(lamp.center),
            "radius": lamp.radius,
            "bsdf": _bsdf(Diffuse(BLACK)),
        }
        | _emitter(lamp.radiance)
        for lamp in scene.lamps
    ]
    if isinstance(scene.sky, Path):
        bitmap = mi.Bitmap(files.read_exr(scene.sky))  # its own reader hangs with one thread
        lights.append(
            {
                "type": "envmap",
                "bitmap": bitmap,
                "to_world": Transform().rotate([0, 1, 0], 180),
            }
        )
    elif scene.sky:
        lights.append({"type": "constant", "radiance": _rgb(scene.sky)})
    if scene.sun:
        direction = np.negative(scene.sun.toward).tolist()
        lights.append(
            {
                "type": "directional",
                "direction": direction,
                "irradiance": _rgb(scene.sun.irradiance),
            }
        )
    return lights


def _integrator(scene: Scene) -> Plugin:
    depth = {"max_depth": scene.max_bounces + 1 if scene.max_bounces else -1}
    if scene.volume:
        # Its roulette survives at most 95% of the time, which is ruinous at albedo 1.
        return {"type": "volpath", "rr_depth": NEVER if scene.volume.albedo == 1 else 5, **depth}
    media = any(any(mesh.absorption) for mesh in scene.meshes)
    return {"type": "volpath" if media else "path", **depth}


def _sensor(camera: Camera, size: Size, sampler: str) -> Any:
    width, height = size
    film = {
        "type": "hdrfilm",
        "width": width,
        "height": height,
        "rfilter": {"type": "box"},
        "pixel_format": "rgb",
    }
    return mi.load_dict(
        {
            "type": "perspective",
            "fov": camera.fov,
            "fov_axis": "x",
            "far_clip": 1e6,
            "to_world": Transform().look_at(camera.position, camera.target, camera.up),
            "film": film,
            "sampler": {"type": sampler},
        }
    )


class Renderer:
    def __init__(self, scene: Scene, places: Places) -> None:
        parts = [_integrator(scene), *_lights(scene)]
        parts += [
            _mesh(mesh, places.work / f"mesh-{i}.ply") for i, mesh in enumerate(scene.all_meshes())
        ]
        start = time.process_time()
        if scene.volume:
            parts.append(_volume(scene.volume))
        self.scene = mi.load_dict(
            {"type": "scene"} | {f"part{i}": part for i, part in enumerate(parts)}
        )
        self.loading = time.process_time() - start
        self.camera, self.sampler = scene.camera, "independent" if scene.volume else "multijitter"

    def _timed(self, sensor: Any, spp: int, seed: int) -> tuple[Array, float]:
        start = time.process_time()
        image = np.array(mi.render(self.scene, sensor=sensor, spp=spp, seed=seed))
        return image, time.process_time() - start

    def render(self, size: Size, spp: int, count: int) -> Series:
        """Compiling, and recording the kernel anew for each image, count as start-up."""
        sensor = _sensor(self.camera, size, self.sampler)
        away = triple(2 * np.array(self.camera.position) - self.camera.target)
        idle = _sensor(replace(self.camera, target=away), (1, 1), self.sampler)
        recording = min(self._timed(idle, 4, seed)[1] for seed in range(3))
        first = self._timed(sensor, spp, count)[1]
        images, totals = zip(
            *(self._timed(sensor, spp, seed) for seed in range(count)), strict=True
        )
        seconds = np.array(totals) - recording
        startup = self.loading + max(first - seconds.mean(), recording)
        return Series(
            np.array(images), seconds, startup, spp, f"Mitsuba {mi.__version__}, {mi.variant()}"
        )
