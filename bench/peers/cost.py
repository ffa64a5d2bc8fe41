"""Cost = CPU time x variance, to which the time to reach a given error is proportional."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from .model import Array, Series

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
DARK = 1e-4  # added to a squared mean, so that black pixels do not rule the relative variance
FALSE_ALARM = 1e-3


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # one standard error

    def __truediv__(self, other: "Estimate") -> "Estimate":
        ratio = self.value / other.value
        return Estimate(
            ratio, ratio * math.hypot(self.error / self.value, other.error / other.value)
        )


def luminance(series: Series) -> Array:
    return np.asarray(series.images.astype(float) @ LUMINANCE)


def image_mean(series: Series) -> Estimate:
    means = luminance(series).mean(axis=(1, 2))
    return Estimate(float(means.mean()), float(stats.sem(means)))


def microseconds_per_sample(series: Series) -> float:
    return 1e6 * float(series.seconds.mean()) / (series.images[0, ..., 0].size * series.spp)


def _coarsened(image: Array, like: Array) -> Array:
    height, width = like.shape
    return np.asarray(image.reshape(height, len(image) // height, width, -1).mean(axis=(1, 3)))


def cost(series: Series, relative: bool, reference: Series | None = None) -> Estimate:
    """Microseconds per sample x variance per sample, with a jackknife's error over the images.

    A relative variance is divided by each pixel's squared mean: the reference's, or else its own.
    """
    images = luminance(series)
    given = _coarsened(luminance(reference).mean(axis=0), images[0]) if reference else None

    def cost_of(kept: Array, seconds: Array) -> float:
        variance = kept.var(axis=0, ddof=1)
        if relative:
            variance /= (kept.mean(axis=0) if given is None else given) ** 2 + DARK
        return float(1e6 * seconds.mean() / variance.size * variance.mean())

    count = len(images)
    without = [
        cost_of(np.delete(images, i, axis=0), np.delete(series.seconds, i)) for i in range(count)
    ]
    return Estimate(cost_of(images, series.seconds), math.sqrt((count - 1) * np.var(without)))


def _region_means(images: Array) -> Array:
    """[region][image]: the whole picture and its four quarters, which show a flip."""
    halves = np.array_split(images, 2, axis=1)
    quarters = [part for half in halves for part in np.array_split(half, 2, axis=2)]
    return np.array([region.mean(axis=(1, 2)) for region in (images, *quarters)])


def means_agree(series: Series, reference: Series, tolerance: float) -> bool:
    """Student's test of each region, with a relative tolerance for small differences of model."""
    images = luminance(series)
    ours = _region_means(np.array([_coarsened(image, images[0]) for image in luminance(reference)]))
    theirs = _region_means(images)
    error = np.hypot(stats.sem(ours, axis=1), stats.sem(theirs, axis=1))
    t = stats.t.isf(FALSE_ALARM / (2 * len(ours)), min(ours.shape[1], theirs.shape[1]) - 1)
    difference = np.abs(theirs.mean(axis=1) - ours.mean(axis=1))
    return bool(np.all(difference <= t * error + tolerance * ours.mean(axis=1)))
