"""The file that `kiln validate` writes. docs/validation.md describes the layout."""

from dataclasses import dataclass

from .arrays import Floats
from .errors import InputError
from .store import Store

FORMAT = "kiln validation"


@dataclass(frozen=True)
class Check:
    name: str
    mean: Floats
    stderr: Floats
    expect: Floats
    tolerance: Floats
    passed: bool


class Validation(Store):
    def checks(self) -> list[Check]:
        names = self.members("/checks")
        if not names:
            raise InputError(f"{self.path}: holds no checks")
        return [self._row(name) for name in names]

    def _row(self, name: str) -> Check:
        mean, stderr, expect, tolerance = (
            self.read(f"/checks/{name}/{key}", (3,))
            for key in ("mean", "stderr", "expect", "tolerance")
        )
        passed = bool(self.read(f"/checks/{name}/passed", ()))
        return Check(name, mean, stderr, expect, tolerance, passed)

    def images(self) -> dict[str, Floats]:
        paths = {name: f"/images/{name}" for name in self.members("/images")}
        return {
            name: self.read(path, (*self.shape_of(path)[:2], 3)) for name, path in paths.items()
        }
