"""One image from kiln or from one of pbrt's integrators, always with a fresh seed."""

import re
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path

import h5py

from ..cost import LUMINANCE
from ..model import Places
from ..renderers import kiln, pbrt
from .scenes import HardScene, Integrator
from .score import Run

SAMPLER = "halton"  # on these scenes it costs less than zsobol or independent


def _fresh_seed() -> int:
    return secrets.randbits(31)  # pbrt's is an int


def run_kiln(scene: HardScene, places: Places, options: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "kiln.h5")
        options = ["--seed", str(_fresh_seed()), *options]
        seconds = kiln.run(places.kiln, scene.job(places), output, options)
        with h5py.File(output) as result:
            mean, stderr = result["image/mean"][..., 1], result["image/stderr"][..., 1]
            passes, trusted = int(result.attrs["passes"]), bool(result.attrs["trusted"])
    return Run(mean, seconds, stderr, passes, trusted)


def run_pbrt(scene: HardScene, places: Places, integrator: Integrator, factor: int) -> Run:
    """With `factor` times its samples. Loading, which would weigh on a short run, is not timed."""
    assert places.pbrt
    header = f'Sampler "{SAMPLER}" Integrator "{integrator.name}" '
    text = re.sub(
        r'Integrator "\w+"', header + integrator.parameters, scene.job(places).read_text()
    )
    options = f"--spp {factor * integrator.spp} --seed {_fresh_seed()} --disable-texture-filtering"
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scene.pbrt")
        file.write_text(text)
        image, _, seconds = pbrt.run(places.pbrt, file, options)
    return Run(image.astype(float) @ LUMINANCE, seconds)
