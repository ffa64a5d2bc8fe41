"""A renderer's images against a reference that has noise of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ..cost import DARK, FALSE_ALARM, Estimate
from ..model import Array

BLOCKS = 4  # along each side of the image
TOLERANCE = 0.03  # of a block's mean: pbrt's rough coats differ by this much between integrators


@dataclass(frozen=True)
class Run:
    """One seed's grey image. Only kiln's has error bars and a verdict."""

    image: Array
    seconds: float
    stderr: Array | None = None
    passes: int = 0
    trusted: bool = False


@dataclass(frozen=True)
class Reference:
    mean: Array  # [row][column]
    stderr: Array
    use: NDArray[np.bool_]  # false for pixels that do not count, such as a lamp's

    def relative(self, squares: Array) -> float:
        """The mean of the pixels' `squares`, each over its squared reference."""
        return float(np.mean((squares / (self.mean**2 + DARK))[self.use]))

    def relmse(self, run: Run) -> float:
        return self.relative((run.image - self.mean) ** 2)

    def noise(self) -> float:
        """What the reference's own error adds to the relMSE of any independent image."""
        return self.relative(self.stderr**2)


@dataclass(frozen=True)
class Score:
    seconds: float  # for one image
    relmse: Estimate  # the reference's noise included
    variance: float  # across seeds, relative as relMSE is
    cost: float
    mean_ratio: float


def _average(values: Sequence[float]) -> Estimate:
    return Estimate(float(np.mean(values)), float(stats.sem(values)) if values[1:] else math.nan)


def score(runs: Sequence[Run], reference: Reference) -> Score:
    images = np.array([run.image for run in runs])
    seconds = float(np.mean([run.seconds for run in runs]))
    relmse = _average([reference.relmse(run) for run in runs])
    spread = images.std(axis=0, ddof=1) if len(runs) > 1 else runs[0].stderr
    assert spread is not None
    variance = reference.relative(spread**2)
    # A squared error is at least the variance, however much the reference overstates its noise.
    cost = seconds * max(relmse.value - reference.noise(), variance)
    ratio = images[:, reference.use].mean() / reference.mean[reference.use].mean()
    return Score(seconds, relmse, variance, cost, float(ratio))


def coverage(run: Run, reference: Reference) -> float:
    """The share of lit pixels whose 95% interval, widened by the reference's error, holds."""
    assert run.stderr is not None
    half_width = stats.t.isf(0.025, run.passes - 1) * np.hypot(run.stderr, reference.stderr)
    held = np.abs(run.image - reference.mean) <= half_width
    return float(held[reference.use & (reference.mean > 0)].mean())


def _block_sums(image: Array) -> Array:
    rows = np.array_split(image, BLOCKS)
    return np.array([[part.sum() for part in np.array_split(row, BLOCKS, axis=1)] for row in rows])


def compare_blocks(ours: Reference, theirs: Reference) -> tuple[Array, Array, bool]:
    """Each block's ratio of means, its standard error, and whether all the blocks agree."""
    use = ours.use & theirs.use
    found, expected = _block_sums(use * ours.mean), _block_sums(use * theirs.mean)
    error = np.sqrt(_block_sums(use * (ours.stderr**2 + theirs.stderr**2)))
    z = stats.norm.isf(FALSE_ALARM / (2 * found.size))
    agree = np.all(np.abs(found - expected) <= z * error + TOLERANCE * expected)
    with np.errstate(divide="ignore", invalid="ignore"):  # a block may be black
        return found / expected, error / expected, bool(agree)
