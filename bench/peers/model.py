"""Scenes in terms that every renderer can be given. Space is right-handed, with y up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating[Any]]
Triple = tuple[float, float, float]
Size = tuple[int, int]  # width, height
BLACK: Triple = (0.0, 0.0, 0.0)


def triple(values: ArrayLike) -> Triple:
    x, y, z = np.broadcast_to(values, 3)
    return float(x), float(y), float(z)


def unit(vector: ArrayLike) -> Triple:
    return triple(np.asarray(vector) / np.linalg.norm(np.asarray(vector)))


@dataclass(frozen=True)
class Camera:
    """The picture's right is forward x up."""

    position: Triple
    target: Triple
    up: Triple
    fov: float  # horizontal, degrees

    def axes(self) -> tuple[Triple, Triple, Triple]:
        """Right, up and forward."""
        forward = unit(np.subtract(self.target, self.position))
        right = unit(np.cross(forward, self.up))
        return right, unit(np.cross(right, forward)), forward


@dataclass(frozen=True)
class Sun:
    """Parallel light."""

    toward: Triple
    irradiance: Triple


@dataclass(frozen=True)
class Grid:
    """Densities at the centres of the cells of a box, zero in its outermost cells."""

    vdb: Path
    dense: Path  # the same as .npy, [z][y][x]


@dataclass(frozen=True)
class Volume:
    low: Triple
    high: Triple
    sigma_t: Triple
    albedo: float
    g: float
    grid: Grid | None = (
        None  # without one it is a slab, and its box so wide that no light leaves by the sides
    )


@dataclass(frozen=True)
class Checker:
    even: Triple
    odd: Triple
    scale: float


@dataclass(frozen=True)
class Diffuse:
    albedo: Triple | Checker | Path


@dataclass(frozen=True)
class Metal:
    """Single-scattering GGX."""

    eta: Triple
    k: Triple
    alpha: float


@dataclass(frozen=True)
class Glass:
    ior: float


Material = Diffuse | Metal | Glass


@dataclass(frozen=True)
class Mesh:
    """Triangles are anticlockwise from the front, which alone emits."""

    points: Array
    triangles: NDArray[np.int32]
    uvs: Array
    normals: Array | None
    material: Material
    emission: Triple = BLACK
    absorption: tuple[Triple | None, Triple | None] = (None, None)  # behind and in front


@dataclass(frozen=True)
class Lamp:
    """A black sphere that emits."""

    center: Triple
    radius: float
    radiance: Triple


@dataclass(frozen=True)
class Ground:
    """A square in the plane y = 0."""

    half_width: float
    albedo: Triple

    def mesh(self) -> Mesh:
        uvs = np.array([[0.0, 0], [0, 1], [1, 1], [1, 0]])
        points = np.insert((2 * uvs - 1) * self.half_width, 1, 0, axis=1)
        triangles = np.array([[0, 1, 2], [0, 2, 3]], np.int32)
        return Mesh(points, triangles, uvs, None, Diffuse(self.albedo))


@dataclass(frozen=True)
class Scene:
    width: int
    height: int
    camera: Camera
    sky: Triple | Path | None = None  # a map is an EXR file laid out as kiln's are
    sun: Sun | None = None
    volume: Volume | None = None
    ground: Ground | None = None
    meshes: tuple[Mesh, ...] = ()
    lamps: tuple[Lamp, ...] = ()
    max_bounces: int | None = None
    # The world of the pbrt file that the scene came from, which kiln and pbrt read as it is.
    pbrt_world: str | None = None
    coloured: bool = True  # so that a spectral renderer's answer differs a little

    def all_meshes(self) -> tuple[Mesh, ...]:
        return (*self.meshes, self.ground.mesh()) if self.ground else self.meshes


@dataclass(frozen=True)
class Series:
    """Independent images of one scene, and the CPU seconds that went into them."""

    images: Array  # [image][row][column][channel], row 0 at the top
    seconds: Array  # of tracing, for each image
    startup: float
    spp: int
    version: str


RendererName = Literal["kiln", "pbrt", "mitsuba", "cycles"]


@dataclass(frozen=True)
class Places:
    data: Path
    work: Path  # converted inputs and measurements, kept between runs
    kiln: Path
    pbrt: Path | None


class UnsupportedError(Exception):
    """A renderer cannot be given this scene."""
