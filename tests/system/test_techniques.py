"""The plain integrator, and the switches of the variance-reduction techniques."""

import numpy as np
import pytest
from agreement import compare, techniques_of
from scipy import stats
from support import FALSE_ALARM, REPOSITORY, assert_mean, assert_same_image
from volume_scenes import write_grid

TECHNIQUES = [
    "stratification",
    "sun_subpaths",
    "light_depth_cache",
    "shadow_roulette",
    "splitting",
    "equiangular",
    "window_sampling",
    "sample_allocation",
    "first_collision_splitting",
    "manifold_sampling",
    "direct_beam",
    "forced_collisions",
]
PLAIN = ("--set", "sampling.integrator=plain")
CLOUD = """
image: {width: 8, height: 8}
sampling: {passes: 2, spp_per_pass: 16}
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 35}
lights: [{type: sun, toward: [0, 1, -1], irradiance: 1}]
volumes: [{type: sphere, sigma_t: 20, albedo: 0.95, phase: {g: 0.7}}]
"""
LAMP_AND_WINDOW = """
image: {width: 8, height: 8}
sampling: {passes: 2, spp_per_pass: 16}
camera: {from: [0, 1, 4], to: [0, 0, 0], fov: 35}
lights: [{type: sun, toward: [0, 1, 0], irradiance: 1}]
shapes:
  - {type: box, min: [-9, 2, -9], max: [9, 2.1, 9], material: glass}
  - {type: plane, normal: [0, 1, 0]}
  - {type: sphere, center: [0, 0.5, 0], radius: 0.001, emission: 1000}
volumes: [{type: sphere, sigma_t: 1}]
"""


def off(name):
    return "--set", f"sampling.techniques.{name}=false"


def test_plain_agrees_with_auto_and_with_each_technique_off(kiln):
    """The first of the scenes that agreement.py compares."""
    rows = compare(kiln, range(5))
    used = {*TECHNIQUES, "light_paths", "photon_gathering"} - {"equiangular"}
    assert {variant for variant, _ in rows} >= {"auto", *(f"no {name}" for name in used)}
    z, shares = np.concatenate(list(rows.values())).T
    assert np.abs(z).max() < stats.norm.isf(FALSE_ALARM / (2 * len(z)))
    assert np.median(np.abs(shares / z)) < 0.02, "too noisy to tell"


def test_plain_gives_the_slab_of_adding_doubling(kiln):
    slab = REPOSITORY / "jobs" / "slab.yaml"
    result = kiln.render(slab, *PLAIN, "--set", "probes=[]", "--spp-per-pass", 8)
    assert_mean(result, 0.0703968, precision=0.01)


def test_plain_gives_the_same_bits_on_any_threads(kiln):
    arguments = (*PLAIN, "--set", "image.width=40")
    assert_same_image(*(kiln.render(LAMP_AND_WINDOW, *arguments, threads=n) for n in (1, 3)))


def test_plain_stops_at_the_time_limit_within_an_endless_flight(kiln):
    grid = write_grid(kiln, np.ones((2, 2, 2))) | {"periodic": ["x", "y", "z"]}
    job = {
        "image": {"width": 4, "height": 4},
        "camera": {"from": [0, 0, 0], "to": [1, 2, 3], "fov": 30},
        "volumes": [grid | {"sigma_t": 1e-12, "albedo": 0.5, "emission": 1}],
    }
    result = kiln.render(job, *PLAIN, "--time-limit", "0.3s", status=None)
    assert (result.attrs["complete"], result.attrs["passes"]) == (0, 0)


@pytest.mark.parametrize("name", TECHNIQUES)
def test_a_switch_changes_the_samples_and_is_recorded(kiln, name):
    job = (
        LAMP_AND_WINDOW
        if name in ("equiangular", "window_sampling", "manifold_sampling")
        else CLOUD
    )
    if name == "equiangular":  # light paths would take its place
        job = job.replace("passes: 2,", "passes: 2, max_bounces: 1,").replace("16}", "2}")
    if name == "direct_beam":
        job = CLOUD.replace("[0, 1, -1], irradiance: 1", "[0, 0.2, -1], irradiance: 1, angle: 4")
    if name == "forced_collisions":
        job = CLOUD.replace("sigma_t: 20", "sigma_t: 0.05")
    on, without = kiln.render(job), kiln.render(job, *off(name))
    assert techniques_of(without) == [each for each in techniques_of(on) if each != name]
    assert name in techniques_of(on)
    assert (on.attrs["techniques_off"], without.attrs["techniques_off"]) == ("", name)
    assert not np.array_equal(on.mean, without.mean)


def test_the_summary_says_what_was_used(kiln):
    job = kiln.write_job(CLOUD)
    summary = kiln.run("render", job, "-o", "a.h5", *off("splitting")).stdout
    assert "integrator  auto, with stratification, sun_subpaths" in summary
    assert "switched off: splitting" in summary
    assert "integrator  plain\n" in kiln.run("render", job, "-o", "b.h5", *PLAIN).stdout


@pytest.mark.parametrize(
    ("change", "key"), [(PLAIN, "integrator"), (off("splitting"), "techniques.splitting")]
)
def test_other_estimators_are_not_mixed_in(kiln, change, key):
    first, other = kiln.render(CLOUD), kiln.render(CLOUD, "--seed", 1, *change)
    extended = kiln.run("render", "job.yaml", "-o", first.path, "--passes", 4, *change, status=2)
    merged = kiln.run("merge", first.path, other.path, "-o", "both.h5", status=2)
    assert f"sampling.{key}" in extended.stderr
    assert f"sampling.{key}" in merged.stderr


def test_defaults_that_are_written_out_change_nothing(kiln):
    written = ("--set", "sampling.integrator=auto", "--set", "sampling.techniques.splitting=true")
    assert (
        kiln.render(CLOUD, *written).attrs["scene_hash"] == kiln.render(CLOUD).attrs["scene_hash"]
    )


def test_an_unknown_technique_is_refused(kiln):
    job = kiln.write_job(CLOUD.replace("passes: 2,", "techniques: {spliting: false},"))
    message = kiln.run("check", job, status=2).stderr
    assert "job.yaml:3" in message
    assert "did you mean 'splitting'?" in message


def test_the_cache_knows_that_a_wide_sun_lights_a_face_that_its_centre_is_behind(kiln):
    """If the cache takes that face to be dark, roulette makes its light many times noisier."""
    layer = write_grid(kiln, np.ones((8, 8, 8))) | {"periodic": ["x", "y"]}
    job = {
        "image": {"width": 16, "height": 16},
        "camera": {"from": [0, 0, 20], "to": [0, 0, 0], "fov": 30},
        "lights": [{"type": "sun", "toward": [0, 1, -0.02], "irradiance": 1, "angle": 30}],
        "volumes": [layer | {"sigma_t": 1, "albedo": 0.9}],
    }
    behind = kiln.render(job)
    in_front = kiln.render(job, "--set", "lights.0.toward=[0, 1, 0.02]")
    assert np.mean(behind.stderr**2) < 2 * np.mean(in_front.stderr**2)
