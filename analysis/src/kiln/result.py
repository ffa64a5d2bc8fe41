"""A result file, read lazily. docs/result-format.md describes the layout."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Integers, Mask, Rect, ratio
from .errors import InputError
from .output import PathLike
from .store import Store

BOUNCE_ROWS = 1025
_LAYER_AXES = {"albedo": (3,), "normal": (3,), "depth": ()}

# Where the main camera has what a sensor's group has under these names. The rest is under /image.
_MAIN_PATHS = {
    "image": "/image/mean",
    "image_stderr": "/image/stderr",
    "image_vov": "/image/vov",
    "image_coverage": "/image/coverage",
    "image_passes": "/passes/mean",
    "error_passes": "/passes/error",
    "bounces": "/bounces/mean",
    "bounces_stderr": "/bounces/stderr",
}


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error. The last axis of a colour is red, green, blue."""

    mean: Floats
    stderr: Floats


@dataclass(frozen=True)
class Probe(Estimate):
    rect: Rect
    passes: Floats
    expect: Floats | None = None
    tolerance: Floats | None = None
    passed: bool | None = None


@dataclass(frozen=True)
class Passes:
    """One row for each whole pass."""

    index: Integers
    seed: Integers
    seconds: Floats  # summed over threads, and over all sensors
    mean: Floats
    error: Floats  # of the image, after this pass
    sensor: str | None = None  # each has random numbers of its own

    def __len__(self) -> int:
        return len(self.index)

    def shared_with(self, other: "Passes") -> int:
        """How many passes were traced with the same random numbers as one of the other's."""
        if self.sensor != other.sensor:
            return 0
        own, others = (
            set(zip(passes.seed.tolist(), passes.index.tolist(), strict=True))
            for passes in (self, other)
        )
        return len(own & others)


class Result(Store):
    """A finished result or a checkpoint. Each array is read when it is first used.

    Its members describe the main camera, or else the sensor that is named or is the only one.
    """

    def __init__(self, path: PathLike, sensor: str | None = None) -> None:
        self.sensor = sensor
        super().__init__(path)

    def _check(self) -> None:
        super()._check()
        if self.attributes["format"] != "kiln result":
            raise InputError(f"{self.path}: a {self.attributes['format']} file, not a result")
        self.pass_count = int(self.attribute("passes"))
        self.spp_per_pass = int(self.attribute("spp_per_pass"))
        self.spp = self.pass_count * self.spp_per_pass
        self.complete = bool(self.attribute("complete"))
        self.job = str(self.attribute("job"))
        self.sensor_names = self.members("/sensors")
        self._has_main = "width" in self.attributes or not self.sensor_names
        if self.sensor is None and not self._has_main and len(self.sensor_names) == 1:
            self.sensor = self.sensor_names[0]
        self._choose(self.sensor)

    def _choose(self, sensor: str | None) -> None:
        self.sensor = sensor
        if sensor is not None:
            if sensor not in self.sensor_names:
                raise InputError(f"{self.path}: has no sensor '{sensor}'. {self._list_sensors()}")
            self.attributes = self.attributes | self.attributes_of(f"/sensors/{sensor}")
        if self.has_image and (len(self.shape) != 3 or self.shape[2] != 3 or 0 in self.shape):
            raise InputError(f"{self.path}: damaged: {self._at('image')} has shape {self.shape}")

    def _list_sensors(self) -> str:
        names = self.sensor_names
        return f"Its sensors are {', '.join(names[:8]) or 'none'}{', ...' * (len(names) > 8)}"

    def _at(self, name: str) -> str:
        """The path of what a sensor's group has under this name."""
        if self.sensor is not None:
            return f"/sensors/{self.sensor}/{name}"
        if not self._has_main:
            raise InputError(
                f"{self.path}: has no main camera, so choose a sensor. {self._list_sensors()}"
            )
        return _MAIN_PATHS.get(name, f"/image/{name}")

    def _holds(self, name: str) -> bool:
        group, _, member = self._at(name).rpartition("/")
        return member in self.members(group)

    def attribute(self, key: str, owner: str = "/") -> Any:
        """A sensor's own attributes take the place of the root's."""
        if self.sensor is not None and owner == "/" and key in self.attributes:
            return self.attributes[key]
        return super().attribute(key, owner)

    def __repr__(self) -> str:
        size = (
            f"{self.width} x {self.height}"
            if self.has_image
            else f"{len(self.sensor_names)} sensors"
        )
        name = "" if self.sensor is None else f", sensor {self.sensor}"
        return f"<kiln.Result {self.path}{name}: {size}, {self.pass_count} passes>"

    @cached_property
    def sensors(self) -> dict[str, "Result"]:
        """The result of each sensor, by name. They share this one's open file."""
        return {name: self._view(name) for name in self.sensor_names}

    def _view(self, sensor: str) -> "Result":
        view = copy(self)
        for name, member in vars(Result).items():
            if isinstance(member, cached_property):
                vars(view).pop(name, None)
        view._choose(sensor)
        return view

    @property
    def has_image(self) -> bool:
        """False if there is no main camera, and one of several sensors has yet to be chosen."""
        return self._has_main or self.sensor is not None

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return self.shape_of(self._at("image"))

    @property
    def height(self) -> int:
        return self.shape[0]

    @property
    def width(self) -> int:
        return self.shape[1]

    @property
    def provenance(self) -> dict[str, Any]:
        """The file's root attributes, but for the job's text."""
        return {key: value for key, value in self.attributes.items() if not key.startswith("job")}

    @cached_property
    def mean(self) -> Floats:
        """Radiance, [height, width, 3], with row 0 at the top."""
        return self.read(self._at("image"), self.shape)

    @cached_property
    def stderr(self) -> Floats:
        return self.read(self._at("image_stderr"), self.shape)

    @cached_property
    def vov(self) -> Floats:
        """The relative variance of each pixel's estimated variance, [height, width]."""
        return self.read(self._at("image_vov"), self.shape[:2])

    @cached_property
    def layers(self) -> dict[str, Estimate]:
        """Those that the job asked for: albedo and normal [height, width, 3], and depth."""

        def layer(name: str, axes: tuple[int, ...]) -> Estimate:
            shape = (*self.shape[:2], *axes)
            return Estimate(*(self.read(self._at(name + end), shape) for end in ("", "_stderr")))

        return {name: layer(name, axes) for name, axes in _LAYER_AXES.items() if self._holds(name)}

    @property
    def trusted(self) -> bool:
        """Whether the pixels' error bars can be trusted."""
        return bool(self.attribute("trusted"))

    @property
    def untrusted(self) -> Mask:
        """The pixels whose error bars are likely to be too short."""
        if self._holds("image_coverage"):
            coverage: Floats = self.read(self._at("image_coverage"), self.shape[:2])
            return coverage < float(self.attribute("limit", self._at("image_coverage")))
        limit = float(self.attribute("limit", self._at("image_vov")))  # all that older files hold
        return self.vov > limit

    @property
    def error(self) -> float:
        """A typical pixel's relative standard error. NaN with fewer than two passes."""
        return float(self.attribute("error"))

    @cached_property
    def passes(self) -> Passes:
        def column(path: str, *width: int) -> Any:
            return self.read(path, (self.pass_count, *width))

        return Passes(
            index=column("/passes/index"),
            seed=column("/passes/seed"),
            seconds=column("/passes/seconds"),
            mean=column(self._at("image_passes"), 3),
            error=column(self._at("error_passes")),
            sensor=self.sensor,
        )

    @property
    def keeps_passes(self) -> bool:
        return self.sensor is None and "image" in self.members("/passes")

    def pass_image(self, position: int) -> Floats:
        """The image of the pass at this position, for a job with `keep_passes`."""
        if not self.keeps_passes:
            raise InputError(f"{self.path}: holds no pass images; render with image.keep_passes")
        expected = self.passes.mean[position]
        image = self.read("/passes/image", (self.pass_count, *self.shape), position)
        # HDF5 gives zeros, not an error, for what is missing from a checkpoint's side file.
        if not np.allclose(image.mean(axis=(0, 1)), expected, rtol=1e-6, atol=0):
            raise InputError(f"{self.path}: its pass images in {self.path}.passes are not whole")
        return image

    @cached_property
    def probes(self) -> dict[str, Probe]:
        names = self.members("/probes") if self.sensor is None else []
        return {name: self._probe(f"/probes/{name}") for name in names}

    def _probe(self, group: str) -> Probe:
        def colour(name: str) -> Floats:
            return self.read(f"{group}/{name}", (3,))

        x0, y0, x1, y1 = (int(self.attribute(key, group)) for key in ("x0", "y0", "x1", "y1"))
        passes = self.read(f"{group}/passes", (self.pass_count, 3))
        measured = (colour("mean"), colour("stderr"), (x0, y0, x1, y1), passes)
        if "expect" not in self.members(group):
            return Probe(*measured)
        passed = bool(self.read(f"{group}/passed", ()))
        return Probe(*measured, colour("expect"), colour("tolerance"), passed)

    @cached_property
    def bounces(self) -> Estimate:
        """Row k is the image mean from paths of at most k bounces; the last row holds all."""
        shape = (BOUNCE_ROWS, 3)
        return Estimate(
            self.read(self._at("bounces"), shape), self.read(self._at("bounces_stderr"), shape)
        )

    @cached_property
    def correlated(self) -> bool:
        """Whether paths from the lights were traced, each of which may add to several pixels."""
        group = "/" if self.sensor is None else f"/sensors/{self.sensor}"
        return "correlated_pixels" in self.attributes_of(group)

    @cached_property
    def correlation(self) -> float:
        """The variance of the whole image's sum over the sum of its pixels' variances, or 1."""
        if not self.correlated or self.pass_count < 2:
            return 1.0
        whole = self.passes.mean.var(axis=0, ddof=1).sum() / self.pass_count
        independent = np.square(self.stderr).sum() / (self.width * self.height) ** 2
        return max(1.0, float(ratio(whole, independent)))

    def region(self, where: Rect | ArrayLike | None = None) -> Estimate:
        """The mean over a rectangle (x0, y0, x1, y1), a boolean mask, or the whole image.

        The variances of independent pixels add. If the pixels are `correlated`, the error comes
        from the region's passes where the file has them, and else from the image's `correlation`.
        """
        pixels = self._select(
            np.asarray((0, 0, self.width, self.height) if where is None else where)
        )
        mean, stderr = (values[pixels].reshape(-1, 3) for values in (self.mean, self.stderr))
        passes = self._passes_of(pixels) if self.correlated and self.pass_count > 1 else None
        if passes is not None:
            return Estimate(mean.mean(axis=0), passes.std(axis=0, ddof=1) / np.sqrt(len(passes)))
        error = np.sqrt(self.correlation * np.square(stderr).sum(axis=0))
        return Estimate(mean.mean(axis=0), np.minimum(error, stderr.sum(axis=0)) / len(mean))

    def _passes_of(self, pixels: Any) -> Floats | None:
        """A region's mean in each pass, if the file holds it."""
        mask = np.zeros(self.shape[:2], bool)
        mask[pixels] = True
        if mask.all():
            return self.passes.mean
        for probe in self.probes.values():
            inside = mask[self._select(np.asarray(probe.rect))]
            if inside.all() and inside.size == mask.sum():
                return probe.passes
        if not self.keeps_passes:
            return None
        return np.array([self.pass_image(at)[mask].mean(axis=0) for at in range(self.pass_count)])

    def _select(self, where: Any) -> Any:
        if where.dtype == bool and where.shape == self.shape[:2] and where.any():
            return where
        if where.dtype.kind in "iu" and where.shape == (4,):
            x0, y0, x1, y1 = where
            if 0 <= x0 < x1 <= self.width and 0 <= y0 < y1 <= self.height:
                return np.s_[y0:y1, x0:x1]
        raise InputError(
            f"{self.path}: a region is (x0, y0, x1, y1) inside {self.width} x {self.height}, or a "
            f"boolean mask of shape {self.shape[:2]}, and holds at least one pixel"
        )

    def require_passes(self, count: int, purpose: str) -> None:
        if self.pass_count < count:
            raise InputError(
                f"{self.path}: {purpose} needs {count} or more whole passes, "
                f"but this has {self.pass_count}"
            )

    def require_size(self, name: object, shape: tuple[int, ...]) -> None:
        if shape != self.shape:
            raise InputError(
                f"{name}: is {shape[1]} x {shape[0]} pixels, "
                f"but {self.path} is {self.width} x {self.height}"
            )


Source = Result | PathLike


def open(path: PathLike, sensor: str | None = None) -> Result:
    """Opens a result, or the latest checkpoint of a running job."""
    return Result(path, sensor)


@contextmanager
def opened(source: Source) -> Iterator[Result]:
    """Closes the result afterwards only if it was opened here."""
    if isinstance(source, Result):
        yield source
    else:
        with Result(source) as result:
            yield result
