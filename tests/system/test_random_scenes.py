"""What must hold for any scene, tried on scenes drawn from fixed seeds."""

import numpy as np
import pytest
from support import assert_mean, assert_means_agree

SEEDS = range(8)


def point(random, size=1.0):
    return random.uniform(-size, size, 3).tolist()


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def steps(random, centre):
    return [
        {"scale": random.uniform(0.3, 0.55, 3).tolist()},
        {"rotate": {"axis": point(random), "degrees": random.uniform(0, 360)}},
        {"translate": centre},
    ]


def solid(random):
    return pick(random, {"type": "sphere"}, {"type": "box", "min": [-1, -1, -1], "max": [1, 1, 1]})


def medium(random, albedo):
    phase = pick(random, {"g": random.uniform(-0.5, 0.8)}, {"type": "dual_hg"})
    return {"sigma_t": random.uniform(0.5, 3, 3).tolist(), "albedo": albedo, "phase": phase}


def shape(random, centre, albedo):
    alpha = pick(random, 0, random.uniform(0.1, 1))
    opaque = pick(
        random,
        {"type": "diffuse", "albedo": albedo},
        {"type": "mirror", "albedo": albedo},
        {"type": "metal", "albedo": albedo, "alpha": alpha},
        {"type": "coated", "albedo": albedo, "alpha": alpha},
    )
    clear = pick(random, {"type": "glass", "alpha": alpha}, {"type": "none"})
    body = pick(
        random,
        solid(random) | {"material": opaque},
        solid(random) | {"material": clear, "interior": medium(random, albedo)},
        {"type": "disk", "normal": point(random), "material": opaque},
    )
    return body | {"transform": steps(random, centre)}


def volume(random, albedo):
    balls = [{"center": point(random), "radius": 2} for _ in range(3)]
    density = pick(random, solid(random), {"type": "metaballs", "balls": balls})
    return density | medium(random, albedo) | {"transform": steps(random, point(random))}


def scene(seed, albedo, lights):
    """Four shapes that do not touch each other, among volumes that overlap anything."""
    random = np.random.default_rng(seed)
    return {
        "image": {"width": 8, "height": 8},
        "sampling": {"passes": 32, "spp_per_pass": 32},
        "camera": {"from": [0.5, 1, 6], "to": [0, 0, 0], "fov": 32},
        "lights": lights,
        "shapes": [shape(random, [x, y, 0], albedo) for x in (-1, 1) for y in (-1, 1)],
        "volumes": [volume(random, albedo) for _ in range(2)],
    }


def move_and_scale(job, factor, offset):
    for key in ("from", "to"):
        job["camera"][key] = (factor * np.array(job["camera"][key]) + offset).tolist()
    for item in job["shapes"] + job["volumes"]:
        item["transform"] += [{"scale": factor}, {"translate": offset.tolist()}]
        fog = item.get("interior", item)
        if "sigma_t" in fog:
            fog["sigma_t"] = [sigma / factor for sigma in fog["sigma_t"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_white_scene_is_a_furnace(kiln, seed):
    job = scene(seed, 1, [{"type": "environment", "radiance": 0.5}])
    assert_mean(kiln.render(job), 0.5, precision=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_moving_and_scaling_a_whole_scene_changes_nothing(kiln, seed):
    job = scene(seed, 0.7, [{"type": "sun", "toward": [1, 2, 2], "irradiance": 1, "angle": 40}])
    before = kiln.render(job)
    random = np.random.default_rng([seed, 1])
    factor = 10 ** random.uniform(-3, 3)
    move_and_scale(job, factor, factor * random.uniform(-100, 100, 3))
    assert_means_agree(kiln.render(job, "--seed", 1), before, precision=0.04)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("light", ["suns", "enclosure"])
def test_lights_that_add_up_to_an_even_sky_give_its_picture(kiln, seed, light):
    """Only paths find an even sky, so it checks the other lights' connections and branches."""
    job = scene(seed, 0.9, [{"type": "environment"}])
    job["shapes"].append({"type": "sphere", "radius": 1.2, "material": {"type": "none"}})
    job["volumes"].append({"type": "sphere", "radius": 2, "sigma_t": 1, "phase": {"g": 0.7}})
    if seed % 2:
        job["sampling"]["max_bounces"] = 3
    under_sky = kiln.render(job)
    if light == "suns":
        hemisphere = {"type": "sun", "irradiance": np.pi, "angle": 180}
        job["lights"] = [hemisphere | {"toward": [side, 2 * side, side]} for side in (1, -1)]
    else:
        lamp = {"material": {"type": "diffuse", "albedo": 0}, "emission": 1, "two_sided": True}
        job["lights"] = []
        job["shapes"].append({"type": "sphere", "radius": 9} | lamp)
    assert_means_agree(kiln.render(job, "--seed", 1), under_sky, precision=0.015)
