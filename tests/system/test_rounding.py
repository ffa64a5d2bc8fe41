"""Extreme scales give the exact answer, or are refused."""

import math

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import assert_mean
from test_surfaces import BLACK, FLOOR, GLASS, H_OF_1, NONE, absorbing, box, cube_mesh, job, layer

EARTH = 6.371e6
NOON = {"type": "sun", "toward": [0, 1, 0], "irradiance": 1, "angle": 0}
ROCK = box([-EARTH] * 3, [EARTH, 0, EARTH])
DENSE = {"sigma_t": 1e7, "albedo": 0.9}
TILTS = pytest.mark.parametrize("degrees", [0, 37])


def globe(height=0, **keys):
    return {"type": "sphere", "center": [0, -EARTH, 0], "radius": EARTH + height, **keys}


def turned(scene, degrees):
    """The same picture, with nothing along the axes."""
    axis = np.array([1, 0.3, 0.6])
    rotation = Rotation.from_rotvec(axis / np.linalg.norm(axis) * math.radians(degrees))
    step = {"transform": [{"rotate": {"axis": axis.tolist(), "degrees": degrees}}]}

    def turn(item):
        keys = item.keys() & {"from", "to", "up", "toward", "position"}
        return item | {key: rotation.apply(item[key]).tolist() for key in keys}

    return scene | {
        "camera": turn(scene["camera"]),
        "lights": [turn(light) for light in scene["lights"]],
        **{kind: [item | step for item in scene.get(kind, [])] for kind in ("shapes", "volumes")},
    }


def in_perspective(scene, fov):
    camera = {key: value for key, value in scene["camera"].items() if key != "width"}
    return scene | {"camera": camera | {"type": "perspective", "fov": fov}}


@TILTS
@pytest.mark.parametrize("ground", [globe(), ROCK], ids=["sphere", "box"])
def test_a_ball_shades_a_planet(kiln, ground, degrees):
    """It hides the share (radius / distance)^2 of the sky."""
    ball = {"type": "sphere", "center": [0, 0.1, 0], "radius": 0.05, "material": BLACK}
    scene = job([ground, ball], eye=(0.3, 0.1, 0), width=1e-4)
    assert_mean(kiln.render(turned(scene, degrees)), 0.5 * 0.75, tolerance=1e-4, precision=1e-3)


@TILTS
@pytest.mark.parametrize("kind", ["interior", "volume"])
@pytest.mark.parametrize(("height", "eye", "width"), [(2, 4, 1), (100, 3.6e7, 1e3)])
def test_fog_on_a_planet(kiln, kind, height, eye, width, degrees):
    """Sun and view are vertical: the light crosses a depth of 0.5 down, and again up."""
    air = globe(1e5, material=NONE, interior=absorbing(0))
    scene = job([globe(), air], [NOON], eye=(0, eye, 0), width=width, spp=1024)
    if kind == "interior":
        scene["shapes"].append(globe(height, material=NONE, interior=absorbing(0.5 / height)))
    else:
        scene["volumes"] = [globe(height) | absorbing(0.5 / height)]
    result = kiln.render(turned(scene, degrees))
    assert_mean(result, 0.5 / math.pi / math.e, tolerance=1e-4, precision=1e-3)


def test_the_horizon_dips(kiln):
    """From the height h it lies acos(R / (R + h)) below level, here across the frame's middle."""
    dip = math.acos(EARTH / (EARTH + 2))
    scene = job([globe(material=BLACK)], eye=(0, 2, 0), target=(1, 2 - math.tan(dip), 0))
    result = kiln.render(in_perspective(scene, math.degrees(dip)))
    assert_mean(result, 0.5, tolerance=1e-3, precision=1e-3)


@TILTS
def test_a_glowing_planet_lights_what_is_just_over_it(kiln, degrees):
    card = {"type": "disk", "center": [0, 1, 0], "normal": [0, 1, 0], "radius": 0.01}
    scene = job([globe(emission=1, material=BLACK), card], [], eye=(0, 0.5, 0), target=(0, 1, 0))
    assert_mean(kiln.render(turned(scene, degrees)), 0.5, tolerance=1e-4, precision=1e-3)


@TILTS
@pytest.mark.parametrize("shape", [globe(), ROCK], ids=["sphere", "box"])
def test_an_ocean_is_a_half_space(kiln, shape, degrees):
    """Giovanelli's answer for albedo 0.9 under an index of 1.5."""
    ocean = shape | {"material": GLASS, "interior": {"sigma_t": 10, "albedo": 0.9}}
    result = kiln.render(turned(job([ocean], eye=(0, 2, 0), width=1, spp=512), degrees))
    assert_mean(result, 0.26, tolerance=1e-3, precision=3e-3)


@TILTS
@pytest.mark.parametrize("shape", [{"type": "sphere"}, layer(-1, 1)], ids=["sphere", "box"])
def test_a_very_dense_volume_from_close_is_a_half_space(kiln, shape, degrees):
    scene = job([]) | {"volumes": [shape | DENSE]}
    result = kiln.render(turned(scene, degrees))
    assert_mean(result, 1 - H_OF_1 * math.sqrt(0.1), tolerance=1e-3, precision=2e-3)


@TILTS
def test_a_telescope_on_the_ground_resolves_a_far_ball(kiln, degrees):
    """The ball spans half of the frame each way."""
    ball = {"type": "sphere", "center": [1e8, 4e8, 0], "radius": 2, "material": BLACK}
    scene = job([globe(), ball], eye=(0, 2, 0), target=ball["center"])
    scene = in_perspective(scene, math.degrees(8 / math.hypot(1e8, 4e8)))
    assert_mean(kiln.render(turned(scene, degrees)), 1 - math.pi / 16, precision=1e-3)


@pytest.mark.parametrize(
    ("volume", "eye", "depth"),
    [
        ({"type": "slab", "axis": "z", "range": [0, 1e-7], "sigma_t": 1e7}, 5, 1),
        (layer(-1, 1, sigma_t=0.5), 1e9, 1),
        ({"type": "metaballs", "balls": [{"center": [0, 0, 0], "radius": 1}]}, 1e9, 32 / 35),
    ],
)
def test_a_thin_or_far_volume_casts_its_shadow(kiln, volume, eye, depth):
    scene = job([], eye=(0, 0, eye), spp=2048) | {"volumes": [{"sigma_t": 1, "albedo": 0} | volume]}
    assert_mean(kiln.render(scene), math.exp(-depth), tolerance=1e-4, precision=1e-3)


@pytest.mark.parametrize("drop", [1e-16, 1e-8])
def test_ground_that_comes_into_view_far_away_costs_no_precision(kiln, drop):
    ground = FLOOR | {"point": [0, -2, 99], "material": BLACK}
    fog = layer(-1, 1, material=NONE, interior=absorbing(0.5))
    lamp = layer(-3, -2, material=BLACK, emission=1)
    scene = job([ground, fog, lamp], [], eye=(0, 100 * drop, 100))
    assert_mean(kiln.render(scene), 1 / math.e, tolerance=1e-4)


def test_a_texture_stays_in_place_on_a_box_seen_from_any_corner(kiln):
    checks = {"type": "diffuse", "albedo": {"checker": [0.2, 0.8], "scale": 2}}
    for x, y, expected in [(-0.5, -0.5, 0.2), (0.5, -0.5, 0.8), (-0.5, 0.5, 0.8), (0.5, 0.5, 0.2)]:
        scene = job([layer(-1, 1, material=checks)], eye=(x, y, 5), target=(x, y, 0), spp=1)
        assert_mean(kiln.render(scene), expected)


def wide(shapes=(), volumes=()):
    return in_perspective(job(list(shapes), spp=1), 30) | {"volumes": list(volumes)}


def behind_a_pane(shapes=(), volumes=()):
    """A telescope, whose precision is spent on the pane."""
    pane = layer(1e8 - 2, 1e8 - 1, 9, material=GLASS)
    return job([pane, *shapes], eye=(0, 0, 1e8), width=4, spp=1) | {"volumes": list(volumes)}


def grid(folder, density):
    with h5py.File(folder / "grid.h5", "w") as file:
        file["density"] = np.full((2, 2, 2), density, dtype="f4")
    return layer(-1, 1, sigma_t=1) | {"type": "grid", "file": "grid.h5"}


@pytest.mark.parametrize(
    ("make", "unit"),
    [
        (lambda _: wide([{"type": "sphere", "interior": DENSE}]), "scattering length"),
        (lambda _: wide([], [layer(-1, 1) | DENSE]), "scattering length"),
        (lambda folder: wide([], [grid(folder, 1e7)]), "scattering length"),
        (lambda _: turned(wide([], [layer(0, 1e-7, sigma_t=1e7, albedo=0)]), 37), "thickness"),
        (lambda _: behind_a_pane([{"type": "sphere"}]), "detail"),
        (lambda folder: behind_a_pane([cube_mesh(folder, 2)]), "detail"),
        (
            lambda _: behind_a_pane(
                [],
                [{"type": "metaballs", "balls": [{"center": [0] * 3, "radius": 1}], "sigma_t": 1}],
            ),
            "detail",
        ),
        (
            lambda _: (
                job([globe()], eye=(0, 4e7, 0), width=2e7)
                | {"volumes": [globe(10) | absorbing(0.1)]}
            ),
            "height",
        ),
    ],
)
def test_what_cannot_be_resolved_is_refused(kiln, make, unit):
    path = kiln.write_job(make(kiln.folder))
    for command in ("check", "render"):
        said = kiln.run(command, path.name, status=2).stderr
        line = int(said.split(":")[1])
        assert path.read_text().splitlines()[line - 1].startswith("- ")
        assert f"times its {unit}" in said


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(wide([{"type": "sphere", "radius": 9, "interior": DENSE}]), id="from inside"),
        pytest.param(wide([FLOOR, layer(8, 9, interior=DENSE)]), id="behind the camera"),
        pytest.param(
            wide([FLOOR, {"type": "sphere", "center": [0, 0, -1e8]}]), id="smaller than a pixel"
        ),
    ],
)
def test_what_does_not_show_is_not_refused(kiln, scene):
    kiln.run("check", kiln.write_job(scene))


@pytest.mark.parametrize(
    "fog",
    [
        {"transform": [{"rotate": {"axis": [1, 1, 0], "degrees": 50}}]},
        {"radius": 1.00001},
        {"transform": [{"scale": [0.5, 1, 2.000001]}]},
    ],
)
def test_fog_that_fills_a_ball_is_no_thin_atmosphere(kiln, fog):
    job = {
        "image": {"width": 16, "height": 16},
        "camera": {"from": [0, 0.3, 4], "to": [0, 0, 0], "fov": 35},
        "shapes": [{"type": "sphere", "material": "glass"}],
        "volumes": [{"type": "sphere", "sigma_t": 2} | fog],
    }
    kiln.run("check", kiln.write_job(job))


def far_pane(sigma_t):
    """The ball in the corner keeps the origin near the camera, 45,000 thicknesses from the pane."""
    tint = {"material": "none", "interior": {"sigma_t": sigma_t, "albedo": 0}}
    return {
        "image": {"width": 8, "height": 8},
        "camera": {"from": [0, 0, 0], "to": [0, 0, -1], "fov": 30},
        "lights": [{"type": "environment"}],
        "shapes": [
            {"type": "box", "min": [-500, -500, -900.02], "max": [500, 500, -900]} | tint,
            {"type": "sphere", "center": [0.25, 0.25, -1], "radius": 0.02},
        ],
        "probes": [{"name": "middle", "rect": [3, 3, 5, 5]}],
    }


def test_a_far_pane_is_within_the_stated_error_or_refused(kiln):
    assert_mean(kiln.render(far_pane(2)), np.exp(-0.04), probe="middle", tolerance=0.01)
    assert "its thickness" in kiln.run("check", kiln.write_job(far_pane(50)), status=2).stderr


def test_a_wide_boundary_around_a_pbrt_grid_is_harmless(kiln):
    scene = """WorldBegin
MakeNamedMedium "c" "string type" "uniformgrid" "float density" [1] "float scale" 10
    "integer nx" 1 "integer ny" 1 "integer nz" 1
MediumInterface "c" ""
Material "interface"
Shape "sphere" "float radius" 1e6
"""
    kiln.run("check", kiln.write_job(scene, "job.pbrt"))


def test_a_flat_face_of_a_pbrt_medium_is_no_thin_layer(kiln):
    scene = """WorldBegin
MakeNamedMedium "tea" "string type" "homogeneous"
MediumInterface "tea" ""
Translate 0 0 3
Shape "disk"
"""
    kiln.run("check", kiln.write_job(scene, "job.pbrt"))
