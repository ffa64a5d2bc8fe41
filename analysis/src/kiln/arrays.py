"""Array types and the few image operations that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Rect = tuple[int, int, int, int]  # x0, y0, x1, y1; x1 and y1 are excluded


def block_sums(values: Floats, size: int) -> Floats:
    """Sums over squares of `size` pixels. Those at the right and bottom edges may be smaller."""
    for axis in (0, 1):
        values = np.add.reduceat(values, np.arange(0, values.shape[axis], size), axis=axis)
    return values


def block_means(values: Floats, size: int) -> Floats:
    counts = block_sums(np.ones(values.shape[:2], np.float32), size)
    means: Floats = (block_sums(values, size).T / counts.T).T
    return means


def ratio(numerator: Floats, denominator: Floats | float) -> Floats:
    """The quotient, and 0 where the denominator is 0."""
    quotient: Floats = np.zeros_like(numerator)
    np.divide(numerator, denominator, out=quotient, where=np.not_equal(denominator, 0))
    return quotient


def squared_scale(image: Floats) -> Floats:
    """What a squared error is relative to: a pixel's value, floored by a tenth of the mean."""
    scale: Floats = np.square(image) + (float(image.mean()) / 10) ** 2
    return scale


def srgb_encoded(linear: Floats) -> Floats:
    """The transfer function of IEC 61966-2-1, clipped to [0, 1]."""
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
