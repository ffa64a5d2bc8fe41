"""Cycles, with everything that trades bias for looks turned off."""

import math
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .. import files
from ..model import (
    Camera,
    Lamp,
    Mesh,
    Places,
    Scene,
    Series,
    Size,
    Sun,
    Triple,
    UnsupportedError,
    Volume,
)
from . import cycles_nodes as nodes

# Blender's z is up, and the middle of its environment maps lies along +x.
TO_BLENDER = Matrix([[0, 0, -1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
MOST_BOUNCES = 1024  # that Cycles accepts
UNBIASED = {
    "use_denoising": False,
    "use_adaptive_sampling": False,
    "sample_clamp_direct": 0,
    "sample_clamp_indirect": 0,
    "blur_glossy": 0,
    "volume_biased": False,
    "pixel_filter_type": "BOX",
    "transparent_max_bounces": MOST_BOUNCES,
}


def _place(data: Any, matrix: Any = None) -> Any:
    item = bpy.data.objects.new("", data)
    item.matrix_world = TO_BLENDER @ matrix if matrix else TO_BLENDER
    bpy.context.scene.collection.objects.link(item)
    return item


def _camera(camera: Camera) -> Any:
    right, up, forward = camera.axes()
    data = bpy.data.cameras.new("")
    data.sensor_fit = "HORIZONTAL"
    data.angle_x = math.radians(camera.fov)
    data.clip_start, data.clip_end = 0.01, 1e6
    rotation = Matrix([right, up, np.negative(forward)]).transposed().to_4x4()
    return _place(data, Matrix.Translation(camera.position) @ rotation)


def _light(kind: str, colour: Triple, scale: float) -> Any:
    light = bpy.data.lights.new("", kind)
    light.color, light.energy = np.divide(colour, max(colour)), max(colour) * scale
    return light


def _add_sun(sun: Sun) -> None:
    light = _light("SUN", sun.irradiance, 1)
    light.angle = 0
    _place(light, Vector(sun.toward).to_track_quat("Z").to_matrix().to_4x4())


def _add_lamp(lamp: Lamp) -> None:
    light = _light("POINT", lamp.radiance, (2 * math.pi * lamp.radius) ** 2)
    light.shadow_soft_size, light.use_soft_falloff = lamp.radius, False
    _place(light, Matrix.Translation(lamp.center)).visible_camera = True


def _add_mesh(mesh: Mesh, work: Path) -> None:
    bpy.ops.wm.ply_import(filepath=str(files.write_ply(work / "mesh.ply", mesh)))
    item = bpy.context.object
    item.matrix_world = TO_BLENDER
    if mesh.normals is None:
        item.data.shade_flat()
    item.data.materials.append(nodes.surface_material(mesh))


def _add_volume(volume: Volume) -> None:
    if volume.grid:
        data = bpy.data.volumes.new("")
        data.filepath = str(volume.grid.vdb)
        data.render.precision, data.render.clipping = "FULL", 0
        _place(data)
    else:
        bpy.ops.mesh.primitive_cube_add(size=1)
        centre, size = np.add(volume.low, volume.high) / 2, np.subtract(volume.high, volume.low)
        bpy.context.object.matrix_world = TO_BLENDER @ Matrix.LocRotScale(centre, None, size)
        data = bpy.context.object.data
    data.materials.append(nodes.volume_material(volume))


def _configure(target: Any, scene: Scene) -> None:
    target.render.engine = "CYCLES"
    target.render.threads_mode, target.render.threads = "FIXED", 1
    target.render.use_persistent_data = True
    target.render.image_settings.file_format = "OPEN_EXR"
    target.render.image_settings.color_depth = "32"
    for name, value in UNBIASED.items():
        setattr(target.cycles, name, value)
    for kind in ("max", "diffuse", "glossy", "transmission", "volume"):  # 0 is direct lighting
        setattr(
            target.cycles,
            f"{kind}_bounces",
            scene.max_bounces - 1 if scene.max_bounces else MOST_BOUNCES,
        )
    target.camera = _camera(scene.camera)
    target.world = nodes.world(scene.sky)


class Renderer:
    def __init__(self, scene: Scene, places: Places) -> None:
        if any(any(mesh.absorption) for mesh in scene.meshes):
            raise UnsupportedError("no media between open meshes")
        self.output = places.work / "cycles.exr"
        bpy.ops.wm.read_factory_settings(use_empty=True)
        _configure(bpy.context.scene, scene)
        for mesh in scene.all_meshes():
            _add_mesh(mesh, places.work)
        for lamp in scene.lamps:
            _add_lamp(lamp)
        if scene.sun:
            _add_sun(scene.sun)
        if scene.volume:
            _add_volume(scene.volume)
        self.startup = self._timed((4, 4), 1, 0)

    def _timed(self, size: Size, spp: int, seed: int) -> float:
        target = bpy.context.scene
        target.render.resolution_x, target.render.resolution_y = size
        target.cycles.samples, target.cycles.seed = spp, seed
        start = time.process_time()
        bpy.ops.render.render()
        return time.process_time() - start

    def render(self, size: Size, spp: int, count: int) -> Series:
        """What Blender spends on any render, however small, is not counted as tracing."""
        overhead = min(self._timed((4, 4), 1, seed) for seed in range(2))
        images, seconds = [], []
        for seed in range(count):
            seconds.append(self._timed(size, spp, seed) - overhead)
            bpy.data.images["Render Result"].save_render(str(self.output))
            images.append(files.read_exr(self.output))
        return Series(
            np.array(images),
            np.array(seconds),
            self.startup,
            spp,
            f"Cycles {bpy.app.version_string}",
        )
