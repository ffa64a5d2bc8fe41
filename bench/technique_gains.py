"""What each variance-reduction technique earns: the cost without it, over the cost with it.

Usage: technique_gains.py [TECHNIQUE ...] [--kiln PROGRAM] [--passes N]

The cost is the CPU time of tracing, times the pixels' mean squared error. The relative cost
first divides each pixel's by its squared mean + 0.0001. Both renders share one core at the same
time, so that other work on the machine slows them alike.
"""

import argparse
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from kiln.arrays import Floats

ROOT = Path(__file__).resolve().parents[1]


class Benchmark(NamedTuple):
    job: str
    width: int
    height: int
    spp_per_pass: int


CUMULUS = Benchmark("jobs/cumulus-side.yaml", 64, 36, 16)
BENCHMARKS = {
    "stratification": Benchmark("jobs/cornell-box.yaml", 64, 64, 32),
    "sun_subpaths": Benchmark("bench/fog.yaml", 64, 48, 16),
    "light_depth_cache": CUMULUS,
    "shadow_roulette": CUMULUS,
    "splitting": Benchmark("bench/techniques/dark-side.yaml", 16, 16, 64),
    "equiangular": Benchmark("bench/techniques/lamp-in-fog.yaml", 32, 32, 32),
    "window_sampling": Benchmark("bench/techniques/skylight.yaml", 32, 32, 256),
    "sample_allocation": Benchmark("jobs/cumulus-back.yaml", 64, 36, 16),
    "first_collision_splitting": Benchmark("bench/techniques/wisp.yaml", 64, 36, 64),
    "forced_collisions": Benchmark("bench/techniques/wisp.yaml", 64, 36, 64),
    "light_paths": Benchmark("bench/lamp-in-shade.yaml", 32, 24, 32),
    "photon_gathering": Benchmark("bench/techniques/room-behind-glass.yaml", 32, 24, 32),
    "path_guiding": Benchmark("bench/techniques/sky-through-hatch.yaml", 32, 32, 32),
    "manifold_sampling": Benchmark("bench/techniques/glass-ball.yaml", 32, 32, 256),
    "direct_beam": Benchmark("bench/techniques/veiled-sun.yaml", 32, 32, 64),
}


class Run(NamedTuple):
    images: Floats  # [pass, y, x], the mean of the channels
    seconds: Floats  # [pass]


def render(program: str, benchmark: Benchmark, passes: int, *settings: str) -> Run:
    size = (f"image.width={benchmark.width}", f"image.height={benchmark.height}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.h5")
        command = [program, "render", str(ROOT / benchmark.job), "-o", str(path), "--quiet"]
        command += ["--threads", "1", "--passes", str(passes)]
        command += ["--spp-per-pass", str(benchmark.spp_per_pass)]
        for setting in (*size, "image.keep_passes=true", *settings):
            command += ["--set", setting]
        subprocess.run(command, check=True)
        with h5py.File(path) as file:
            return Run(file["passes/image"][()].mean(axis=-1), file["passes/seconds"][()])


def cost(run: Run, weights: Floats) -> tuple[float, float]:
    """The cost, and its relative standard error from the spread of the passes."""
    squares = (weights * (run.images - run.images.mean(axis=0)) ** 2).mean(axis=(1, 2))
    spread = np.hypot(*(each.std() / each.mean() for each in (squares, run.seconds)))
    return squares.mean() * run.seconds.mean(), spread / np.sqrt(len(squares))


def gains(on: Run, off: Run) -> list[str]:
    """The plain and the relative gain."""
    mean = (on.images + off.images).mean(axis=0) / 2
    cells = []
    for weights in (np.ones_like(mean), 1 / (mean**2 + 1e-4)):
        (cost_on, spread_on), (cost_off, spread_off) = cost(on, weights), cost(off, weights)
        cells.append(f"{cost_off / cost_on:.3g} ± {np.hypot(spread_on, spread_off):.0%}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("techniques", nargs="*", default=list(BENCHMARKS))
    parser.add_argument("--kiln", default="build/kiln")
    parser.add_argument("--passes", type=int, default=32)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    print("| technique | job | gain | relative gain |\n|---|---|---|---|")
    for name in arguments.techniques:
        run = (arguments.kiln, BENCHMARKS[name], arguments.passes)
        with ThreadPoolExecutor() as pool:
            without = pool.submit(render, *run, f"sampling.techniques.{name}=false")
            on, off = render(*run), without.result()
        print(f"| `{name}` | `{BENCHMARKS[name].job}` | {' | '.join(gains(on, off))} |", flush=True)


if __name__ == "__main__":
    main()
