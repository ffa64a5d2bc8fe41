"""The scenes, and the best settings that were found for pbrt's integrators on each."""

from dataclasses import dataclass
from pathlib import Path

from ..model import Places, Size
from . import grey


@dataclass(frozen=True)
class Integrator:
    name: str
    spp: int  # for sppm, the iterations
    parameters: str = ""


def sppm(iterations: int, photons: int, radius: float) -> Integrator:
    parameters = f'"integer photonsperiteration" {photons} "float radius" {radius}'
    return Integrator("sppm", iterations, parameters)


@dataclass(frozen=True)
class HardScene:
    """One of Bitterli's scenes or, without a size, a job in bench/ that only kiln reads."""

    name: str
    size: Size | None = None
    integrators: tuple[Integrator, ...] = ()  # a long run uses the first

    def folder(self, places: Places) -> Path:
        folder = places.work / self.name
        folder.mkdir(exist_ok=True)
        return folder

    def data(self, places: Places) -> Path:
        return places.data / "pbrt" / self.name

    def job(self, places: Places) -> Path:
        if not self.size:
            return Path(__file__).parents[2] / f"{self.name}.yaml"
        path = self.folder(places) / "scene-grey.pbrt"
        if not path.exists():
            source = self.data(places) / path.name  # the scene of a reference that came with it
            if not source.exists():
                source = source.with_name("scene-v4.pbrt")
            path.write_text(grey.text(source, self.size, path.parent))
        return path


def _interior(name: str, size: Size, tracer: str) -> HardScene:
    integrators = Integrator(tracer, 64), Integrator("bdpt", 8), sppm(16, 10_000, 0.03)
    return HardScene(name, size, integrators)


_ALL = (
    HardScene(
        "veach-bidir",
        (64, 64),
        (Integrator("bdpt", 16), Integrator("path", 64), sppm(64, 5_000, 0.08)),
    ),
    # pbrt's sppm ignores media.
    HardScene("volumetric-caustic", (64, 64), (Integrator("bdpt", 32), Integrator("volpath", 32))),
    HardScene(
        "water-caustic",
        (64, 64),
        (Integrator("bdpt", 8), Integrator("path", 32), sppm(32, 20_000, 0.08)),
    ),
    HardScene(
        "veach-ajar",
        (80, 45),
        (Integrator("bdpt", 16), Integrator("path", 64), sppm(96, 10_000, 0.25)),
    ),
    _interior("living-room-3", (64, 36), "volpath"),
    _interior("staircase", (36, 64), "path"),
    _interior("staircase2", (64, 64), "volpath"),
    HardScene("lamp-in-fog"),
    HardScene("lamp-in-shade"),
)
SCENES = {scene.name: scene for scene in _ALL}
