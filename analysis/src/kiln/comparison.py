"""Is another render consistent with a reference?"""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import h5py
import numpy as np

from . import noise
from .arrays import Floats, ratio
from .diagnosis import agree_too_well, find_bounce_limit, find_slips
from .errors import InputError
from .images import read_image
from .noise import NoisyImage
from .output import PathLike
from .pages.comparison_page import comparison_page
from .result import Result, Source, opened
from .significance import Level, examine, region_level
from .verdict import Comparison

FALSE_ALARM = 0.01


@dataclass(frozen=True)
class _Candidate:
    image: NoisyImage
    noise_source: str
    shared_passes: int = 0
    nonfinite_pixels: int = 0


def compare(
    reference: Source,
    *others: Source | Floats,
    output: PathLike | None = None,
    false_alarm: float = FALSE_ALARM,
    tolerance: float = 0.0,
) -> Comparison:
    """Tests kiln results, or independent images of equal sample count, against a reference.

    An image is a path or an array [height, width, 3]. `tolerance` is a relative difference to
    accept anywhere, and `output` names an HTML page to write.
    """
    if not others:
        raise InputError("compare needs something to compare with the reference")
    if not (0 < false_alarm < 1 and 0 <= tolerance < 1):
        raise InputError("the false-alarm rate and the tolerance are fractions, such as 0.01")
    with opened(reference) as result:
        result.require_passes(2, "a reference")
        known, bounce_light = _pooled([result]), result.bounces.mean.sum(axis=1)
        candidate = _load(result, others)
    levels = examine(known, candidate.image, false_alarm, tolerance)
    comparison = _summarise(levels, known, candidate, bounce_light, false_alarm)
    if output is not None:
        names = [_name(other, at) for at, other in enumerate(others)]
        page = comparison_page(comparison, known.mean, candidate.image.mean, result.path, names)
        page.write(output, inputs=[path for path in map(Path, names) if path.exists()])
    return comparison


def _name(source: Source | Floats, position: int) -> str:
    if isinstance(source, np.ndarray):
        return f"image {position + 1}"
    return str(source.path if isinstance(source, Result) else source)


def _load(reference: Result, others: Sequence[Source | Floats]) -> _Candidate:
    with ExitStack() as stack:
        results, images = [], []
        for position, other in enumerate(others):
            name = _name(other, position)
            if isinstance(other, np.ndarray):
                images.append((name, other))
            elif isinstance(other, Result) or (Path(other).is_file() and h5py.is_hdf5(other)):
                results.append(stack.enter_context(opened(other)))
            else:
                images.append((name, read_image(Path(other), reference)))
        if results and images:
            raise InputError(f"{images[0][0]}: give either kiln results or images, not both")
        return _from_results(reference, results) if results else _from_images(reference, images)


def _from_results(reference: Result, results: list[Result]) -> _Candidate:
    for result in results:
        reference.require_size(result.path, result.shape)
        result.require_passes(1 if len(results) == 1 else 2, "a comparison")
    for first, second in combinations(results, 2):
        if first.passes.shared_with(second.passes):
            raise InputError(f"{second.path}: shares samples with {first.path}; give only one")
    shared = sum(result.passes.shared_with(reference.passes) for result in results)
    passes = sum(result.pass_count for result in results)
    if passes == 1:
        return _Candidate(noise.from_single(results[0].mean, reference.mean), "one image", shared)
    return _Candidate(_pooled(results), f"{passes} passes", shared)


def _pooled(results: list[Result]) -> NoisyImage:
    spp = sum(result.spp for result in results)
    mean, variance = np.zeros(results[0].shape), np.zeros(results[0].shape)
    for result in results:
        if not (np.isfinite(result.mean).all() and np.isfinite(result.stderr).all()):
            raise InputError(f"{result.path}: damaged: its image is not finite")
        mean += result.spp / spp * result.mean
        variance += np.square(result.spp / spp * result.stderr)
    return NoisyImage(
        mean,
        variance,
        min(result.pass_count for result in results) - 1,
        correlation=max(result.correlation for result in results),
        whole_freedom=min(r.pass_count - 1 if r.correlation > 1 else np.inf for r in results),
    )


def _from_images(reference: Result, named: list[tuple[str, Floats]]) -> _Candidate:
    seen: dict[bytes, str] = {}
    finite = np.ones(reference.shape[:2], bool)
    for name, image in named:
        if image.ndim != 3 or image.shape[2] != 3:
            raise InputError(f"{name}: has shape {image.shape}, not [height, width, 3]")
        reference.require_size(name, image.shape)
        digest = hashlib.sha256(np.ascontiguousarray(image).data).digest()
        if digest in seen:
            raise InputError(
                f"{name}: is the same image as {seen[digest]}; each needs its own seed"
            )
        seen[digest] = name
        finite &= np.isfinite(image).all(axis=2)
    images = [image for _, image in named]
    broken = int(np.count_nonzero(~finite))
    if broken:
        images = [np.where(finite[..., None], image, reference.mean) for image in images]
    if len(images) == 1:
        return _Candidate(noise.from_single(images[0], reference.mean), "one image", 0, broken)
    return _Candidate(noise.from_runs(images), f"{len(images)} images", 0, broken)


def _summarise(
    levels: list[Level],
    reference: NoisyImage,
    candidate: _Candidate,
    bounce_light: Floats,
    false_alarm: float,
) -> Comparison:
    other = candidate.image
    differing = [level for level in levels if level.worst]
    # Large squares inherit a local fault and small ones miss a faint one: take the size that
    # shows the most, counted in squares.
    telling = max(differing, key=lambda level: int(level.differs.sum()), default=None)
    shared = candidate.shared_passes > 0 or agree_too_well(reference, other)
    causes = find_slips(reference.mean, other.mean) if differing else []

    light, other_light = reference.mean.sum(axis=(0, 1)), other.mean.sum(axis=(0, 1))
    variance = sum(side.correlation * side.variance.sum(axis=(0, 1)) for side in (reference, other))
    total, region = float(light.sum()), region_level(levels)
    change, stderr = float(other_light.sum()) - total, float(np.sqrt(variance).sum())
    if not causes and levels[-1].worst and change < 0 < total:
        causes = find_bounce_limit(bounce_light, 1 + change / total, stderr / total)
    return Comparison(
        consistent=not differing and not candidate.nonfinite_pixels,
        shared_samples=shared,
        false_alarm=false_alarm,
        noise_source=candidate.noise_source,
        difference=change / total if total else None,
        difference_stderr=stderr / total if total else None,
        channel_differences=ratio(other_light - light, light).tolist(),
        differing_share=telling.differing_share if telling else 0.0,
        worst=telling.worst if telling else None,
        detectable_overall=levels[-1].detectable,
        detectable_in_region=region.detectable,
        region_size=region.size,
        nonfinite_pixels=candidate.nonfinite_pixels,
        findings=_warnings(candidate, shared) + causes,
        levels=levels,
    )


def _warnings(candidate: _Candidate, shared: bool) -> list[str]:
    warnings = []
    if candidate.nonfinite_pixels:
        warnings.append(f"Pixels that are NaN or infinite: {candidate.nonfinite_pixels}.")
    if shared:
        sign = "they agree far better than their noise allows"
        if candidate.shared_passes:
            sign = f"{candidate.shared_passes} passes have the same seed and number in both"
        warnings.append(f"The two share samples: {sign}. Render one with another --seed.")
    return warnings
