"""Renders the procedural cumulus with kiln and a peer for equal CPU time, side by side."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .measure import Budget, add_place_arguments, isolated, measure, places_from
from .model import Series
from .scenes import cumulus

GAP = 4


def panel(series: Series) -> Image.Image:
    linear = np.clip(series.images.mean(axis=0), 0, 1)
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    image = Image.fromarray(np.round(255 * encoded).astype(np.uint8))
    caption = (
        f"{series.version}: {series.seconds.sum():.0f} s, {series.spp * len(series.images)} spp"
    )
    font = ImageFont.load_default(image.height // 18)
    ImageDraw.Draw(image).text(
        (8, image.height - 8), caption, "white", font, "ld", stroke_width=1, stroke_fill="black"
    )
    return image


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.peers.picture", description=__doc__)
    parser.add_argument("output", type=Path, help="a PNG file; JPEG would hide the noise")
    add_place_arguments(parser)
    parser.add_argument("--peer", choices=["pbrt", "mitsuba", "cycles"], default="cycles")
    parser.add_argument(
        "--seconds", type=float, default=30, help="of tracing, for each (default: 30)"
    )
    parser.add_argument("--width", type=int, default=448, help="of each picture (default: 448)")
    arguments = parser.parse_args()
    if arguments.peer == "pbrt" and not arguments.pbrt:
        parser.error("give pbrt's path with --pbrt")
    places = places_from(arguments, Path())
    width, height = arguments.width, arguments.width * 9 // 16
    scene = replace(isolated(cumulus, places), width=width, height=height)

    theirs = isolated(
        measure, arguments.peer, scene, places, Budget(arguments.seconds, 4, may_coarsen=False)
    )
    ours = isolated(measure, "kiln", scene, places, Budget(float(theirs.seconds.sum()), 1))
    picture = Image.new("RGB", (2 * width + GAP, height), "white")
    picture.paste(panel(ours), (0, 0))
    picture.paste(panel(theirs), (width + GAP, 0))
    picture.save(arguments.output)


if __name__ == "__main__":
    main()
