"""An image with its noise, whether that is recorded, spread over runs or must be inferred."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from .arrays import Floats, ratio

SINGLE_ROUNDING = 1e-5  # relative; what a path accumulates in single precision
_HALF_ROUNDING = 2.0**-10  # one unit in the last place, as some writers truncate
_FILTER_REACH = 3  # pixels further apart than this are taken to share no samples


@dataclass(frozen=True)
class NoisyImage:
    mean: Floats
    variance: Floats  # of each value of `mean`
    freedom: int  # degrees of freedom of each variance
    rounding: float = SINGLE_ROUNDING
    correlation: float = 1.0  # a large region's variance over the sum of its pixels' variances
    whole_freedom: float = np.inf  # of the whole image's variance, if that comes from few passes


def from_runs(images: Sequence[Floats]) -> NoisyImage:
    """The mean of independent runs of equal length, with the noise that their spread shows."""
    count = len(images)
    mean = sum((image for image in images), np.zeros(images[0].shape)) / count
    squares = sum((np.square(image - mean) for image in images), np.zeros_like(mean))
    variance = squares / (count * (count - 1))
    correlation = np.mean([_correlation(image - mean) for image in images])
    return NoisyImage(mean, variance, count - 1, _rounding(images), float(correlation))


def from_single(image: Floats, reference: Floats) -> NoisyImage:
    """One image. Its noise is the part of its difference from the reference that is not smooth."""
    difference = image - reference
    rows, columns = (_partners(length) for length in image.shape[:2])
    noise = (difference - difference[np.ix_(rows, columns)]) / np.sqrt(2)
    return NoisyImage(
        image.astype(np.float64), np.square(noise), 1, _rounding([image]), _correlation(noise)
    )


def _partners(length: int) -> list[int]:
    """For each position, a near one that is out of the pixel filter's reach if there is room."""
    step = min(2 * _FILTER_REACH + 1, length // 2)
    return [at + step if at + step < length else at - step for at in range(length)]


def _rounding(images: Sequence[Floats]) -> float:
    """Half floats round coarsely, even if they were widened again before they were saved."""
    with np.errstate(over="ignore"):
        halves = any(np.array_equal(image, image.astype(np.float16)) for image in images)
    return _HALF_ROUNDING if halves else SINGLE_ROUNDING


def _correlation(noise: Floats) -> float:
    """The sum of the autocorrelation, which exceeds 1 if samples are splatted over pixels."""
    grey = noise.mean(axis=2)
    power = ndimage.uniform_filter(np.square(grey), 4 * _FILTER_REACH + 3)
    even = ratio(grey, np.sqrt(np.maximum(power, 0)))  # so that one bright spot does not rule
    total = float(np.square(even).sum())
    if total == 0:
        return 1.0
    factor = 1.0
    for lines in (even, even.T):
        lagged = sum((lines[lag:] * lines[:-lag]).sum() for lag in range(1, _FILTER_REACH + 1))
        factor *= max(1.0, 1 + 2 * float(lagged) / total)
    return factor
