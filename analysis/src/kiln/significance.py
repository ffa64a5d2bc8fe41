"""Welch's test of two noisy images, on squares of every size from a pixel to the whole image.

Bonferroni's bound shares the false-alarm rate out: half to the whole image, the rest evenly over
the smaller sizes, and within a size evenly over squares and channels.

A region that has not yet met its rare bright paths is too dark and also looks too certain. So no
square is trusted to be quieter than its neighbours, than the other image suggests, or, on the
darker side, than the image's average. Only a lit square with no noise in either image is.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from .arrays import Floats, Mask, Rect, block_sums, ratio, squared_scale
from .noise import SINGLE_ROUNDING, NoisyImage

_POWER_QUANTILE = 1.645  # a bias this many errors past the threshold is caught 95 times in 100
_SQUARES_IN_A_REGION = 16


@dataclass(frozen=True)
class Square:
    rect: Rect
    channel: int
    reference: float  # mean radiance
    other: float
    z: float


@dataclass(frozen=True)
class Level:
    """The outcome for all squares of one size."""

    size: int
    differs: Mask  # [rows, columns], in any channel
    differing_share: float  # of the pixels
    z: Floats  # [rows, columns], of the channel where it is largest
    worst: Square | None  # the most significant square, if any differs
    detectable: float | None  # the relative bias that a typical noisy square would reveal


@dataclass(frozen=True)
class _Sums:
    """One image summed over squares, each [rows, columns, 3]."""

    light: Floats
    variance: Floats
    variance_spread: Floats  # sum of variance^2 / freedom, for Satterthwaite's formula
    average_variance: Floats  # what the square would have with the image's average noise

    def halved(self) -> "_Sums":
        return _Sums(*(block_sums(values, 2) for values in vars(self).values()))


def examine(
    reference: NoisyImage, other: NoisyImage, false_alarm: float, tolerance: float
) -> list[Level]:
    """Tests every size of square. The last level is the whole image."""
    height, width = reference.mean.shape[:2]
    smaller_sizes = (max(height, width) - 1).bit_length()
    test = _Test(reference, other, tolerance + max(reference.rounding, other.rounding))
    levels = []
    for step, (known, seen) in enumerate(_pyramid(reference, other, smaller_sizes)):
        share = 1 / 2 if step == smaller_sizes else 1 / (2 * smaller_sizes)
        levels.append(test.level(2**step, known, seen, share * false_alarm))
    return levels


def region_level(levels: list[Level]) -> Level:
    """The level whose squares are each about a sixteenth of the image."""
    return min(levels, key=lambda level: abs(np.log(level.z.size / _SQUARES_IN_A_REGION)))


def noisy_values(image: NoisyImage) -> Mask:
    noisy: Mask = image.variance > np.square(SINGLE_ROUNDING * image.mean)
    return noisy


def _pyramid(reference: NoisyImage, other: NoisyImage, steps: int) -> Iterator[list[_Sums]]:
    scale = ndimage.uniform_filter(squared_scale(reference.mean), (3, 3, 1))
    sums = [_pixel_sums(image, scale) for image in (reference, other)]
    yield sums
    for _ in range(steps):
        sums = [side.halved() for side in sums]
        yield sums


def _pixel_sums(image: NoisyImage, scale: Floats) -> _Sums:
    # The lesser of the two averages, or a lamp would set the noise of the shadows or vice versa.
    absolute = image.variance.mean(axis=(0, 1))
    relative = ratio(image.variance, scale).mean(axis=(0, 1)) * scale
    spread = np.square(image.variance) / image.freedom
    return _Sums(image.mean, image.variance, spread, np.minimum(absolute, relative))


class _Test:
    def __init__(self, reference: NoisyImage, other: NoisyImage, tolerance: float) -> None:
        self.height, self.width = reference.mean.shape[:2]
        self.tolerance = tolerance
        self.correlations = (reference.correlation, other.correlation)
        self.whole_freedom = min(reference.whole_freedom, other.whole_freedom)
        both = noisy_values(reference) & noisy_values(other)
        ratios = other.variance[both] / reference.variance[both]
        typical = float(np.median(ratios)) if ratios.size else None
        self.noise_ratios = (1 / typical, typical) if typical else (0.0, 0.0)

    def level(self, size: int, reference: _Sums, other: _Sums, false_alarm: float) -> Level:
        difference = other.light - reference.light
        variance = self._variance(0, reference, other, darker=difference > 0)
        variance += self._variance(1, other, reference, darker=difference < 0)
        stderr = np.sqrt(variance)
        slack = self.tolerance * np.maximum(np.abs(reference.light), np.abs(other.light))
        excess = np.maximum(np.abs(difference) - slack, 0)
        z = np.copysign(ratio(excess, np.maximum(stderr, 1e-3 * slack)), difference)

        tail = false_alarm / (2 * z.size)
        freedom = _freedom(reference, other)
        if size >= max(self.height, self.width):
            freedom = np.minimum(freedom, self.whole_freedom)
        differs = np.abs(z) > -special.ndtri(tail)  # Student's quantile is slow, and never less
        differs[differs] = np.abs(z[differs]) > -special.stdtrit(freedom[differs], tail)
        worst = self._worst(size, np.where(differs, z, 0), reference, other)
        strongest = np.take_along_axis(z, np.abs(z).argmax(axis=2, keepdims=True), axis=2)
        detectable = self._detectable(reference, stderr, freedom, tail)
        squares = differs.any(axis=2)
        return Level(
            size, squares, self._share(size, squares), strongest[..., 0], worst, detectable
        )

    def _share(self, size: int, squares: Mask) -> float:
        heights, widths = (
            np.minimum(size, length - np.arange(0, length, size))
            for length in (self.height, self.width)
        )
        return float(heights @ squares @ widths / (self.height * self.width))

    def _variance(self, side: int, own: _Sums, opposite: _Sums, darker: Mask) -> Floats:
        variance: Floats = np.maximum(own.variance, self.noise_ratios[side] * opposite.variance)
        np.maximum(variance, ndimage.uniform_filter(own.variance, (3, 3, 1)), out=variance)
        exact = variance + opposite.variance < np.square(SINGLE_ROUNDING * own.light)
        np.maximum(variance, own.average_variance, out=variance, where=darker & ~exact)
        return variance * self.correlations[side]

    def _worst(self, size: int, z: Floats, reference: _Sums, other: _Sums) -> Square | None:
        if not z.any():
            return None
        at = np.unravel_index(np.abs(z).argmax(), z.shape)
        y0, x0 = int(at[0]) * size, int(at[1]) * size
        x1, y1 = min(x0 + size, self.width), min(y0 + size, self.height)
        means = (float(side.light[at]) / ((x1 - x0) * (y1 - y0)) for side in (reference, other))
        return Square((x0, y0, x1, y1), int(at[2]), next(means), next(means), float(z[at]))

    def _detectable(
        self, reference: _Sums, stderr: Floats, freedom: Floats, tail: float
    ) -> float | None:
        lit = reference.light > 0
        noisy = lit & (reference.variance > np.square(SINGLE_ROUNDING * reference.light))
        typical = noisy if noisy.any() else lit  # a clear sky would flatter the figure
        if not typical.any():
            return None
        quantile = _POWER_QUANTILE - special.stdtrit(np.median(freedom[typical]), tail)
        error = np.median(stderr[typical] / reference.light[typical])
        return float(quantile * error) + self.tolerance


def _freedom(reference: _Sums, other: _Sums) -> Floats:
    """Satterthwaite's degrees of freedom; unlimited where there is no noise to estimate."""
    spread = reference.variance_spread + other.variance_spread
    freedom = ratio(np.square(reference.variance + other.variance), spread)
    return np.where(freedom > 0, freedom, 1e9)
