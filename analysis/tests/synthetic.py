"""Result files and images whose true statistics are known, made without the renderer."""

import h5py
import numpy as np

SPP_PER_PASS = 16
SECONDS_PER_PASS = 360.0
BOUNCE_SURVIVAL = 0.9


def scene(height=48, width=64):
    """A coloured picture with no symmetry."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    glow = 0.1 + 0.2 * x + 0.4 * y + np.exp(-((x - 0.3) ** 2 + (y - 0.25) ** 2) / 0.02)
    return glow[..., None] * np.dstack([1 + 0 * x, 0.8 + 0.1 * y, 0.4 + 0.5 * x])


def normal(random, shape):
    return 1 + 0.1 * random.standard_normal(shape)


def lognormal(random, shape):
    return random.lognormal(-(1.5**2) / 2, 1.5, shape)


def fireflies(random, shape):
    """A tenth of the light is in one pass of a pixel in a thousand."""
    return 0.9 * normal(random, shape) + 100 * (random.random(shape) < 1e-3)


def rare_fireflies(random, shape):
    """So rare that a whole render may have none."""
    return 0.99 * normal(random, shape) + 500 * (random.random(shape) < 2e-5)


def flickering(random, shape):
    """Each pass is brighter or darker as a whole, as paths from the lights can make it."""
    return normal(random, shape) + 0.02 * random.standard_normal((shape[0], 1, 1, 1))


def noiseless(random, shape):
    return np.ones(shape)


def draw_passes(truth, count, seed, noise=normal):
    """Pass images with mean `truth`. As in a render, a pixel's channels share their noise."""
    return truth * noise(np.random.default_rng(seed), (count, *truth.shape[:2], 1))


def _stderr(passes):
    if len(passes) < 2:
        return np.full(passes.shape[1:], np.nan)
    return passes.std(axis=0, ddof=1) / np.sqrt(len(passes))


def _mean(passes):
    return passes.mean(axis=0) if len(passes) else np.full(passes.shape[1:], np.nan)


def _error(passes):
    mean = _mean(passes)
    return np.sqrt(np.mean(_stderr(passes) ** 2 / (mean**2 + (mean.mean() / 10) ** 2 + 1e-300)))


def write_result(path, passes, *, seed=0, probes=(), keep_passes=False, curve=False, **attributes):
    """Writes format 1. `probes` maps names to what they expect, or to None."""
    count, means = len(passes), passes.mean(axis=(1, 2))
    errors = [_error(passes[: at + 1]) if curve else np.nan for at in range(count)]
    kept = 1 - BOUNCE_SURVIVAL ** np.append(np.arange(1.0, 1025), np.inf)[:, None]
    datasets = {
        "image/mean": _mean(passes),
        "image/stderr": _stderr(passes),
        "image/vov": np.eye(*passes.shape[1:3]),
        "passes/index": np.arange(count),
        "passes/seed": np.full(count, seed, np.uint64),
        "passes/seconds": np.full(count, SECONDS_PER_PASS),
        "passes/mean": means,
        "passes/error": np.array(errors, float),
        "bounces/mean": kept * _mean(means),
        "bounces/stderr": kept * _stderr(means),
    } | ({"passes/image": passes} if keep_passes else {})
    defaults = {
        "format": "kiln result",
        "format_version": 1,
        "complete": 1,
        "passes": count,
        "spp_per_pass": SPP_PER_PASS,
        "seed": seed,
        "job": "image: {}",
        "error": _error(passes),
        "target_error": 0.0,
        "noisy_pixels": passes.shape[1] * passes.shape[2],
        "trusted": 1,
        "nonfinite": 0,
        "omit_point_caustics": 0,
    }
    with h5py.File(path, "w", libver="v110") as file:
        for key, value in (defaults | attributes).items():
            file.attrs[key] = np.bytes_(value.encode()) if isinstance(value, str) else value
        for name, values in datasets.items():
            file.create_dataset(name, data=values, fletcher32=values.size > 0)
        file["image/vov"].attrs["limit"] = 0.25
        for name, expect in dict(probes).items():
            group = file.create_group(f"probes/{name}")
            group.attrs.update(x0=0, y0=0, x1=passes.shape[2], y1=passes.shape[1])
            group["passes"] = means
            write_check(group, _mean(means), _stderr(means), expect)
    return path


def write_check(group, mean, stderr, expect):
    group["mean"], group["stderr"] = mean, stderr
    if expect is not None:
        group["expect"], group["tolerance"] = np.ones(3) * expect, np.full(3, 1e-5)
        group["passed"] = int(np.all(np.abs(mean - expect) < 5 * stderr))


def write_pfm(path, image, byte_order="<"):
    header = f"PF\n{image.shape[1]} {image.shape[0]}\n{-1.0 if byte_order == '<' else 1.0}\n"
    path.write_bytes(header.encode() + image[::-1].astype(f"{byte_order}f4").tobytes())
    return path
