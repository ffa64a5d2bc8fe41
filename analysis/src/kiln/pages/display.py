"""How an image of any size and brightness is shown on a page."""

import math

import numpy as np

from ..arrays import Floats

_LONGEST_SIDE = 1280


def cell_size(shape: tuple[int, ...]) -> int:
    """The side of the squares of pixels that are shown as one."""
    return math.ceil(max(shape[:2]) / _LONGEST_SIDE)


def exposure_stops(image: Floats) -> int:
    """0 unless that would show the image as nearly all black or all white."""
    lit = image[image > 0]
    bright = float(np.quantile(lit, 0.9)) if lit.size else 1.0
    return 0 if 0.1 <= bright <= 2 else round(math.log2(0.7 / bright))


def describe_view(shape: tuple[int, ...], stops: int) -> str:
    size = cell_size(shape)
    reduced = f", shown {size} times smaller" if size > 1 else ""
    return f"{shape[1]} x {shape[0]} pixels{reduced}; sRGB, exposure {stops:+d} stops"
