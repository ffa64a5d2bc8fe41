"""Writing pages, plots and tables without harming other files."""

import csv
import io
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import h5py

from .errors import InputError

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: bytes, inputs: Iterable[Path] = ()) -> None:
    path = Path(path)
    try:
        if path.is_file() and (h5py.is_hdf5(path) or any(map(path.samefile, inputs))):
            raise InputError(f"{path}: is a result or an input; choose another output name")
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from error


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_cell(value) for value in row] for row in rows)
    write_file(path, text.getvalue().encode(errors="replace"))


def _cell(value: object) -> object:
    """An unknown number is left empty, and text never starts the way a formula does."""
    if isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value


def percent(fraction: float, digits: int = 3) -> str:
    return f"{rounded(100 * fraction, digits)}%" if math.isfinite(fraction) else "unknown"


def rounded(value: float, digits: int = 3) -> str:
    """Significant digits, with no exponent for everyday sizes."""
    if not math.isfinite(value):
        return "unknown"
    return f"{float(f'{value:.{digits}g}'):,.12g}"


def core_time(hours: float) -> str:
    if hours >= 0.1:
        return f"{rounded(hours)} core-hours"
    return f"{rounded(3600 * hours)} core-seconds"
