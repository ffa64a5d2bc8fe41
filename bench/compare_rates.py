"""How often `kiln-analyze compare` raises a false alarm, and how often it catches a planted bias.

Usage: compare_rates.py JOB [--pairs N] [--kiln PROGRAM] [kiln render options]

Each pair is a reference of 64 passes and a render of 32, with seeds of their own. The render is
judged as a result, as four images and as one image.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

import kiln
from kiln.arrays import Floats

BIASES = ("none", "-0.3% overall", "-3% in a corner")
FORMS = ("result", "four images", "one image")


def gain(bias: str, shape: tuple[int, ...]) -> Floats:
    """The corner is the bottom left sixteenth."""
    factors = np.full(shape, 0.997 if bias == BIASES[1] else 1.0)
    if bias == BIASES[2]:
        factors[-(shape[0] // 4) :, : shape[1] // 4] = 0.97
    return factors


def alarms(reference: Path, other: Path) -> Iterator[tuple[str, str]]:
    with h5py.File(other) as file:
        passes = file["passes/image"][()]
    for bias in BIASES:
        factors = gain(bias, passes.shape[1:])
        biased = shutil.copyfile(other, other.with_name("biased.h5"))
        with h5py.File(biased, "r+") as file:
            file["image/mean"][...] *= factors
            file["image/stderr"][...] *= factors
        images = factors * passes.reshape(4, -1, *factors.shape).mean(axis=1)
        for form, others in zip(FORMS, ([biased], images, [images.mean(axis=0)]), strict=True):
            if not kiln.compare(reference, *others).consistent:
                yield bias, form


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("job")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--kiln", default="build/kiln")
    arguments, options = parser.parse_known_args()

    def render(path: Path, passes: int, seed: int, *more: str) -> Path:
        command = [arguments.kiln, "render", arguments.job, "-o", str(path), *options, *more]
        settings = ["--passes", str(passes), "--seed", str(seed), "--overwrite", "--quiet"]
        subprocess.run([*command, *settings], check=True)
        return path

    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for pair in range(arguments.pairs):
            reference = render(Path(folder, "reference.h5"), 64, 2 * pair)
            keep = ("--set", "image.keep_passes=true")
            other = render(Path(folder, "other.h5"), 32, 2 * pair + 1, *keep)
            counts.update(alarms(reference, other))
        sensitivity = kiln.compare(reference, other).detectable_overall
    print(f"Alarms in {arguments.pairs} pairs, as {' / '.join(FORMS)}:")
    for bias in BIASES:
        print(f"  bias {bias}: {' / '.join(str(counts[bias, form]) for form in FORMS)}")
    print(f"Detectable overall bias, as stated for the last pair: {sensitivity:.2%}")


if __name__ == "__main__":
    main()
