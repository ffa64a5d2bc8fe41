"""Environment maps: kiln's latitude-longitude layout and pbrt's equal-area square."""

import itertools
from collections.abc import Callable

import numpy as np

from .model import Array

SUBSAMPLES = 3  # along each side of a texel


def _resample(width: int, height: int, radiance: Callable[[Array, Array], Array]) -> Array:
    """Averages a function of the position in the unit square over each texel."""
    columns, rows = np.meshgrid(np.arange(width), np.arange(height))
    offsets = (np.arange(SUBSAMPLES) + 0.5) / SUBSAMPLES
    total = np.zeros((height, width, 3))
    for right, down in itertools.product(offsets, offsets):
        total += radiance((columns + right) / width, (rows + down) / height)
    return total / SUBSAMPLES**2


def _nearest(image: Array, u: Array, v: Array) -> Array:
    height, width = image.shape[:2]
    rows = np.clip((v * height).astype(int), 0, height - 1)
    columns = np.clip((u * width).astype(int), 0, width - 1)
    return np.asarray(image[rows, columns])


def to_square(image: Array, side: int) -> Array:
    """A latitude-longitude map as pbrt's square, for a light with no transform."""

    def radiance(u: Array, v: Array) -> Array:
        a, b = 2 * u - 1, 2 * v - 1
        inside = 1 - np.abs(a) - np.abs(b)
        r = np.maximum(1 - np.abs(inside), 1e-12)
        angle = np.pi / 4 * (1 + (np.abs(b) - np.abs(a)) / r)
        spread = r * np.sqrt(2 - r * r)
        x, y = np.copysign(spread * np.cos(angle), a), np.copysign(spread * np.sin(angle), b)
        z = np.copysign(1 - r * r, inside)
        return _nearest(
            image, 0.5 + np.arctan2(x, -z) / (2 * np.pi), np.arccos(np.clip(y, -1, 1)) / np.pi
        )

    return _resample(side, side, radiance)


def from_square(square: Array, to_world: Array, height: int) -> Array:
    """pbrt's square, turned by a 3 x 3 rotation, as a latitude-longitude map."""

    def radiance(u: Array, v: Array) -> Array:
        turn, tilt = 2 * np.pi * (u - 0.5), np.pi * v
        world = np.stack(
            [np.sin(tilt) * np.sin(turn), np.cos(tilt), -np.sin(tilt) * np.cos(turn)], -1
        )
        x, y, z = np.moveaxis(world @ np.linalg.inv(to_world).T, -1, 0)
        r = np.sqrt(np.maximum(1 - np.abs(z), 0))
        b = r * np.arctan2(np.abs(y), np.abs(x)) / (np.pi / 2)
        a = r - b
        a, b = np.where(z < 0, 1 - b, a), np.where(z < 0, 1 - a, b)
        return _nearest(square, (np.copysign(a, x) + 1) / 2, (np.copysign(b, y) + 1) / 2)

    return _resample(2 * height, height, radiance)
