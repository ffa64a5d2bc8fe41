"""The verdict tells wrong error bars from right ones, and a target waits for it."""

import h5py
import numpy as np
import pytest
from known_scenes import SCENES as DEFAULT_SCENES
from known_scenes import Scene, sun, under_water
from verdicts import outcomes


def by_chance(scene):
    """Without the techniques that would find its light."""
    techniques = {
        "techniques": dict.fromkeys(["manifold_sampling", "light_paths", "direct_beam"], False)
    }
    sampling = scene.job.get("sampling", {}) | techniques
    return Scene(scene.job | {"sampling": sampling}, scene.radiance)


SCENES = {name: by_chance(scene) for name, scene in DEFAULT_SCENES.items()}
MISSED = [
    "mirror-sun",
    "mirror-star",
    "mirrored-tiny-lamp",
    "lamp-over-pool",
    "filament-in-polished-bulb",
    "sun-behind-12",
    "sun-behind-17",
    "haze-0.0003",
]
FOUND = ["slab-5", "lamp", "mirror-wide-sun", "sun-over-pool", "sun-through-window", "sun-behind-3"]


@pytest.mark.parametrize("name", MISSED)
def test_missing_light_is_not_trusted(kiln, name):
    (run,) = outcomes(kiln, SCENES[name], 16, [0])
    assert run.held < 0.85
    assert not run.trusted


@pytest.mark.parametrize("name", FOUND)
def test_intervals_that_hold_are_trusted(kiln, name):
    (run,) = outcomes(kiln, SCENES[name], 24, [0])
    assert run.held > 0.9
    assert run.trusted


def audited_light(result):
    return result["audit/light"][:-1].sum(axis=0).mean() / result.mean.shape[-1]


FLOOR_UNDER_SUN = 0.5 / np.pi * 0.5**0.5
SUN_DISC = 1 / (np.pi * np.sin(np.radians(0.265)) ** 2)


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("mirror-star", 0.04 * FLOOR_UNDER_SUN),
        ("lamp-over-pool", SCENES["lamp-over-pool"].radiance(0, 0)),
        ("filament-in-bulb", 1 / np.pi),
        ("sun-behind-17", SUN_DISC * np.exp(-17)),
    ],
)
def test_the_audit_measures_light_that_no_sample_has_found(kiln, name, missing):
    result = kiln.render(SCENES[name].at_size(8), "--passes", 8, "--spp-per-pass", 8192)
    assert audited_light(result) == pytest.approx(missing, rel=0.25)


def test_the_audit_sees_that_water_bends_a_slanting_sun_out_of_aim(kiln):
    job = by_chance(under_water(sun([0.05, 0, 1], angle=0.01), 1))
    result = kiln.render(job.at_size(8), "--passes", 8, "--spp-per-pass", 8192)
    assert audited_light(result) == pytest.approx(job.radiance(0, 0), rel=0.25)
    assert not result.attrs["trusted"]


def test_the_audit_integrates_a_grid(kiln):
    density = np.tile([0.5, 1.5], (16, 16, 8))
    with h5py.File(kiln.folder / "smoke.h5", "w") as file:
        file["density"] = density.T
    grid = {"type": "grid", "file": "smoke.h5", "min": [-1, -1, 0], "max": [1, 1, 1]}
    job = SCENES["sun-behind-17"].at_size(8)
    job["volumes"] = [grid | {"interpolation": "nearest", "sigma_t": 17, "albedo": 0}]
    result = kiln.render(job)
    assert audited_light(result) == pytest.approx(SUN_DISC * np.exp(-17), rel=1e-3)
    assert not result.attrs["trusted"]


def test_the_audit_is_the_same_for_any_seed_and_threads(kiln):
    job = SCENES["mirror-patch"].at_size(8)
    one, other = kiln.render(job), kiln.render(job, "--seed", 5, threads=2)
    np.testing.assert_array_equal(one["audit/light"], other["audit/light"])


def test_a_quiet_probe_learns_from_the_pixels_around_it(kiln):
    job = SCENES["mirror-sun"].at_size(64) | {"probes": [{"name": "corner", "rect": [0, 0, 2, 2]}]}
    with h5py.File(kiln.render(job).path) as file:
        assert "audit" not in file or file["audit/passes"][:].max() < 32
        assert not file["probes/corner"].attrs["trusted"]


def test_an_untrusted_result_does_not_meet_its_target(kiln):
    job = kiln.write_job(SCENES["mirror-star"].at_size(4))
    done = kiln.run("render", job, "--target-error", 0.01, "-o", "out.h5", status=1)
    assert "cannot be trusted" in done.stderr
    assert "raise sampling.passes to about" in done.stderr
    with h5py.File(kiln.folder / "out.h5") as file:
        assert (file.attrs["passes"], file.attrs["trusted"]) == (256, 0)


def test_the_advised_passes_bring_trust(kiln):
    job = SCENES["sun-behind-7"].at_size(16)
    job["sampling"] = job["sampling"] | {"adaptive": False}
    doubt = kiln.render(job).attrs["doubt"]
    advised = int(doubt.split("raise sampling.passes to about ")[1].split(",")[0])
    assert kiln.render(job, "--passes", advised).attrs["trusted"]
    assert advised <= 1024  # a sample finds the sun with a chance of e^-7, so this gives 30 hits


def test_light_that_a_lamp_reflects_of_its_own_is_missed_and_told(kiln):
    """Manifold sampling finds what a white filament emits, but not the 4% that returns to it."""
    result = kiln.render(
        DEFAULT_SCENES["filament-in-bulb"].at_size(16),
        "--set",
        "sampling.techniques.light_paths=false",
    )
    assert audited_light(result) == pytest.approx(0.04 / np.pi, rel=0.5)


def test_passes_of_an_earlier_release_still_lack_the_caustic(kiln):
    job = DEFAULT_SCENES["mirror-star"].at_size(8)
    assert kiln.render(job, output="out.h5").attrs["trusted"]
    with h5py.File(kiln.folder / "out.h5", "r+") as file:
        del file.attrs["early_passes"]
    extended = kiln.render(job, "--passes", 40, output="out.h5")
    assert (extended.attrs["early_passes"], extended.attrs["trusted"]) == (32, 0)
