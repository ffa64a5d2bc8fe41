"""How often the pixels' 95% intervals hold.

For any job: python tests/system/intervals.py JOB [SEEDS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats
from support import Kiln

PASSES = 32


def render_seeds(kiln, job, spp_per_pass, seeds):
    """The means and standard errors of the green channel, as [seed, y, x]."""
    arguments = ("--passes", PASSES, "--spp-per-pass", spp_per_pass)
    results = [kiln.render(job, *arguments, "--seed", seed) for seed in seeds]
    return np.array([[result.mean[..., 1], result.stderr[..., 1]] for result in results]).swapaxes(
        0, 1
    )


def share_held(misses, stderr, truth):
    """Over the pixels that are noisy in any seed, so that an interval of no width can miss too."""
    noisy = np.any(stderr > 1e-6 * truth, axis=0)
    return np.mean((np.abs(misses) <= stats.t.isf(0.025, PASSES - 1) * stderr)[:, noisy])


def coverage(kiln, job, seeds, truth=None):
    """The shares at 128 and at 32 samples a pass.

    With no known truth, the mean of the runs at 128 stands in for it. Its own noise changes the
    variance of a miss by a known factor, which is divided out.
    """
    fine, fine_stderr = render_seeds(kiln, job, 128, range(seeds))
    coarse, coarse_stderr = render_seeds(kiln, job, 32, range(seeds, 2 * seeds))
    fine_variance = coarse_variance = 1
    if truth is None:
        truth = fine.mean(axis=0)
        fine_variance = 1 - 1 / seeds
        coarse_variance = 1 + 1 / (4 * seeds)
    return (
        share_held((fine - truth) / np.sqrt(fine_variance), fine_stderr, truth),
        share_held((coarse - truth) / np.sqrt(coarse_variance), coarse_stderr, truth),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shares = coverage(
            Kiln(folder), Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 12
        )
    print("32 passes of 128: {:.1%}; of 32: {:.1%}".format(*shares))
