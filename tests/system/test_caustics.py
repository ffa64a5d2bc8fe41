"""Small lights are found through mirrors and glass, flat or curved, and behind thick media."""

import os

import numpy as np
import pytest
from known_scenes import (
    FLOOR,
    SCENES,
    WHITE,
    Scene,
    integrating_sphere,
    lamp,
    lit_floor,
    looking_down,
    slab,
    sun,
    sun_through_smoke,
)
from mesh_scenes import write_ply
from random_scenes import medium, pick, point
from support import assert_mean, assert_means_agree, estimate
from waves import WATER, Waves, fresnel, unit

NO_LIGHT_PATHS = "sampling.techniques.light_paths=false"
WITH_AND_WITHOUT_LIGHT_PATHS = "sampling.light_paths_per_sample=1", NO_LIGHT_PATHS
SEEDS = range(int(os.environ.get("KILN_TEST_SEEDS", "3")))


def assert_pixels_hold(result, truth):
    """The mean is right, about 95% of the intervals hold, and the result says so."""
    assert "manifold_sampling" in result.attrs["techniques"]
    assert_mean(result, truth.mean(), precision=0.01, tolerance=1e-3)
    assert np.mean(abs(result.mean[..., 1] - truth) <= 2.04 * result.stderr[..., 1]) > 0.88
    assert result.attrs["trusted"]


@pytest.mark.parametrize(
    "name", ["mirror-sun", "mirror-star", "mirrored-tiny-lamp", "lamp-over-pool"]
)
def test_flat_mirrors_and_water(kiln, name):
    assert_pixels_hold(kiln.render(SCENES[name].at_size(16)), SCENES[name].truth(16))


def lamps_in_a_glass_ball(lamps, radius):
    job = integrating_sphere() | {"image": {"width": 16, "height": 16}}
    job["shapes"] += [*lamps, {"type": "sphere", "radius": radius, "material": "glass"}]
    return job | {"sampling": {"max_bounces": 2}}


@pytest.mark.parametrize("radius", [0.4, 0.004])
def test_a_black_filament_in_a_glass_ball(kiln, radius):
    """The 4% that the glass reflects goes back to the filament, and is absorbed."""
    job = lamps_in_a_glass_ball([lamp([0, 0, 0], 1e-4)], radius)
    assert_pixels_hold(kiln.render(job), np.full((16, 16), 0.96 * 0.5 / np.pi))


@pytest.mark.parametrize("hollow", [False, True], ids=["solid", "hollow"])
def test_a_white_lamp_in_a_glass_bulb(kiln, hollow):
    """Nothing absorbs but the wall. The glass focuses light back onto the lamp."""
    job = integrating_sphere() | {"image": {"width": 16, "height": 16}}
    job["shapes"] += [
        lamp([0, 0, 0], 0.002, WHITE),
        {"type": "sphere", "radius": 0.1, "material": "glass"},
    ]
    if hollow:
        job["shapes"].append(
            {"type": "sphere", "radius": 0.099, "material": {"type": "glass", "ior": 1}}
        )
    assert_pixels_hold(kiln.render(job), np.full((16, 16), 1 / np.pi))


def test_the_far_side_of_a_tiny_lamp_is_hidden(kiln):
    job = lamps_in_a_glass_ball([lamp([0, 0, 0], 1e-7) | {"two_sided": True}], 0.4)
    assert_pixels_hold(kiln.render(job), np.full((16, 16), 0.96 * 0.5 / np.pi))


@pytest.mark.parametrize("turned", [False, True], ids=["outward", "inward"])
@pytest.mark.parametrize("in_glass", [False, True], ids=["bare", "in-glass"])
def test_the_inside_of_a_tiny_mesh_lamp_is_hidden(kiln, turned, in_glass):
    """An octahedron of area 4 sqrt(3) r^2 that emits on both sides, against one that does not."""
    signs = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
    faces = np.array([np.diag(sign)[:: sign.prod()] for sign in signs])

    def render(faces, two_sided):
        mesh = {"type": "mesh", "file": write_ply(kiln.folder / "lamp.ply", 1e-6 * faces)}
        job = lamps_in_a_glass_ball([mesh | {"emission": 1e12, "two_sided": two_sided}], 0.4)
        job["shapes"] = job["shapes"][: 2 + in_glass]
        return kiln.render(job | {"image": {"width": 6, "height": 6}}, "--seed", int(two_sided))

    both = render(faces[:, ::-1] if turned else faces, True)
    assert_means_agree(both, render(faces, False), precision=0.02)


def point_light(position):
    return {"type": "point", "position": position, "intensity": 1}


def wall(x, material):
    return {"type": "plane", "point": [x, 0, 0], "normal": [1, 0, 0], "material": material}


def beside_walls(shapes, lights, size=16):
    job = {"camera": looking_down(0.1, 0.5), "lights": lights, "shapes": shapes}
    return job | {"image": {"width": size, "height": size}}


def test_a_point_light_between_two_mirrors(kiln):
    """Its images of over six reflections give 10% of the light."""
    mirror = {"type": "mirror", "albedo": 0.95}
    job = beside_walls(
        [FLOOR, wall(-0.3, mirror), wall(0.3, mirror)], [point_light([0.1, 0, 2.5])], 8
    )

    def radiance(x, y):
        images = {k: [0.6 * k + 0.1 * (-1) ** k, 0, 2.5] for k in range(-200, 201)}
        return sum(0.95 ** abs(k) * lit_floor(x / 4, y / 4, at) for k, at in images.items())

    assert_mean(kiln.render(job), Scene(job, radiance).truth(8).mean(), precision=0.012)


@pytest.mark.parametrize("light", [point_light([0.3, 0, 1]), lamp([0.3, 0, 1], 0.001)])
def test_the_reflection_in_a_coat(kiln, light):
    job = beside_walls([FLOOR, wall(-0.5, {"type": "coated", "albedo": 0})], [])
    job["lights" if light["type"] == "point" else "shapes"].append(light)

    def radiance(x, y):
        x, y = x / 4, y / 4
        reflected = fresnel((x + 1.3) / np.sqrt((x + 1.3) ** 2 + y**2 + 1), 1.5)
        return lit_floor(x, y, [0.3, 0, 1]) + reflected * lit_floor(x, y, [-1.3, 0, 1])

    assert_mean(
        kiln.render(job, "--set", NO_LIGHT_PATHS),
        Scene(job, radiance).truth(16).mean(),
        precision=2e-4,
    )


def test_rough_glass_is_lit_from_behind_by_way_of_a_mirror(kiln):
    sheet = FLOOR | {"material": {"type": "glass", "alpha": 0.6}}
    light, image = point_light([0.3, 0, -2]), point_light([-0.9, 0, -2])
    mirrored = kiln.render(beside_walls([sheet, wall(-0.3, "mirror")], [light]))
    assert_means_agree(
        mirrored, kiln.render(beside_walls([sheet], [light, image])), precision=0.003
    )


def test_parallel_light_reaches_late_collisions_by_way_of_a_mirror(kiln):
    """Light of over 64 bounces is about a sixth of what this slab reflects."""
    scene = slab(64, g=0)
    job = scene.at_size(8) | {"shapes": [wall(-1.5, "mirror")]}
    assert_mean(
        kiln.render(job, "--set", NO_LIGHT_PATHS), 2 * scene.radiance(0, 0), precision=0.025
    )


@pytest.mark.parametrize(("material", "height"), [("mirror", 0.6), ("glass", 1.5)])
def test_shading_normals_that_are_bent_and_rays_that_are_mirrored(kiln, material, height):
    """The normals lean by about 55 degrees. Plain paths find a lamp in the light's place."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) - 0.5
    normals = np.c_[0.8 * corners[:, 0] - 1.5, corners[:, 1], np.ones(6)]
    sheet = write_ply(kiln.folder / "sheet.ply", np.c_[4 * corners, np.ones(6)], unit(normals))
    job = {
        "image": {"width": 8, "height": 8},
        "sampling": {"max_bounces": 2, "spp_per_pass": 256},
        "camera": looking_down(0.1, 4),
        "shapes": [FLOOR, {"type": "mesh", "file": sheet, "material": material}],
    }
    lit = job | {"lights": [point_light([1, 0, height])]}
    results = [kiln.render(lit, "--set", setting) for setting in WITH_AND_WITHOUT_LIGHT_PATHS]
    job["shapes"].append(lamp([1, 0, height], 0.15, "none"))
    plain = kiln.render(job, "--set", "sampling.integrator=plain", "--spp-per-pass", 2048)
    for result in results:
        assert_means_agree(result, plain, precision=0.06)


def test_a_point_light_in_a_bulb_too_small_for_single_precision_is_refused(kiln):
    job = lamps_in_a_glass_ball([], 1e-5) | {"lights": [point_light([0, 0, 0])]}
    assert (
        "too small for single precision" in kiln.run("check", kiln.write_job(job), status=2).stderr
    )


@pytest.mark.parametrize("setting", WITH_AND_WITHOUT_LIGHT_PATHS)
def test_omitted_caustics_are_only_those_of_lights_of_no_size(kiln, setting):
    job = beside_walls(
        [FLOOR, wall(-0.5, "mirror"), lamp([0, 0, 1], 1e-3)], [point_light([1, 0, 1])]
    )
    result = kiln.render(job | {"sampling": {"omit_point_caustics": True}}, "--set", setting)
    sources = [0, 0, 1], [-1, 0, 1], [1, 0, 1]
    scene = Scene(job, lambda x, y: sum(lit_floor(x / 4, y / 4, at) for at in sources))
    assert_mean(result, scene.truth(16).mean(), precision=0.01)


def test_the_audit_meets_many_lamps_behind_glass(kiln):
    """Its scene has no lights to sample, and once looked these up past the end of their table."""
    places = (np.indices((16, 16)).reshape(2, -1).T - 7.5) / 40
    job = lamps_in_a_glass_ball([lamp([*at, 0], 0.003) for at in places.tolist()], 0.5)
    result = kiln.render(job)
    assert "manifold_sampling" in result.attrs["techniques"]
    plain = kiln.render(job, "--set", "sampling.integrator=plain", "--spp-per-pass", 128)
    assert_means_agree(result, plain, precision=0.05)


@pytest.mark.parametrize(
    ("kernel", "aperture", "distant"), [("box", 0, True), ("tent", 0.3, False)]
)
def test_the_glint_on_a_mirror_ball(kiln, kernel, aperture, distant):
    """One camera ray in 100,000 would meet it. The ball of radius 1 reflects the intensity E / 4,
    as if from foci cos(45) / 2 and 1 / (2 cos(45)) behind the point of reflection."""
    job = {
        "image": {"width": 4, "height": 4, "filter": kernel},
        "sampling": {"spp_per_pass": 2048},
        "camera": {"from": [0, 0, 50], "to": [0, 0, 0], "fov": 4, "aperture": aperture},
        "lights": [sun([1, 0.2, 0])] if distant else [],
        "shapes": [{"type": "sphere", "material": "mirror"}],
    }
    if not distant:
        job["shapes"].append(lamp([1000, 200, 0], 1) | {"emission": 1.04e6 / np.pi})
    flux = 0.25 / (50 * (50 - 0.5**0.5 / 2))
    assert_mean(kiln.render(job), flux / (2 * np.tan(np.radians(2))) ** 2, precision=0.025)


@pytest.mark.parametrize("setting", WITH_AND_WITHOUT_LIGHT_PATHS)
def test_a_lamp_seen_through_its_bulb(kiln, setting):
    """A black lamp at the centre of a ball sends 0.96 I to the camera, 0.8 away."""
    job = lamps_in_a_glass_ball([lamp([0, 0, 0], 1e-3)], 0.1)
    job["shapes"][0]["material"] = {"albedo": 0.001}
    job["camera"] = {"from": [0, 0, 0.8], "to": [0, 0, 0], "fov": 20}
    job["image"] = {"width": 15, "height": 15}
    result = kiln.render(job, "--set", setting, "--spp-per-pass", 128)
    assert_mean(result, 0.96 / (0.8 * 2 * np.tan(np.radians(10))) ** 2, precision=0.05)


def test_several_suns_behind_a_window(kiln):
    job = SCENES["sun-through-window"].at_size(16)
    slopes = [0, 0.5, -1.5]
    job["lights"] = [sun([slope, 0, 1], angle=0.1) for slope in slopes]
    cosines = 1 / np.hypot(1, slopes)
    once = fresnel(cosines, 1.5)
    irradiance = np.sum(cosines * (1 - once) / (1 + once))
    assert_pixels_hold(kiln.render(job), np.full((16, 16), 0.5 / np.pi * irradiance))


def pool(folder, waves, light, camera_height, max_bounces):
    water = {
        "type": "mesh",
        "file": waves.write(folder),
        "material": {"type": "glass", "ior": WATER},
    }
    return {
        "image": {"width": 16, "height": 16},
        "sampling": {"max_bounces": max_bounces},
        "camera": looking_down(camera_height, 1),
        "lights": [light],
        "shapes": [FLOOR, water],
    }


@pytest.mark.parametrize(("steepness", "angle"), [(0.4, 0.05), (1, 0)], ids=["mild", "folded"])
def test_a_floor_under_waves(kiln, steepness, angle):
    waves, light = Waves(steepness, depth=1), sun([0, 0, 1], angle)
    job = pool(kiln.folder, waves, light, 0.1, 2)
    assert_pixels_hold(kiln.render(job), 0.5 / np.pi * waves.irradiance(light, 16))


def test_a_floor_seen_through_waves(kiln):
    """The sun is too low for its glints to be seen."""
    waves, light = Waves(0.4, depth=1), sun([0, 0.7, 1])
    result = kiln.render(pool(kiln.folder, waves, light, 2, 3))
    floor = 0.5 / np.pi * waves.irradiance(light, 128)
    assert_pixels_hold(result, waves.seen_from_above(floor, 16))


def write_lumpy_ball(folder, steps=12):
    """A closed mesh whose smooth normals are not those of any surface near it."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
    cells = np.stack(np.meshgrid(np.arange(steps), np.arange(2 * steps)), -1).reshape(-1, 1, 2)
    down, around = np.moveaxis((cells + corners) * np.pi / steps, -1, 0)
    ball = np.stack(
        [np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], -1
    )
    ball = ball.round(9) + 0.0
    return write_ply(folder / "ball.ply", ball, ball + 0.15 * np.sin(4 * ball[..., [1, 2, 0]]))


def caustic_scene(folder, seed):
    """A floor whose light comes mostly through or off one specular body. The light is only just
    small enough for manifold sampling, so that paths also find it, and both weights matter."""
    random = np.random.default_rng(seed)
    mesh = {"type": "mesh", "file": write_lumpy_ball(folder)}
    bodies = [{"type": "sphere"}, mesh, {"type": "box", "min": [-0.8] * 3, "max": [0.8] * 3}, mesh]
    body = bodies[seed % 4] | {"material": {"type": "glass", "ior": random.uniform(1.2, 1.8)}}
    body["transform"] = [
        {"scale": random.uniform([1, 1, 0.4], [1.5, 1.5, 0.8]).tolist()},
        {"rotate": {"axis": point(random), "degrees": random.uniform(0, 25)}},
        {"translate": [0, 0, 1.6]},
    ]
    if random.integers(2):
        body["interior"] = medium(random, 0.7) | {"sigma_t": [0.2, 0.4, 0.8]}
    mirror = pick(random, {"type": "mirror"}, {"type": "metal", "albedo": [0.9, 0.7, 0.5]})
    beside = pick(random, {"type": "sphere"}, mesh) | {
        "material": mirror,
        "transform": [{"scale": [0.6, 1.5, 1]}, {"translate": [2.2, 0, 1]}],
    }
    ground = pick(
        random,
        {"albedo": 0.5},
        {"type": "metal", "albedo": 0.8, "alpha": 0.5},
        {"type": "coated", "albedo": 0.5},
    )
    job = {
        "image": {"width": 8, "height": 8},
        "sampling": {"passes": 32, "spp_per_pass": 256, "max_bounces": int(random.integers(3, 9))},
        "camera": looking_down(0.3, 1.6),
        "shapes": [FLOOR | {"material": ground}, body, beside],
    }
    if random.integers(3) == 0:
        fog = {"type": "sphere", "radius": 2.5, "material": "none"}
        job["shapes"].append(fog | {"interior": medium(random, 0.9) | {"sigma_t": 0.4}})
    at = {"transform": [{"scale": [0.1, 0.15, 0.12]}, {"translate": [*point(random, 0.5)[:2], 4]}]}
    lamps = [{"type": "sphere"}, {"type": "box", "min": [-1] * 3, "max": [1] * 3}, mesh]
    lamps.append({"type": "disk", "normal": [0, 0.3, -1]})
    if seed % 3:
        job["shapes"].append(pick(random, *lamps) | at | {"emission": 100})
    if seed % 3 != 1:
        job["lights"] = [sun([*point(random, 0.2)[:2], 1], angle=4.5)]
    return job


@pytest.mark.parametrize("seed", SEEDS)
def test_curved_bodies_agree_with_the_plain_integrator(kiln, seed):
    job = caustic_scene(kiln.folder, seed)
    result = kiln.render(job)
    plain = kiln.render(job, "--set", "sampling.integrator=plain", "--spp-per-pass", 1024)
    assert "manifold_sampling" in result.attrs["techniques"]
    (mean, error, _), (other, other_error, _) = estimate(result), estimate(plain)
    print(f"ratio {mean[1] / other[1]:.4f} +- {np.hypot(error, other_error)[1] / other[1]:.4f}")
    assert_means_agree(result, plain, precision=0.06)


@pytest.mark.parametrize("depth", [12, 25])
def test_the_direct_beam_is_exact_through_a_slab(kiln, depth):
    scene = sun_through_smoke(depth)
    result = kiln.render(scene.at_size(4))
    np.testing.assert_allclose(result.mean, scene.radiance(0, 0), rtol=1e-4)
    assert result.attrs["trusted"]


@pytest.mark.parametrize("angle", [0, 1e-5, 1e-4])
def test_parallel_sunlight_behind_a_window(kiln, angle):
    scene = SCENES["sun-through-window"]
    job = scene.at_size(16) | {"lights": [sun([0, 0, 1], angle=angle)]}
    assert_pixels_hold(kiln.render(job), scene.truth(16))
