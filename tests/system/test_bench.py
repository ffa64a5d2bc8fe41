"""The benchmark's arithmetic, on images whose variance is known."""

import sys

import numpy as np
import pytest
from support import REPOSITORY

sys.path.append(str(REPOSITORY))

from bench.peers import maps, report
from bench.peers.cost import DARK, cost, means_agree
from bench.peers.model import Series

RAMP = np.linspace(1, 2, 32)[:, None] * np.ones(64)


def series(mean, noise, seed, microseconds=3, spp=4):
    """16 grey images, whose samples have a relative standard deviation of `noise`."""
    normal = np.random.default_rng(seed).standard_normal((16, *mean.shape))
    images = np.repeat((mean * (1 + noise / np.sqrt(spp) * normal))[..., None], 3, axis=-1)
    return Series(images, np.full(16, 1e-6 * microseconds * spp * mean.size), 0.5, spp, "test")


def test_cost_is_time_by_variance_for_a_sample():
    measured = series(RAMP, 0.1, 1)
    plain, relative = cost(measured, False), cost(measured, True, series(RAMP, 0, 2))
    assert plain.value == pytest.approx(3 * 0.01 * np.mean(RAMP**2), abs=4 * plain.error)
    assert relative.value == pytest.approx(3 * 0.01, abs=4 * relative.error + DARK)
    assert relative.error / relative.value == pytest.approx(np.sqrt(2 / 15 / RAMP.size), rel=0.7)


def test_no_ratio_is_given_for_another_picture():
    ours = series(RAMP, 0.1, 1)
    coarse = RAMP.reshape(8, 4, 16, 4).mean(axis=(1, 3))
    assert means_agree(series(coarse, 0.3, 2), ours, 0)
    assert not means_agree(series(RAMP[::-1], 0.3, 2), ours, 0.02)
    peers = {"mitsuba": series(RAMP, 0.2, 3, microseconds=30), "cycles": series(0.9 * RAMP, 0.1, 1)}
    outcome = report.Outcome("ramp", False, True, ours, peers)
    plain, _ = outcome.ratios("mitsuba")
    assert plain.value == pytest.approx(40, abs=4 * plain.error)
    assert "differs: mean -10.0%" in report.markdown([outcome])


def test_a_map_survives_the_trip_through_pbrts_square():
    tilt, turn = np.meshgrid(np.arange(32) + 0.5, np.arange(64) + 0.5, indexing="ij")
    tilt, turn = tilt * np.pi / 32, (turn / 32 - 1) * np.pi
    directions = np.stack(
        [np.sin(tilt) * np.sin(turn), np.cos(tilt), -np.sin(tilt) * np.cos(turn)], -1
    )
    square = maps.to_square(directions, 64)
    np.testing.assert_allclose(square[[32, 32, -1], [32, -1, 32]], np.eye(3)[[2, 0, 1]], atol=0.1)
    np.testing.assert_allclose(maps.from_square(square, np.eye(3), 32), directions, atol=0.06)
