"""Glass, against exact answers."""

import math

import pytest
from support import assert_mean, assert_means_agree
from surface_scenes import (
    BLACK,
    FLOOR,
    GLASS,
    box,
    cube_mesh,
    floor_job,
    job,
    layer,
)


@pytest.mark.parametrize("shape", [{"type": "sphere"}, layer(-1, 1)], ids=["sphere", "box"])
def test_rough_glass_that_glows_inward_too(kiln, shape):
    """One bounce finds either the far side, dimmed by ior^2, or a sky that is just as bright."""
    lamp = shape | {"material": GLASS | {"alpha": 0.5}, "emission": 1, "two_sided": True}
    sky = {"type": "environment", "radiance": 1 / 1.5**2}
    assert_mean(
        kiln.render(job([lamp], [sky], max_bounces=1)),
        1 + 1 / 1.5**2,
        tolerance=1e-4,
        precision=1e-3,
    )


def test_an_index_of_refraction_is_relative_to_what_is_outside(kiln):
    """Each of the four faces reflects r, and r / (1 - r) adds up over a pile of them."""
    sheets = [
        layer(-1, 1, 9, material=GLASS | {"ior": 1.33}),
        layer(-0.5, 0.5, 8, material=GLASS | {"ior": 2.4}),
    ]
    lamp = {
        "type": "quad",
        "corner": [-1, -1, -3],
        "u": [2, 0, 0],
        "v": [0, 2, 0],
        "material": BLACK,
        "emission": 1,
    }
    reflectances = [((n - 1) / (n + 1)) ** 2 for n in (1.33, 2.4 / 1.33)]
    expected = 1 / (1 + 2 * sum(r / (1 - r) for r in reflectances))
    assert_mean(kiln.render(job([*sheets, lamp], [])), expected, precision=1e-3)


def test_a_path_trapped_in_glass_ends(kiln):
    """Along a cube's diagonal every face reflects totally, so no light gets there."""
    cube = box([-1, -1, -1], [1, 1, 1], material=GLASS)
    assert (
        kiln.render(
            job([cube], eye=(0.1, 0.2, 0.3), target=(1.1, 1.2, 1.3), spp=1, passes=2)
        ).mean.max()
        == 0
    )


def test_a_path_trapped_in_a_glass_sphere_does_not_leak(kiln):
    """Every chord meets the surface at the same angle, here just past the critical one."""
    ball = {"type": "sphere", "material": GLASS}
    scene = job([ball], eye=(0.67, 0, 0), target=(0.67, 0.3, 1), spp=1, passes=2)
    assert kiln.render(scene).mean.max() == 0


ROUGH_GLASS = GLASS | {"alpha": 0.4}
JOINED = [layer(-1, 0.2, material=ROUGH_GLASS), layer(0, 1, material=ROUGH_GLASS)]


def test_glass_that_overlaps_with_flush_faces_vanishes(kiln):
    assert_mean(kiln.render(job(JOINED, width=1.5)), 1, tolerance=1e-4, precision=1e-3)


@pytest.mark.parametrize(("max_bounces", "share"), [(2, 0), (3, 1)])
def test_a_point_light_shines_through_the_hidden_faces_of_joined_glass(kiln, max_bounces, share):
    """Camera, card and light are all in the glass. Two faces, a bounce each, hide the light."""
    card = {"type": "disk", "center": [0, 0, 0.9], "normal": [0, 0, 1], "radius": 0.01}
    lamp = {"type": "point", "position": [0, 0, -0.1], "intensity": 1}
    view = {"eye": (0, 0, 0.8), "target": (0, 0, 1), "spp": 1, "max_bounces": max_bounces}
    assert_mean(kiln.render(job([*JOINED, card], [lamp], **view)), share * 0.5 / math.pi)


def test_joined_glass_is_like_one_piece_around_a_point_light(kiln):
    lamp = {"type": "point", "position": [0, 0, -0.5], "intensity": 1}
    whole = job([layer(-1, 1, material=ROUGH_GLASS)], [lamp], width=1.5, seed=1)
    joined = job(JOINED, [lamp], width=1.5)
    assert_means_agree(kiln.render(joined), kiln.render(whole), precision=2e-3)


@pytest.mark.parametrize("alpha", [0, 0.3])
def test_open_glass_vanishes_once_its_hole_glows_as_glass_would(kiln, alpha):
    """In balance with a sky of 1, the radiance inside glass is ior^2."""
    cup = cube_mesh(kiln.folder, 1, faces_kept=5) | {"material": GLASS | {"alpha": alpha}}
    lid = {"type": "quad", "corner": [-1, -1, 1], "u": [0, 2, 0], "v": [2, 0, 0], "material": BLACK}
    scene = job([cup, lid | {"emission": 1.5**2}], eye=(1, 2, -5), width=1.5)
    assert_mean(kiln.render(scene), 1, tolerance=1e-4, precision=1e-3)


def test_the_sky_behind_one_glass_face_is_dimmed_by_its_index(kiln):
    face = {"type": "disk", "normal": [0, 0, 1], "material": GLASS}
    assert_mean(kiln.render(job([face])), 0.04 + 0.96 / 1.5**2, tolerance=1e-4, precision=1e-3)


SHEET = box([-1e3, 1, -1e3], [1e3, 1.01, 1e3], material=GLASS)
NOON = {"type": "sun", "toward": [0, 1, 0], "irradiance": 1}


def test_the_sun_lights_a_floor_under_glass(kiln):
    """Three bounces allow only the light that goes straight through both faces."""
    result = kiln.render(floor_job([SHEET], [NOON], max_bounces=3))
    assert_mean(result, 0.5 / math.pi * 0.96**2, precision=1e-2)


@pytest.mark.parametrize(
    "light", [NOON | {"angle": 0}, {"type": "point", "position": [0, 2, 0], "intensity": 1}]
)
@pytest.mark.parametrize("setting", ["integrator=plain", "techniques.manifold_sampling=false"])
def test_light_that_no_path_can_find_is_refused(kiln, light, setting):
    scene = kiln.write_job(floor_job([SHEET], [light], spp=1))
    message = kiln.run("render", scene, "--set", f"sampling.{setting}", status=2).stderr
    assert "size" in message
    assert "omit_point_caustics" in message
    assert kiln.render(scene, "--set", "sampling.omit_point_caustics=true").mean.max() == 0


def test_an_index_of_1_under_parallel_light(kiln):
    sun = NOON | {"angle": 0}
    sheet = SHEET | {"material": GLASS | {"ior": 1, "alpha": 0.2}}
    assert_mean(kiln.render(floor_job([sheet], [sun])), 0.5 / math.pi, precision=1e-2)
    coated = FLOOR | {"material": {"type": "coated", "ior": 1}}
    assert_mean(kiln.render(job([coated], [sun], eye=(0, 1, 0), spp=1)), 0.5 / math.pi)


@pytest.mark.parametrize(
    "shape", [{"type": "sphere", "radius": 0.5}, FLOOR | {"normal": [0, 0, 1]}]
)
def test_a_coat_vanishes_in_a_lone_glass_of_its_own_index(kiln, shape):
    coated = shape | {"material": {"type": "coated", "albedo": 0}}
    result = kiln.render(job([layer(-1, 1, material=GLASS), coated]))
    assert_mean(result, (0.5 / 2.5) ** 2, tolerance=1e-4, precision=0.02)
