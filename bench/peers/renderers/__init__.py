"""A module for each renderer, with a class `Renderer`. Only the one in use is imported."""

import importlib
from typing import Protocol

from ..model import Places, RendererName, Scene, Series, Size


class Renderer(Protocol):
    def render(self, size: Size, spp: int, count: int) -> Series:
        """Renders `count` images with different seeds, on one thread."""


def prepare(name: RendererName, scene: Scene, places: Places) -> Renderer:
    renderer: Renderer = importlib.import_module(f".{name}", __name__).Renderer(scene, places)
    return renderer
