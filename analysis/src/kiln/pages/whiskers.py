"""Measured values beside their answers, each with a whisker of two standard errors."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

import numpy as np

from ..arrays import Floats, ratio
from .document import element, row, table

LEGEND = (
    "Each dot is a result, with whiskers of two standard errors; three dots are red, green and "
    "blue. The line is the answer and the grey band its tolerance. Each row has its own scale. "
    "About one whisker in twenty misses by chance."
)
_HALF_WIDTH, _REACH, _LINE_HEIGHT = 80, 74, 9


def checks_table(rows: Iterable[Element]) -> Element:
    header = ["name", "against the answer", "verdict", "result", "standard error", "answer", "z"]
    return table(header, rows, css="checks")


def measurement_row(name: str, mean: Floats, stderr: Floats) -> Element:
    mean, stderr = _channels(mean, stderr)
    drawing = _drawing(np.zeros_like(mean), ratio(stderr, np.abs(mean)), None, True)
    return row([name, drawing, "", _text(mean, 7), _text(stderr, 2), "", ""])


def check_row(
    name: str, mean: Floats, stderr: Floats, expect: Floats, tolerance: Floats, passed: bool
) -> Element:
    mean, stderr, expect, tolerance = _channels(mean, stderr, expect, tolerance)
    miss = mean - expect
    noisy = stderr > 1e-6 * np.abs(mean)
    z = "\n".join(
        f"{z:+.2f}" if ok else "" for z, ok in zip(ratio(miss, stderr), noisy, strict=True)
    )
    cells = [_text(mean, 7), _text(stderr, 2), _text(expect, 7), z]
    verdict = "passed" if passed else "FAILED"
    drawing = _drawing(miss, stderr, tolerance, passed)
    return row([name, drawing, verdict, *cells], css="" if passed else "failed")


def _channels(*colours: Floats) -> list[Floats]:
    """One channel stands for all three if they are the same."""
    grey = all(np.allclose(colour, colour[0], 1e-9, 0, equal_nan=True) for colour in colours)
    return [colour[:1] if grey else colour for colour in colours]


def _text(values: Floats, digits: int) -> str:
    return "\n".join(f"{value:.{digits}g}" for value in values)


def _drawing(miss: Floats, stderr: Floats, tolerance: Floats | None, passed: bool) -> Element:
    miss, stderr = np.nan_to_num(miss), np.nan_to_num(stderr)
    band = np.zeros_like(miss) if tolerance is None else tolerance
    span = float(np.max([np.abs(miss) + 2 * stderr, 5 * stderr, 1.5 * band]))
    scale = _REACH / span if span else 0
    height = _LINE_HEIGHT * (len(miss) + 1)
    colour = "#0072b2" if passed else "#d55e00"
    marks = []
    for channel, (x, reach, slack) in enumerate(scale * np.column_stack([miss, 2 * stderr, band])):
        y = _LINE_HEIGHT * (channel + 1)
        marks += [
            element("path", d=f"M{-slack:.1f} {y}H{slack:.1f}", stroke="#d5d5d5", stroke_width=9),
            element(
                "path", d=f"M{x - reach:.1f} {y}h{2 * reach:.1f}", stroke=colour, stroke_width=2
            ),
            element("circle", cx=f"{x:.1f}", cy=y, r=3, fill=colour),
        ]
    if tolerance is not None:
        marks.append(element("path", d=f"M0 0V{height}", stroke="#1b1b1b"))
    return element("svg", *marks, viewBox=f"{-_HALF_WIDTH} 0 {2 * _HALF_WIDTH} {height}")
