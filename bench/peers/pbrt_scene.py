"""Reads the benchmark's pbrt files for the renderers that cannot. It knows only what they use."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import files, maps
from .model import (
    BLACK,
    Array,
    Camera,
    Checker,
    Diffuse,
    Glass,
    Lamp,
    Material,
    Mesh,
    Metal,
    Scene,
    Triple,
    triple,
)

SETTINGS = {"Sampler", "PixelFilter", "Film", "Accelerator"}  # the benchmark sets its own
STATEMENT = re.compile(r'\b([A-Z][A-Za-z]+)((?:"[^"]*"|[^A-Z"])*)')  # a keyword and the rest
Parameters = dict[str, list[Any]]


def _statements(text: str) -> Iterator[tuple[str, list[Any], Parameters]]:
    """Each keyword, its plain arguments and its named parameters."""
    for keyword, rest in STATEMENT.findall(text):
        values: list[Any] = []
        arguments = values
        parameters: Parameters = {}
        for token in re.findall(r'"[^"]*"|[^\s\[\]]+', rest):
            if named := re.fullmatch(
                r'"(?:integer|float|bool|string|rgb|texture|normal|point[23]) (\w+)"', token
            ):
                values = parameters[named[1]] = []
            else:
                values.append(token.strip('"') if token[0] in '"tf' else float(token))
        yield keyword, arguments, parameters


@dataclass(frozen=True)
class Attributes:
    transform: Array = field(default_factory=lambda: np.eye(4))
    material: Material = field(default_factory=lambda: Diffuse(triple(0.5)))
    emission: Triple = BLACK
    absorption: tuple[Triple | None, Triple | None] = (None, None)


class Reader:
    def __init__(self, work: Path, aspect: float) -> None:
        self.work, self.aspect = work, aspect
        self.stack = [Attributes()]
        self.named: dict[tuple[str, str], Any] = {("medium", ""): None}
        self.meshes: list[Mesh] = []
        self.lamps: list[Lamp] = []
        self.fields: dict[str, Any] = {}

    def change(self, **changes: Any) -> None:
        self.stack[-1] = replace(self.stack[-1], **changes)

    def material(self, kind: str, given: Parameters) -> Material:
        if kind == "conductor":
            return Metal(triple(given["eta"]), triple(given["k"]), given["uroughness"][0])
        if kind == "dielectric":
            return Glass(given["eta"][0])
        albedo = given["reflectance"]
        return Diffuse(triple(albedo) if len(albedo) == 3 else self.named["texture", albedo[0]])

    def camera(self, vertical_fov: float) -> Camera:
        to_world = np.linalg.inv(self.stack[-1].transform)
        position, up, forward = to_world[:3, 3], to_world[:3, 1], to_world[:3, 2]
        fov = 2 * math.degrees(math.atan(math.tan(math.radians(vertical_fov / 2)) * self.aspect))
        return Camera(triple(position), triple(position + forward), triple(up), fov)

    def add_mesh(self, given: Parameters) -> None:
        state = self.stack[-1]
        if "filename" in given:
            points, triangles, uvs, normals = files.read_ply(Path(given["filename"][0]))
        else:
            points, uvs = np.reshape(given["P"], (-1, 3)), np.reshape(given["uv"], (-1, 2))
            triangles = np.reshape(given["indices"], (-1, 3)).astype(np.int32)
            normals = np.reshape(given["N"], (-1, 3))
        linear = state.transform[:3, :3]
        points = points @ linear.T + state.transform[:3, 3]
        if normals is not None:  # then they, and not the winding, say which side is the front
            normals = normals @ np.linalg.inv(linear)
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            a, b, c = points[triangles.T]
            backwards = np.sum(np.cross(b - a, c - a) * normals[triangles].sum(axis=1), axis=1) < 0
            triangles = np.where(backwards[:, None], triangles[:, ::-1], triangles)
        self.meshes.append(
            Mesh(points, triangles, uvs, normals, state.material, state.emission, state.absorption)
        )

    def apply(self, keyword: str, arguments: list[Any], given: Parameters) -> None:
        state = self.stack[-1]
        match keyword, *arguments:
            case "Integrator", _:
                self.fields["max_bounces"] = int(given["maxdepth"][0])
            case "Camera", "perspective":
                self.fields["camera"] = self.camera(given["fov"][0])
            case "Transform", *numbers:
                self.change(transform=np.reshape(numbers, (4, 4)).T)
            case ("WorldBegin",):
                self.stack = [Attributes()]
            case ("AttributeBegin",):
                self.stack.append(state)
            case ("AttributeEnd",):
                self.stack.pop()
            case "Texture", name, _, "imagemap":
                self.named["texture", name] = Path(given["filename"][0])
            case "Texture", name, _, "checkerboard":
                self.named["texture", name] = Checker(
                    triple(given["tex1"]), triple(given["tex2"]), given["uscale"][0]
                )
            case "MakeNamedMaterial", name:
                self.named["material", name] = self.material(given["type"][0], given)
            case "MakeNamedMedium", name:
                self.named["medium", name] = triple(np.multiply(given["sigma_a"], given["scale"]))
            case "NamedMaterial", name:
                self.change(material=self.named["material", name])
            case "Material", kind:
                self.change(material=self.material(kind, given))
            case "MediumInterface", inside, outside:
                self.change(
                    absorption=(self.named["medium", inside], self.named["medium", outside])
                )
            case "AreaLightSource", "diffuse":
                self.change(emission=triple(given["L"]))
            case "LightSource", "infinite":
                square = files.read_pfm(Path(given["filename"][0]))
                sky = maps.from_square(square, state.transform[:3, :3], len(square))
                self.fields["sky"] = files.write_exr(self.work / "sky-of-scene.exr", sky)
            case "Shape", "sphere":
                self.lamps.append(
                    Lamp(triple(state.transform[:3, 3]), given["radius"][0], state.emission)
                )
            case "Shape", ("trianglemesh" | "plymesh"):
                self.add_mesh(given)
            case _ if keyword not in SETTINGS:
                raise ValueError(f"the benchmark does not read pbrt's {keyword} {arguments}")


def portable_text(path: Path) -> str:
    """The file without comments and with absolute paths, so that it can be written elsewhere."""
    text = re.sub(r"#.*", "", path.read_text())
    return re.sub(r'"((?:models|textures)/)', lambda name: f'"{path.parent}/{name[1]}', text)


def read(path: Path, width: int, height: int, work: Path) -> Scene:
    text = portable_text(path)
    reader = Reader(work, width / height)
    for statement in _statements(text):
        reader.apply(*statement)
    world = text.split("WorldBegin")[1]
    meshes, lamps = tuple(reader.meshes), tuple(reader.lamps)
    return Scene(width, height, meshes=meshes, lamps=lamps, pbrt_world=world, **reader.fields)
