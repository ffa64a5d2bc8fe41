"""A scene in pbrt-v4's language."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from . import files, grids, maps
from .model import Scene, Size, Volume

UNLIMITED_DEPTH = 1_000_000
BOX_TRIANGLES = "0 1 3 0 3 2  4 6 7 4 7 5  0 4 5 0 5 1  2 3 7 2 7 6  0 2 6 0 6 4  1 5 7 1 7 3"


def _numbers(values: ArrayLike) -> str:
    return f"[ {' '.join(f'{value:.9g}' for value in np.ravel(values))} ]"


def _view(scene: Scene, size: Size) -> list[str]:
    to_camera = np.eye(4)
    to_camera[:3, :3] = scene.camera.axes()
    to_camera[:3, 3] = -to_camera[:3, :3] @ scene.camera.position
    shorter = min(scene.width, scene.height) / scene.width  # pbrt's angle spans the shorter side
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(scene.camera.fov / 2)) * shorter))
    media = scene.volume or any(any(mesh.absorption) for mesh in scene.meshes)
    return [
        f'Integrator "{"volpath" if media else "path"}"',
        f'"integer maxdepth" {scene.max_bounces or UNLIMITED_DEPTH}',
        f'Sampler "{"independent" if scene.volume else "zsobol"}"',
        'PixelFilter "box" "float xradius" 0.5 "float yradius" 0.5',
        f'Film "rgb" "integer xresolution" {size[0]} "integer yresolution" {size[1]}',
        '"bool savefp16" false',
        f"Transform {_numbers(to_camera.T)}",
        f'Camera "perspective" "float fov" {fov:.9g}',
    ]


def _volume(volume: Volume) -> list[str]:
    kind = (
        f'"nanovdb" "string filename" "{grids.as_nanovdb(volume.grid)}"'
        if volume.grid
        else '"homogeneous"'
    )
    corners = (
        np.array(np.meshgrid(*zip(volume.low, volume.high, strict=True), indexing="ij"))
        .reshape(3, 8)
        .T
    )
    return [
        f'MakeNamedMedium "volume" "string type" {kind} "float g" {volume.g}',
        f'"rgb sigma_s" {_numbers(np.multiply(volume.sigma_t, volume.albedo))}',
        f'"rgb sigma_a" {_numbers(np.multiply(volume.sigma_t, 1 - volume.albedo))}',
        'AttributeBegin MediumInterface "volume" "" Material "interface"',
        f'Shape "trianglemesh" "point3 P" {_numbers(corners)}',
        f'"integer indices" [ {BOX_TRIANGLES} ]',
        "AttributeEnd",
    ]


def _world(scene: Scene, work: Path) -> list[str]:
    lines = _volume(scene.volume) if scene.volume else []
    if isinstance(scene.sky, Path):
        image = files.read_exr(scene.sky)
        square = files.write_exr(work / "square-sky.exr", maps.to_square(image, image.shape[1]))
        lines.append(f'LightSource "infinite" "string filename" "{square}"')
    elif scene.sky:
        lines.append(f'LightSource "infinite" "rgb L" {_numbers(scene.sky)}')
    if scene.sun:
        lines.append(f'LightSource "distant" "rgb L" {_numbers(scene.sun.irradiance)}')
        lines.append(f'"point3 from" {_numbers(scene.sun.toward)} "point3 to" [ 0 0 0 ]')
    if scene.ground:
        mesh = scene.ground.mesh()
        lines.append(f'Material "diffuse" "rgb reflectance" {_numbers(scene.ground.albedo)}')
        lines.append(f'Shape "trianglemesh" "point3 P" {_numbers(mesh.points)}')
        lines.append(f'"integer indices" {_numbers(mesh.triangles)}')
    return lines


def world_of(scene: Scene, work: Path) -> str:
    return scene.pbrt_world or "\n".join(_world(scene, work))


def write(path: Path, scene: Scene, size: Size, world: str) -> Path:
    path.write_text("\n".join([*_view(scene, size), "WorldBegin", world, ""]))
    return path
