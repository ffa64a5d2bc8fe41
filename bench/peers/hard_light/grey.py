"""A grey copy of one of Bitterli's scenes, on which spectral and RGB renderers agree."""

import re
from pathlib import Path

from PIL import Image

from ..model import Size
from ..pbrt_scene import SETTINGS, STATEMENT, portable_text


def _texture(statement: str, folder: Path) -> str:
    """The image's green channel, or 0.5 if its file is missing."""
    name, kind, *_, filename = re.findall(r'"([^"]*)"', statement)
    if kind == "float":  # a bump map, which kiln does not read
        return ""
    if not Path(filename).exists():
        return f'Texture "{name}" "spectrum" "constant" "rgb value" [ 0.5 0.5 0.5 ]\n'
    path = folder / f"{name}.png"
    with Image.open(filename) as image:
        image.convert("RGB").getchannel("G").convert("RGB").save(path)
    return f'Texture "{name}" "spectrum" "imagemap" "string filename" "{path}"\n'


def text(source: Path, size: Size, folder: Path) -> str:
    """Each colour becomes its green, under a box filter. The textures are written to `folder`."""

    def replaced(statement: re.Match[str]) -> str:
        if statement[1] == "Texture":
            return _texture(statement[0], folder)
        if statement[1] == "Include" and not Path(statement[2].split('"')[1]).exists():
            return ""  # living-room-3 names a file that it does not come with
        return "" if statement[1] in SETTINGS else statement[0]

    scene = STATEMENT.sub(replaced, portable_text(source))
    scene = re.sub(r'"texture displacement" \[[^]]*\]', "", scene)
    scene = re.sub(r'("rgb \w+") \[ \S+ (\S+) \S+ \]', r"\1 [ \2 \2 \2 ]", scene)
    film = f'"integer xresolution" {size[0]} "integer yresolution" {size[1]} "bool savefp16" false'
    return f'PixelFilter "box"\nFilm "rgb" {film}\n{scene}'
