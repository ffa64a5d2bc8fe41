"""Other renderers' images: OpenEXR and PFM, as [H, W, 3] with row 0 at the top."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import OpenEXR

from .arrays import Floats
from .errors import InputError

_EXR_MAGIC = b"\x76\x2f\x31\x01"
_PFM_HEADER = re.compile(
    rb"P([Ff])\s+(\d{1,9})\s+(\d{1,9})\s+([-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)\r?\s"
)


def read_image(path: Path) -> Floats:
    """Reads an image in the precision it was stored in."""
    try:
        with path.open("rb") as file:
            start = file.read(256)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if start.startswith(_EXR_MAGIC):
        return _read_exr(path)
    if header := _PFM_HEADER.match(start):
        return _read_pfm(path, header)
    raise InputError(f"{path}: not a kiln result, an OpenEXR image or a PFM image")


def _read_pfm(path: Path, header: re.Match[bytes]) -> Floats:
    shape = (int(header[3]), int(header[2]), 3 if header[1] == b"F" else 1)
    stored, needed = path.stat().st_size - header.end(), 4 * shape[0] * shape[1] * shape[2]
    if needed == 0 or stored < needed:
        raise InputError(f"{path}: damaged: {shape[1]} x {shape[0]} pixels in {stored} bytes")
    byte_order = "<" if float(header[4]) < 0 else ">"
    values = np.fromfile(path, f"{byte_order}f4", needed // 4, offset=header.end())
    return np.broadcast_to(values.reshape(shape)[::-1], (*shape[:2], 3)).astype(np.float32)


def _read_exr(path: Path) -> Floats:
    try:
        with _library_silenced():
            file = OpenEXR.File(str(path), separate_channels=True)
            channels = {name: channel.pixels for name, channel in file.channels().items()}
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"{path}: a damaged or truncated OpenEXR file") from error
    planes = [channels[name] for name in _colour_channels(path, list(channels))]
    if any(plane.dtype.kind != "f" or plane.shape != planes[0].shape for plane in planes):
        raise InputError(f"{path}: the colour channels are not full-size floating-point images")
    return np.stack(planes, axis=-1)


def _colour_channels(path: Path, names: list[str]) -> list[str]:
    """R, G and B; else Blender's one Combined layer; else luminance."""
    combined = [name[:-1] for name in names if name.endswith("Combined.R")]
    for layer in ["", *(combined if len(combined) == 1 else [])]:
        wanted = [layer + colour for colour in "RGB"]
        if set(wanted) <= set(names):
            return wanted
    if "Y" in names and not {"X", "RY"} & set(names):
        return ["Y"] * 3
    raise InputError(f"{path}: needs channels R, G, B or Y alone, but has {', '.join(names)}")


@contextmanager
def _library_silenced() -> Iterator[None]:
    """OpenEXR prints several lines about a damaged file, from C and from Python."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere, redirect_stdout(StringIO()):
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
