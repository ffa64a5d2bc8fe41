"""The guiding map must lower the noise where light comes through a gap, and keep the mean."""

import numpy as np
import pytest
import yaml
from agreement import techniques_of
from support import REPOSITORY, assert_mean, assert_means_agree, assert_same_image

HATCH = REPOSITORY / "bench" / "techniques" / "sky-through-hatch.yaml"
UNGUIDED = ("--set", "sampling.techniques.path_guiding=false")
PLAIN = ("--set", "sampling.integrator=plain", "--seed", 1)


def room(material=None, **changes):
    job = yaml.safe_load(HATCH.read_text()) | changes
    if material:
        job["shapes"][0]["material"] = material
    return job


def guided(kiln, job, *arguments, **options):
    result = kiln.render(job, *arguments, **options)
    assert "path_guiding" in techniques_of(result)
    return result


def test_a_hatch_lights_the_floor_by_its_form_factor(kiln):
    """Only the floor reflects. The camera sees the spot below the square hatch's centre."""
    half, height, radiance, albedo = 0.3, 2, 100, 0.5
    job = room(camera={"type": "orthographic", "from": [1.5, 1, 1.3], "to": [1.5, 0, 1.3]})
    job["camera"] |= {"up": [0, 0, 1], "width": 0.01}
    for shape in job["shapes"]:
        shape["material"] = {"type": "diffuse", "albedo": 0}
    job["shapes"][0]["material"]["albedo"] = albedo
    slant = half / np.hypot(half, height + 0.02)  # to the upper edge of the ceiling
    form_factor = 4 / np.pi * slant * np.arctan(slant)
    assert_mean(guided(kiln, job), albedo * radiance * form_factor, precision=0.003)


ROOMS = {
    "diffuse": room(),
    "glossy": room({"type": "metal", "albedo": 0.8, "alpha": 0.3}),
    "coated": room({"type": "coated", "albedo": 0.6}),
    "foggy": room(
        volumes=[
            {"type": "box", "min": [-2, 0, -2], "max": [2, 2, 2], "sigma_t": 0.3, "albedo": 0.9}
        ]
    ),
}


@pytest.mark.parametrize("name", ROOMS)
def test_guided_paths_agree_with_plain_ones(kiln, name):
    plain = kiln.render(ROOMS[name], *PLAIN, "--spp-per-pass", 128)
    assert_means_agree(guided(kiln, ROOMS[name]), plain, precision=0.01)


@pytest.mark.parametrize("name", ["diffuse", "foggy"])
def test_the_map_lowers_the_noise(kiln, name):
    with_map = guided(kiln, ROOMS[name], "--passes", 8)
    without = kiln.render(ROOMS[name], "--passes", 8, *UNGUIDED)
    assert np.mean(with_map.stderr**2) < np.mean(without.stderr**2) / 10
    assert without.attrs["techniques_off"] == "path_guiding"


def test_the_map_depends_on_neither_threads_nor_passes(kiln):
    short = guided(kiln, HATCH, "--passes", 2, threads=1)
    kiln.run("render", HATCH, "-o", short.path, "--passes", 4, "--threads", 3)
    assert_same_image(type(short)(short.path), guided(kiln, HATCH, "--passes", 4, threads=2))


def test_ranks_that_share_the_training_learn_the_same_map(kiln):
    assert_same_image(*(guided(kiln, HATCH, "--passes", 2, ranks=n) for n in (None, 3)))


def test_an_easy_scene_gets_no_map(kiln):
    job = REPOSITORY / "jobs" / "cornell-box.yaml"
    small = ("--set", "image.width=32", "--set", "image.height=32", "--passes", 2)
    assert_same_image(kiln.render(job, *small), kiln.render(job, *small, *UNGUIDED))
