"""Stopping at a target error, and telling in advance what that will take."""

import json
import os

import numpy as np
import pytest
from support import assert_mean, assert_same_image, assert_within_error

SEEDS = int(os.environ.get("KILN_TEST_SEEDS", "30"))

# Sunlight scattered once in a slab of optical depth 1, seen from above: (1 - e^-2) / 8 pi.
EXACT = (1 - np.exp(-2)) / (8 * np.pi)
SLAB = {
    "image": {"width": 4, "height": 4},
    "sampling": {"spp_per_pass": 1, "max_bounces": 1},
    "camera": {
        "type": "orthographic",
        "from": [0, 2, 0],
        "to": [0, 0, 0],
        "up": [0, 0, -1],
        "width": 1,
    },
    "lights": [{"type": "sun", "toward": [0, 1, 0], "irradiance": 1, "angle": 0}],
    "volumes": [{"type": "slab", "range": [0, 1], "sigma_t": 1}],
}


def with_probe(target):
    return SLAB | {"probes": [{"name": "all", "target_error": target}]}


def test_the_job_ends_at_the_first_pass_that_meets_the_target(kiln):
    result = kiln.render(SLAB, "--target-error", 0.05)
    errors = result["passes/error"]
    assert result.attrs["complete"] == 1
    assert len(errors) > 32  # the default count of passes is no ceiling
    assert errors[-1] <= 0.05 < errors[15:-1].min()
    assert_same_image(kiln.render(SLAB, "--target-error", 0.05, ranks=3, threads=2), result)


def test_a_target_takes_at_least_16_passes(kiln):
    assert kiln.render(SLAB, "--target-error", 0.9).attrs["passes"] == 16


def test_passes_are_a_ceiling_and_the_miss_is_told(kiln):
    run = kiln.run("render", kiln.write_job(SLAB), "--target-error", 0.001, "--passes", 20)
    assert "not met in 20 passes" in run.stderr


def test_a_tighter_target_extends_the_result(kiln):
    kiln.render(SLAB, "--target-error", 0.1, output="out.h5")
    tight = ("--target-error", 0.05)
    assert_same_image(kiln.render(SLAB, *tight, output="out.h5"), kiln.render(SLAB, *tight))


def test_a_probe_has_its_own_target(kiln):
    passes = kiln.render(with_probe(0.01), "--target-error", 0.9)["probes/all/passes"][:, 0]
    errors = [
        passes[:n].std(ddof=1) / n**0.5 / passes[:n].mean() for n in range(16, len(passes) + 1)
    ]
    assert errors[-1] <= 0.01 < min(errors[:-1])


def test_a_probe_that_is_black_so_far_has_not_met_its_target(kiln):
    """One sample in 200 scatters, so this pixel is black after 16 passes in most runs."""
    job = with_probe(0.2) | {"image": {"width": 1, "height": 1}}
    job["sampling"] = job["sampling"] | {"adaptive": False, "passes": 20000}
    job["volumes"] = [{"type": "slab", "range": [0, 1], "sigma_t": 0.005}]
    for seed in range(3):
        result = kiln.render(job, "--seed", seed)
        assert_mean(result, (1 - np.exp(-0.01)) / (8 * np.pi), precision=0.4)


@pytest.mark.parametrize(
    ("job", "arguments", "passes", "name"),
    [
        (with_probe(0.1), (), 1024, "probe all"),
        (SLAB, ("--target-error", 0.1, "--passes", 1100), 1100, "the image"),
    ],
)
def test_a_target_that_stays_black_is_given_up(kiln, job, arguments, passes, name):
    dark = job | {"lights": []}
    said = kiln.run("render", kiln.write_job(dark), "--threads", 1, *arguments).stderr
    assert f"not met: {name} is still black after {passes} passes" in said
    foretold = estimate(kiln, dark, *arguments)
    assert (foretold["passes"], foretold["goal_in_reach"]) == (passes, False)


@pytest.mark.parametrize(
    "job", [with_probe(0.02), SLAB | {"sampling": SLAB["sampling"] | {"target_error": 0.08}}]
)
def test_stopping_adds_no_bias(kiln, job):
    means = np.array([kiln.render(job, "--seed", seed).mean.mean() for seed in range(SEEDS)])
    stderr = means.std(ddof=1) / SEEDS**0.5
    print(f"mean over exact: {means.mean() / EXACT:.5f} +- {stderr / EXACT:.5f}")
    assert_within_error(means.mean(), stderr, EXACT, passes=SEEDS, precision=0.006)


def estimate(kiln, job, *arguments):
    return json.loads(
        kiln.run("estimate", kiln.write_job(job), "--json", "--threads", 1, *arguments).stdout
    )


def test_estimate_foretells_passes_error_and_file_size(kiln):
    job = SLAB | {"image": {"width": 32, "height": 32}}
    foretold = estimate(kiln, job, "--target-error", 0.05)
    assert [path.name for path in kiln.folder.iterdir()] == ["job.yaml"]
    result = kiln.render(job, "--target-error", 0.05)
    assert foretold["passes"] == pytest.approx(result.attrs["passes"], rel=0.1)
    assert foretold["error"] == pytest.approx(result["passes/error"][-1], rel=0.1)
    assert foretold["file_bytes"] == pytest.approx(result.path.stat().st_size, rel=0.25)
    assert foretold["core_hours"] > 0


def test_estimate_scales_a_probe_from_its_smaller_trial(kiln):
    job = with_probe(0.0002) | {"image": {"width": 512, "height": 512, "crop": [0, 0, 256, 256]}}
    one_pass = kiln.render(SLAB, "--passes", 2000)["passes/error"][-1] ** 2 * 2000 / 256**2
    foretold = estimate(kiln, job, "--passes", 100)
    assert (foretold["passes"], foretold["goal_in_reach"]) == (100, False)
    assert estimate(kiln, job)["passes"] == pytest.approx(one_pass / 0.0002**2, rel=0.3)
