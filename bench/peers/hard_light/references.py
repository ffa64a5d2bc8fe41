"""Finds a scene's reference, or makes one by a long run of kiln that an independent run checks."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy import stats

from ..model import Places
from ..report import table
from .runs import run_kiln, run_pbrt
from .scenes import HardScene
from .score import Reference, Run, compare_blocks

LEAST_IMAGES = 16  # of a long run of pbrt, for its standard error
SPP_FACTOR = 2  # a long run's images have this many times the samples of a timed one


def _load(path: Path) -> Reference:
    with np.load(path) as saved:
        return Reference(saved["mean"].astype(float), saved["stderr"].astype(float), saved["use"])


def _kiln_path(scene: HardScene, places: Places) -> Path:
    return scene.folder(places) / "reference-kiln.npz"


def _independent_path(scene: HardScene, places: Places) -> Path:
    given = scene.data(places) / "reference-grey.npz"
    return given if given.exists() else scene.folder(places) / "reference-independent.npz"


def find(scene: HardScene, places: Places, independent: bool) -> tuple[Reference, str] | None:
    """The reference and its kind: kiln's own if there is one, unless `independent` is set."""
    paths = {"kiln": _kiln_path(scene, places), "independent": _independent_path(scene, places)}
    for kind, path in paths.items():
        if path.exists() and not (independent and kind == "kiln"):
            return _load(path), kind
    return None


def _long_kiln_run(scene: HardScene, places: Places, seconds: float, *options: str) -> Reference:
    limits = ["--passes", "1000000", "--time-limit", f"{seconds}s"]
    run = run_kiln(scene, places, [*limits, *options])
    assert run.stderr is not None
    print(f"{run.passes} passes in {run.seconds:.0f} CPU s, {'' if run.trusted else 'un'}trusted.")
    return Reference(run.image, run.stderr, np.ones(run.image.shape, bool))


def _long_pbrt_run(scene: HardScene, places: Places, seconds: float) -> Reference:
    integrator = scene.integrators[0]
    runs: list[Run] = []
    while len(runs) < LEAST_IMAGES or sum(run.seconds for run in runs) < seconds:
        runs.append(run_pbrt(scene, places, integrator, SPP_FACTOR))
    print(f"{len(runs)} images of pbrt's {integrator.name}.")
    images = np.array([run.image for run in runs])
    return Reference(images.mean(axis=0), stats.sem(images), np.ones(images[0].shape, bool))


def make_independent(scene: HardScene, places: Places, seconds: float) -> Reference:
    """From pbrt or, for a job that it cannot read, from the plain integrator. It is made once."""
    path = _independent_path(scene, places)
    if not path.exists():
        if not scene.integrators:
            made = _long_kiln_run(scene, places, seconds, "--set", "sampling.integrator=plain")
        elif places.pbrt:
            made = _long_pbrt_run(scene, places, seconds)
        else:
            raise RuntimeError(f"{scene.name} has no independent reference yet: give --pbrt")
        np.savez(path, **asdict(made))
    return _load(path)


def make(scene: HardScene, places: Places, seconds: float, options: list[str]) -> bool:
    """Whether kiln's long run agrees with the independent one, and so becomes the reference."""
    theirs = make_independent(scene, places, seconds)
    ours = replace(_long_kiln_run(scene, places, seconds, *options), use=theirs.use)
    ratios, errors, agree = compare_blocks(ours, theirs)
    cells = [
        [f"{ratio:.3f} ± {error:.3f}" for ratio, error in zip(*row, strict=True)]
        for row in zip(ratios, errors, strict=True)
    ]
    print(f"kiln over the independent reference, in blocks:\n\n{table([''] * len(cells), cells)}\n")
    path = _kiln_path(scene, places)
    if not agree:
        path = path.with_stem("rejected-kiln")
    np.savez(path, **asdict(ours))
    print(f"The blocks {'agree' if agree else 'differ'}. Wrote {path}.")
    print(f"Its noise is {ours.noise():.2g}, and the independent one's {theirs.noise():.2g}.\n")
    return agree
