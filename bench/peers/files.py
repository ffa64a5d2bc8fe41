"""Meshes and images on disk."""

import re
from pathlib import Path

import numpy as np
import OpenEXR
from numpy.typing import NDArray

from .model import Array, Mesh

FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


def read_ply(path: Path) -> tuple[Array, NDArray[np.int32], Array, Array | None]:
    """Points, triangles, uvs and normals of a PLY file like those of the benchmark's scenes."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    text = header.decode()
    names = re.findall(r"property float (\w+)", text)
    vertex_count = int(re.findall(r"element vertex (\d+)", text)[0])
    vertices = np.frombuffer(body, "<f4", vertex_count * len(names)).reshape(vertex_count, -1)
    faces = np.frombuffer(body, FACE, offset=vertices.nbytes)
    if "binary_little_endian" not in text or np.any(faces["count"] != 3):
        raise ValueError(f"{path}: only binary little-endian triangles are read")

    def columns(*wanted: str) -> Array:
        return vertices[:, [names.index(name) for name in wanted]]

    normals = columns("nx", "ny", "nz") if "nx" in names else None
    return columns("x", "y", "z"), faces["corners"], columns("u", "v"), normals


def write_ply(path: Path, mesh: Mesh) -> Path:
    columns = {"x y z": mesh.points, "nx ny nz": mesh.normals, "s t": mesh.uvs}
    present = {names: values for names, values in columns.items() if values is not None}
    faces = np.empty(len(mesh.triangles), FACE)
    faces["count"], faces["corners"] = 3, mesh.triangles
    header = [
        "ply\nformat binary_little_endian 1.0",
        f"element vertex {len(mesh.points)}",
        *(f"property float {name}" for name in " ".join(present).split()),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices\nend_header\n",
    ]
    vertices = np.hstack(list(present.values())).astype("<f4")
    path.write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())
    return path


def read_exr(path: Path) -> Array:
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return np.stack([file.channels()[name].pixels for name in "RGB"], axis=-1)


def write_exr(path: Path, image: Array) -> Path:
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(image, np.float32)}).write(str(path))
    return path


def read_pfm(path: Path) -> Array:
    _, size, scale, body = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    values = np.frombuffer(body, "<f4" if float(scale) < 0 else ">f4")
    return np.asarray(values.reshape(height, width, 3)[::-1] * abs(float(scale)))
