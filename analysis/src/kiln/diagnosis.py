"""Recognises the usual slips behind a difference, and images that are not independent."""

import math
from collections.abc import Callable

import numpy as np

from .arrays import Floats, block_means, ratio, srgb_encoded
from .noise import SINGLE_ROUNDING, NoisyImage
from .significance import noisy_values

_SLIPS: dict[str, Callable[[Floats], Floats]] = {
    "The image is flipped top to bottom.": lambda image: image[::-1],
    "The image is flipped left to right.": lambda image: image[:, ::-1],
    "The image is flipped both ways, or turned by 180 degrees.": lambda image: image[::-1, ::-1],
    "Red and blue are swapped.": lambda image: image[..., ::-1],
    "The values are sRGB-encoded, not linear.": srgb_encoded,
}
_FACTORS = {"2": 2, "4": 4, "pi": math.pi, "2 pi": 2 * math.pi, "4 pi": 4 * math.pi, "255": 255}
_NAMED_FACTORS = _FACTORS | {f"1 / ({name})": 1 / value for name, value in _FACTORS.items()}
_EXPLAINED = 0.2  # a slip explains a difference if undoing it leaves this share of the misfit
_COARSE_WIDTH = 16


def find_slips(reference: Floats, other: Floats) -> list[str]:
    """Sentences for the slips that would turn the reference into the other image."""
    size = math.ceil(max(reference.shape[:2]) / _COARSE_WIDTH)
    seen = block_means(other, size)
    slipped = {text: block_means(slip(reference), size) for text, slip in _SLIPS.items()}
    expected = block_means(reference, size)
    best = min(slipped, key=lambda text: _fit(slipped[text], seen)[1])
    found = []
    if _fit(slipped[best], seen)[1] < _EXPLAINED * _fit(expected, seen)[1]:
        found.append(best)
        expected = slipped[best]
    factor, misfit = _fit(expected, seen)
    if factor > 0 and misfit < _EXPLAINED * np.abs(seen - expected).sum():
        found.append(_describe_factor(factor))
    return found


def _fit(expected: Floats, seen: Floats) -> tuple[float, float]:
    """The factor that matches the energies, and the misfit that it leaves, rounding included."""
    factor = float(seen.sum() / expected.sum()) if expected.sum() else 0.0
    return factor, float(np.abs(seen - factor * expected).sum() + 1e-6 * np.abs(seen).sum())


def _describe_factor(factor: float) -> str:
    names = [name for name, value in _NAMED_FACTORS.items() if abs(factor / value - 1) < 0.01]
    known = f", which is close to {names[0].replace('(pi)', 'pi')}" if names else ""
    return f"The image is the reference times a constant factor of {factor:.5g}{known}."


def find_bounce_limit(bounce_light: Floats, kept: float, stderr: float) -> list[str]:
    """A sentence if some bounce limit keeps this share of the light, within the error."""
    misses = np.abs(bounce_light[:-1] / bounce_light[-1] - kept)
    limit = int(misses.argmin())
    if misses[limit] > 3 * stderr + SINGLE_ROUNDING:
        return []
    return [f"A limit of about {limit} bounces would lose as much light: check the depth limit."]


def agree_too_well(reference: NoisyImage, other: NoisyImage) -> bool:
    """True if the pixels differ by far less than the noise of independent renders would."""
    noisy = noisy_values(reference)
    if noisy.sum() < 100:
        return False
    # A variance with one degree of freedom may itself come from the difference.
    variance = reference.variance + (other.variance if other.freedom > 1 else 0)
    squares = ratio(np.square(other.mean - reference.mean), variance)[noisy]
    return bool(np.minimum(squares, 4).mean() < 0.3)  # 0.92 for independent normal noise
