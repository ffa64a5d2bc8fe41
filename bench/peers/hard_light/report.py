"""The measurements as Markdown."""

import math
from dataclasses import dataclass

import numpy as np

from ..report import number, processor, spread, table
from .score import Reference, Run, Score, coverage, score

LEAST_LIGHT = 0.9  # of the reference's mean; a black image would have a relMSE of 1 at no cost


@dataclass(frozen=True)
class Outcome:
    name: str
    reference: Reference
    reference_kind: str
    kiln: list[Run]
    peers: dict[str, list[Run]]

    def scores(self) -> dict[str, Score]:
        """Each peer's worst run is left out, so that no ratio rests on one firefly of pbrt's."""
        runs = {"kiln": self.kiln}
        for name, peer in self.peers.items():
            runs[name] = sorted(peer, key=self.reference.relmse)[:-1]
        return {name: score(runs[name], self.reference) for name in runs}

    def best_peer(self) -> str | None:
        """The cheapest of those that find the light."""
        scores = self.scores()
        found = [name for name in self.peers if scores[name].mean_ratio >= LEAST_LIGHT]
        return min(found, key=lambda name: scores[name].cost, default=None)


def _summary_row(outcome: Outcome) -> list[str]:
    scores, best = outcome.scores(), outcome.best_peer()
    ours = scores["kiln"]
    return [
        outcome.name,
        number(ours.cost, 2),
        f"{number(scores[best].cost, 2)} (`{best}`)" if best else "",
        number(scores[best].cost / ours.cost, 2) if best else "",
        f"{np.mean([coverage(run, outcome.reference) for run in outcome.kiln]):.1%}",
        f"{ours.mean_ratio:.3f}",
        f"{sum(run.trusted for run in outcome.kiln)} of {len(outcome.kiln)}",
        f"{number(outcome.reference.noise(), 2)} ({outcome.reference_kind})",
    ]


def _detail_row(outcome: Outcome, name: str, result: Score) -> list[str]:
    relmse = result.relmse
    return [
        outcome.name if name == "kiln" else "",
        name if name == "kiln" else f"`{name}`",
        number(result.seconds),
        number(relmse.value) if math.isnan(relmse.error) else spread(relmse),
        number(result.cost, 2),
        number(result.seconds * result.variance, 2),
        f"{result.mean_ratio:.3f}",
    ]


def markdown(outcomes: list[Outcome]) -> str:
    summary = ["scene", "kiln's cost", "pbrt's lowest", "ratio", "intervals that hold"]
    summary += ["mean / reference", "trusted", "reference's noise"]
    detail = ["scene", "renderer", "CPU s", "relMSE", "cost", "cost by variance"]
    detail += ["mean / reference"]
    rows = [
        _detail_row(outcome, *item) for outcome in outcomes for item in outcome.scores().items()
    ]
    return "\n\n".join(
        [
            f"One thread of {processor()}. Cost is CPU s x (relMSE - the reference's noise).",
            table(summary, [_summary_row(outcome) for outcome in outcomes]),
            table(detail, rows),
        ]
    )
