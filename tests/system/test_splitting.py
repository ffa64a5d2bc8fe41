"""Paths split and thin out in thick volumes, which must lower the noise and keep the mean."""

import numpy as np
import pytest
from adding_doubling import slab_radiances
from intervals import render_seeds, share_held
from support import assert_mean, assert_means_agree, assert_within_error, estimate
from volume_scenes import write_grid

DEPTH, ALBEDO, G, SUN_COSINE = 150, 0.995, 0.85, 0.6
_, SUNLIGHT, SKY_REFLECTED, SKY_TRANSMITTED = slab_radiances(DEPTH, ALBEDO, [(1, G)], SUN_COSINE)
SUN = {"type": "sun", "toward": [0.8, SUN_COSINE, 0], "irradiance": 1, "angle": 0}
MEDIUM = {"sigma_t": DEPTH, "albedo": ALBEDO, "phase": {"type": "hg", "g": G}}
UNIT_BOX = {"min": [0, 0, 0], "max": [1, 1, 1]}


def under_a_deck(kiln, *lights, pixels=4, as_grid=True):
    """Its radiance is 1e-4 of the sun's irradiance."""
    deck = write_grid(kiln, np.ones((1, 64, 1))) | UNIT_BOX | MEDIUM | {"periodic": ["x", "z"]}
    if not as_grid:
        deck = {"type": "slab", "range": [0, 1]} | MEDIUM
    view = {"from": [0, -1, 0], "to": [0, 0, 0], "up": [0, 0, 1], "width": 1}
    return {
        "image": {"width": pixels, "height": pixels},
        "sampling": {"passes": 32, "spp_per_pass": 1024},
        "camera": {"type": "orthographic", **view},
        "lights": list(lights),
        "volumes": [deck],
    }


@pytest.mark.parametrize("as_grid", [True, False], ids=["grid", "slab"])
def test_sunlight_through_a_thick_deck(kiln, as_grid):
    """Whole paths would leave an error of 7%."""
    assert_mean(kiln.render(under_a_deck(kiln, SUN, as_grid=as_grid)), SUNLIGHT, precision=0.025)


def test_sunlight_when_the_queue_of_paths_is_short(kiln, narrow):
    result = kiln.render(under_a_deck(kiln, SUN, pixels=2), env=narrow)
    assert_mean(result, SUNLIGHT, precision=0.07)


def test_split_paths_bring_the_sky_in_full(kiln):
    result = kiln.render(under_a_deck(kiln, SUN, {"type": "environment", "radiance": 1}))
    assert_mean(result, SUNLIGHT + SKY_REFLECTED + SKY_TRANSMITTED, precision=1e-3)


def test_a_grid_matches_an_interior_among_other_things(kiln):
    """Paths never split in an interior. The grid's go on to a wall, a second grid and haze."""
    neighbour = write_grid(kiln, np.ones((20, 20, 20)), "neighbour.h5")
    neighbour |= MEDIUM | {"min": [0.7, 0.2, 0.3], "max": [1.4, 0.8, 0.9], "sigma_t": 40}
    haze = {"type": "slab", "range": [-1, 2], "sigma_t": [0.02, 0.04, 0.06]}

    def render(seed, volumes=(), shapes=()):
        job = {
            "image": {"width": 4, "height": 4},
            "sampling": {"passes": 32, "spp_per_pass": 512, "seed": seed},
            "camera": {"from": [0.4, -1, 0.5], "to": [0.4, 0, 0.5], "up": [0, 0, 1], "fov": 30},
            "lights": [SUN],
            "shapes": [{"type": "box", "min": [-0.3, 0.5, 0], "max": [0.1, 1.3, 1]}, *shapes],
            "volumes": [*volumes, neighbour, haze],
        }
        return kiln.render(job)

    white = MEDIUM | {"albedo": 1, "sigma_t": 80}
    grid = write_grid(kiln, np.ones((32, 32, 32))) | UNIT_BOX | white
    bare = {"type": "box", "material": {"type": "none"}, "interior": white} | UNIT_BOX
    assert_means_agree(render(1, volumes=[grid]), render(2, shapes=[bare]), precision=0.02)


def test_a_bright_sky_stays_sharp_in_overlapping_volumes(kiln):
    """With no red sun, red is a white furnace. Only thinning paths out can add noise to it."""
    white = {"type": "sphere", "sigma_t": 30, "phase": {"type": "hg", "g": 0.5}}
    sun = {"type": "sun", "toward": [0, 0.3, -1], "irradiance": [0, 1, 1]}
    job = {
        "image": {"width": 8, "height": 8},
        "sampling": {"passes": 32, "spp_per_pass": 128},
        "camera": {"from": [0, 0.3, 4], "to": [0, 0, 0], "fov": 35},
        "lights": [sun, {"type": "environment", "radiance": 0.3}],
        "volumes": [white | {"center": [0, 0, z]} for z in (-1.2, 0, 1.2)],
    }
    mean, stderr, passes = estimate(kiln.render(job))
    assert_within_error(mean[0], stderr[0], 0.3, passes=passes, precision=3e-4)


def test_rare_collisions_keep_their_light(kiln):
    """One sample in 20 collides, so the plan forces collisions and splits them."""
    job = under_a_deck(kiln, SUN, pixels=8)
    job["volumes"] = [{"type": "slab", "range": [0, 1], "sigma_t": 0.05}]
    assert_mean(kiln.render(job), slab_radiances(0.05, 1, [(1, 0)], SUN_COSINE)[1], precision=0.002)


def test_forced_collisions_quieten_a_haze_before_the_sky(kiln):
    """It only absorbs, so the answer is Beer's law."""
    job = under_a_deck(kiln, {"type": "environment", "radiance": 1}, pixels=16)
    job["sampling"]["spp_per_pass"] = 8
    job["volumes"] = [{"type": "slab", "range": [0, 1], "sigma_t": 0.03, "albedo": 0}]
    forced = kiln.render(job)
    unforced = kiln.render(job, "--set", "sampling.techniques.forced_collisions=false")
    assert_mean(forced, np.exp(-0.03), precision=2e-4)
    assert np.mean(forced.stderr**2) < np.mean(unforced.stderr**2) / 3


def test_intervals_hold_under_a_thick_deck(kiln):
    """At default sampling. With 256 pixels, 90% is three standard deviations below 94.5%."""
    mean, stderr = render_seeds(kiln, under_a_deck(kiln, SUN, pixels=16), 32, [0])
    assert share_held(mean - SUNLIGHT, stderr, SUNLIGHT) >= 0.9
