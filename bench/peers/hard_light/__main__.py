"""Times kiln and pbrt's integrators against reference images, and prints Markdown tables."""

import argparse
import subprocess
import sys
from pathlib import Path

from ..measure import add_place_arguments, places_from
from ..model import Places
from . import references, report
from .runs import run_kiln, run_pbrt
from .scenes import SCENES, HardScene


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.peers.hard_light", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of public scenes; see docs/performance.md")
    add_place_arguments(parser)
    names = list(SCENES)
    add("--scenes", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    add("--seeds", type=int, default=2, help="kiln's runs of each scene (default: 2)")
    add("--peer-seeds", type=int, default=3, help="each pbrt integrator's runs (default: 3)")
    add("--peer-factor", type=int, default=1, help="multiplies pbrt's samples (default: 1)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="passed on to kiln")
    add(
        "--make-references",
        type=float,
        metavar="SECONDS",
        help="time nothing, and make each scene's reference by a run of this length",
    )
    add("--independent", action="store_true", help="use or make only the independent references")
    arguments = parser.parse_args()
    if arguments.seeds < 1 or arguments.peer_seeds < 3:
        parser.error("kiln needs at least 1 seed, and pbrt 3")
    if arguments.peer_factor < 1:
        parser.error("--peer-factor must be at least 1")
    if arguments.make_references is not None and not arguments.make_references > 0:
        parser.error("--make-references needs some seconds")
    for path in (arguments.data, arguments.kiln, arguments.pbrt):
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    arguments.options = [word for setting in arguments.set for word in ("--set", setting)]
    return arguments


def measure(scene: HardScene, places: Places, arguments: argparse.Namespace) -> report.Outcome:
    found = references.find(scene, places, arguments.independent)
    if not found:
        raise RuntimeError("it has no reference: make one with --make-references")
    options = ["--threads", "1", *arguments.options]
    kiln = [run_kiln(scene, places, options) for _ in range(arguments.seeds)]
    if kiln[0].image.shape != found[0].mean.shape:
        raise RuntimeError("its image and its reference differ in size")
    peers = {
        integrator.name: [
            run_pbrt(scene, places, integrator, arguments.peer_factor)
            for _ in range(arguments.peer_seeds)
        ]
        for integrator in (scene.integrators if places.pbrt else ())
    }
    return report.Outcome(scene.name, *found, kiln, peers)


def main() -> int:
    arguments = parse_arguments()
    places, seconds = places_from(arguments, arguments.data), arguments.make_references
    outcomes, status = [], 0
    for name in arguments.scenes:
        print(name, file=sys.stdout if seconds else sys.stderr, flush=True)
        try:
            if not seconds:
                outcomes.append(measure(SCENES[name], places, arguments))
            elif arguments.independent:
                references.make_independent(SCENES[name], places, seconds)
            elif not references.make(SCENES[name], places, seconds, arguments.options):
                status = 1
        except (RuntimeError, OSError, subprocess.CalledProcessError) as failure:
            print(f"{name} failed: {failure}", file=sys.stderr)
            status = 1
    if outcomes:
        print(report.markdown(outcomes))
    return status


if __name__ == "__main__":
    sys.exit(main())
