"""Times kiln and each peer that is present, in turn on one core, and prints Markdown tables."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from . import report
from .measure import Budget, add_place_arguments, isolated, measure, peers_present, places_from
from .model import Places, RendererName, Scene, Series, UnsupportedError
from .scenes import HELD_OUT, SCENES

SURFACE_SPP = 64  # a square and a power of two, as every renderer's best sampler likes


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.peers", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder of public scenes; see docs/performance.md"
    )
    add_place_arguments(parser)
    parser.add_argument(
        "--scenes",
        nargs="+",
        choices=SCENES,
        default=list(SCENES),
        metavar="NAME",
        help=", ".join(SCENES),
    )
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=["pbrt", "mitsuba", "cycles"],
        help="default: all that are present",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=6,
        help="of tracing, for each renderer on each volume scene (default: 6)",
    )
    parser.add_argument(
        "--seeds", type=int, default=8, help="the least number of images (default: 8)"
    )
    parser.add_argument(
        "--reuse", action="store_true", help="time only kiln, and take the peers' last measurements"
    )
    arguments = parser.parse_args()
    if arguments.seeds < 3 or not arguments.seconds > 0:
        parser.error("a cost's spread needs at least 3 seeds, and some seconds")
    for path in (arguments.data, arguments.kiln, arguments.pbrt):
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    if "pbrt" in (arguments.peers or ()) and not arguments.pbrt:
        parser.error("give pbrt's path with --pbrt")
    return arguments


def load(path: Path) -> Series:
    with np.load(path) as saved:
        return Series(
            saved["images"],
            saved["seconds"],
            float(saved["startup"]),
            int(saved["spp"]),
            str(saved["version"]),
        )


def measure_peer(
    name: RendererName, scene: Scene, places: Places, budget: Budget, path: Path
) -> Series | str:
    try:
        series = isolated(measure, name, scene, places, budget)
    except UnsupportedError as reason:
        return str(reason)
    except (RuntimeError, OSError) as failure:
        print(f"{name} failed: {failure}", file=sys.stderr)
        return "failed"
    np.savez(path, **asdict(series))
    return series


def run_scene(name: str, places: Places, arguments: argparse.Namespace) -> report.Outcome:
    print(f"{name}: kiln", file=sys.stderr)
    scene = isolated(SCENES[name], places)
    budget = Budget(arguments.seconds, arguments.seeds, None if scene.volume else SURFACE_SPP)
    kiln = isolated(measure, "kiln", scene, places, budget)
    peers: dict[RendererName, Series | str] = {}
    for peer in peers_present(places) if arguments.peers is None else arguments.peers:
        path = places.work / f"{name}.{peer}.npz"
        if arguments.reuse and path.exists():
            peers[peer] = load(path)
        else:
            print(f"{name}: {peer}", file=sys.stderr)
            peers[peer] = measure_peer(peer, scene, places, budget, path)
    label = f"{name} (held out)" if name in HELD_OUT else name
    return report.Outcome(label, scene.coloured, budget.spp is not None, kiln, peers)


def main() -> None:
    arguments = parse_arguments()
    places = places_from(arguments, arguments.data)
    print(report.markdown([run_scene(name, places, arguments) for name in arguments.scenes]))
    if arguments.reuse:
        print("\nThe peers were timed in an earlier run.")


if __name__ == "__main__":
    main()
