"""Small lights are found through mirrors and glass, flat or curved, and behind thick media."""

import os

import numpy as np
import pytest
from known_scenes import (
    FLOOR,
    SCENES,
    integrating_sphere,
    lamp,
    looking_down,
    sun,
    sun_through_smoke,
)
from mesh_scenes import write_ply
from random_scenes import medium, pick, point
from support import assert_mean, assert_means_agree, estimate

WATER = 1.33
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


def test_the_far_side_of_a_tiny_lamp_is_hidden(kiln):
    job = lamps_in_a_glass_ball([lamp([0, 0, 0], 1e-7) | {"two_sided": True}], 0.4)
    assert_pixels_hold(kiln.render(job), np.full((16, 16), 0.96 * 0.5 / np.pi))


def test_the_audit_meets_many_lamps_behind_glass(kiln):
    """Its scene has no lights to sample, and once looked these up past the end of their table."""
    places = (np.indices((16, 16)).reshape(2, -1).T - 7.5) / 40
    job = lamps_in_a_glass_ball([lamp([*at, 0], 0.003) for at in places.tolist()], 0.5)
    result = kiln.render(job)
    assert "manifold_sampling" in result.attrs["techniques"]
    plain = kiln.render(job, "--set", "sampling.integrator=plain", "--spp-per-pass", 128)
    assert_means_agree(result, plain, precision=0.05)


def test_several_suns_behind_a_window(kiln):
    job = SCENES["sun-through-window"].at_size(16)
    slopes = [0, 0.5, -1.5]
    job["lights"] = [sun([slope, 0, 1], angle=0.1) for slope in slopes]
    cosines = 1 / np.hypot(1, slopes)
    once = fresnel(cosines, 1.5)
    irradiance = np.sum(cosines * (1 - once) / (1 + once))
    assert_pixels_hold(kiln.render(job), np.full((16, 16), 0.5 / np.pi * irradiance))


def fresnel(cosine, ior):
    inside = np.sqrt(1 - (1 - cosine**2) / ior**2)
    s = (cosine - ior * inside) / (cosine + ior * inside)
    p = (ior * cosine - inside) / (ior * cosine + inside)
    return (s**2 + p**2) / 2


def wave_normals(x, y, steepness):
    """Of period 1 each way, and not of unit length."""
    return np.stack(
        [steepness * np.sin(2 * np.pi * x), steepness * 0.6 * np.sin(2 * np.pi * y), 1 + 0 * x], -1
    )


def write_waves(folder, steepness, steps=16):
    """Level water at z = 1, whose normals wave. Each varies along one axis, so they interpolate as
    in `wave_caustic`."""
    edges = np.arange(-2 * steps, 2 * steps) / steps
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) / steps
    at = np.stack(np.meshgrid(edges, edges), -1).reshape(-1, 1, 2) + corners
    points = np.concatenate([at, np.ones_like(at[..., :1])], -1)
    normals = wave_normals(at[..., 0], at[..., 1], steepness)
    return write_ply(
        folder / "waves.ply", points, normals / np.linalg.norm(normals, axis=-1, keepdims=True)
    )


def wave_caustic(steepness, size, steps=16, rays=800):
    """The irradiance of a floor 1 below, from a sun overhead, by counting refracted rays."""
    random = np.random.default_rng(0)
    x, y = ((np.indices((rays, rays)) + random.random((2, rays, rays))) / rays).reshape(2, -1)
    (i, u), (j, v) = np.divmod(x * steps, 1), np.divmod(y * steps, 1)

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def corner(across, up):
        return unit(wave_normals((i + across) / steps, (j + up) / steps, steepness))

    high, low = np.maximum(u, v)[:, None], np.minimum(u, v)[:, None]
    normal = unit(
        (1 - high) * corner(0, 0) + (high - low) * corner(u > v, u <= v) + low * corner(1, 1)
    )
    cos_air = normal[:, 2]
    cos_water = np.sqrt(1 - (1 - cos_air**2) / WATER**2)
    ray = np.array([0, 0, -1]) / WATER + (cos_air / WATER - cos_water)[:, None] * normal
    # Radiance is conserved about the shading normal, which need not conserve the flux.
    flux = (1 - fresnel(cos_air, WATER)) * cos_air * -ray[:, 2] / cos_water
    landed = (np.stack([x, y], -1) + ray[:, :2] / -ray[:, 2:] + 0.5) % 1
    counts = np.histogram2d(1 - landed[:, 1], landed[:, 0], size, [[0, 1]] * 2, weights=flux)[0]
    return counts * size**2 / rays**2


@pytest.mark.parametrize("steepness", [0.4, 1.0], ids=["mild", "folded"])
def test_a_floor_under_waves(kiln, steepness):
    water = {"type": "mesh", "file": write_waves(kiln.folder, steepness)}
    job = {
        "image": {"width": 16, "height": 16},
        "sampling": {"max_bounces": 2},
        "camera": looking_down(0.1, 1),
        "lights": [sun([0, 0, 1], angle=0.05)],
        "shapes": [FLOOR, water | {"material": {"type": "glass", "ior": WATER}}],
    }
    assert_pixels_hold(kiln.render(job), 0.5 / np.pi * wave_caustic(steepness, 16))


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
