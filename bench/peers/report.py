"""The measurements as Markdown."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from .cost import Estimate, cost, image_mean, means_agree, microseconds_per_sample
from .model import RendererName, Series

TOLERANCE = 0.02  # of a mean: texture filters, shading normals and masking differ a little
SPECTRAL_TOLERANCE = 0.05  # pbrt's colours are spectra


@dataclass(frozen=True)
class Outcome:
    """Of one scene. A peer that has no series has the reason in its place."""

    label: str
    coloured: bool
    equal_samples: bool
    kiln: Series
    peers: dict[RendererName, Series | str]

    def costs(self, series: Series) -> tuple[Estimate, Estimate]:
        """Plain and relative. With unequal samples, only kiln's mean is fit to divide by."""
        return cost(series, False), cost(series, True, None if self.equal_samples else self.kiln)

    def ratios(self, name: RendererName) -> tuple[Estimate, Estimate] | None:
        """The peer's costs over kiln's, if it rendered the same picture."""
        series = self.peers.get(name)
        tolerance = SPECTRAL_TOLERANCE if name == "pbrt" and self.coloured else TOLERANCE
        if not isinstance(series, Series) or not means_agree(series, self.kiln, tolerance):
            return None
        (plain, relative), (our_plain, our_relative) = self.costs(series), self.costs(self.kiln)
        return plain / our_plain, relative / our_relative


def number(value: float, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"


def spread(estimate: Estimate) -> str:
    return f"{number(estimate.value)} ± {math.ceil(100 * estimate.error / estimate.value)}%"


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [
        heading,
        ["---"] * len(heading),
        *(row + [""] * (len(heading) - len(row)) for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(names[0]) if names else "this processor"


def _ratio_cell(outcome: Outcome, name: RendererName) -> str:
    if isinstance(series := outcome.peers[name], str):
        return series
    if ratios := outcome.ratios(name):
        return " / ".join(map(spread, ratios))
    return f"differs: mean {image_mean(series).value / image_mean(outcome.kiln).value - 1:+.1%}"


def _detail_row(outcome: Outcome, name: str, series: Series) -> list[str]:
    mean = image_mean(series)
    return [
        outcome.label if series is outcome.kiln else "",
        name,
        f"{series.images.shape[2]} x {series.images.shape[1]}",
        f"{series.spp} x {len(series.images)}",
        f"{number(mean.value, 5)} ± {number(mean.error, 2)}",
        number(microseconds_per_sample(series)),
        *map(spread, outcome.costs(series)),
        number(series.startup, 2),
    ]


def markdown(outcomes: list[Outcome]) -> str:
    peers = list(outcomes[0].peers)
    ratios = [
        [outcome.label, *(_ratio_cell(outcome, name) for name in peers)] for outcome in outcomes
    ]
    measured = [
        (outcome, name, series)
        for outcome in outcomes
        for name, series in [("kiln", outcome.kiln), *outcome.peers.items()]
        if isinstance(series, Series)
    ]
    versions = dict.fromkeys(series.version for *_, series in measured)
    heading = [
        "scene",
        "renderer",
        "size",
        "spp x images",
        "mean",
        "µs a sample",
        "cost",
        "relative cost",
        "start-up, s",
    ]
    return "\n\n".join(
        [
            f"One core of {processor()}. {'; '.join(versions)}.",
            "Each peer's cost over kiln's, plain / relative:",
            table(["scene", *peers], ratios),
            table(heading, [_detail_row(*entry) for entry in measured]),
        ]
    )
