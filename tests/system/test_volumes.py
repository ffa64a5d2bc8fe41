"""Transmittance through every kind of volume, and what must not change it."""

import math

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import assert_mean, assert_means_agree
from volume_scenes import seen_against_sky, unit_cells, write_grid


def assert_depth(kiln, volumes, origin, target, depth, **view):
    result = kiln.render(seen_against_sky(volumes, origin, target, **view))
    assert_mean(result, np.exp(-np.asarray(depth, float)), precision=0.015, tolerance=1e-4)


def slab(low, high, sigma_t):
    return {"type": "slab", "axis": "z", "range": [low, high], "sigma_t": sigma_t}


def test_camera_inside_a_sphere(kiln):
    assert_depth(kiln, [{"type": "sphere", "radius": 2, "sigma_t": 0.5}], [0, 0, 0], [1, 0, 2], 1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("side", [9, -9])
def test_overlapping_slabs_add(kiln, order, side):
    assert_depth(kiln, [slab(0, 1, 1), slab(0.5, 2.5, 1)][::order], [0, 0, side], [0, 0, 0], 3)


def test_slabs_in_a_row_are_independent(kiln):
    assert_depth(kiln, [slab(0, 1, 1), slab(2, 3, 1)], [0, 0, 9], [0, 0, 0], 2)


@pytest.mark.parametrize("as_grid", [False, True])
def test_coloured_extinction(kiln, as_grid):
    shape = write_grid(kiln, np.ones((4, 3, 3))) if as_grid else slab(0, 4, 1)
    assert_depth(kiln, [shape | {"sigma_t": [0.125, 0.25, 0.5]}], [1, 1, 9], [1, 1, 0], [0.5, 1, 2])


@pytest.mark.parametrize("interpolation", ["linear", "nearest"])
@pytest.mark.parametrize(
    "voxel", [(7, 7, 7), (8, 8, 8), (9, 9, 9), (8, 3, 12), (3, 7, 16), (15, 16, 5)]
)
def test_one_voxel_on_a_brick_boundary(kiln, voxel, interpolation):
    density = np.zeros((24, 24, 24))
    density[0, 0, 0] = density[-1, -1, -1] = density[voxel[::-1]] = (
        1  # the corners keep the grid whole
    )
    grid = write_grid(kiln, density) | {"sigma_t": 1, "interpolation": interpolation}
    assert_depth(kiln, [grid], np.add(voxel, [0, 0, 50]), voxel, 1)


def test_a_metaball_has_its_defined_density(kiln):
    balls = [{"center": [0, 0, 0], "radius": 2}, {"center": [0.6, 0, 1], "radius": 1}]
    depth = 32 / 35 * (2 + (1 - 0.6**2) ** 3.5)
    assert_depth(
        kiln,
        [{"type": "metaballs", "balls": balls, "sigma_t": 0.5}],
        [0, 0, 9],
        [0, 0, 0],
        depth / 2,
    )


def test_a_grid_is_held_out_to_its_faces(kiln):
    grid = write_grid(kiln, np.array([[[1, 3]], [[2, 8]], [[4, 0]]])) | {"sigma_t": 0.1}
    assert_depth(kiln, [grid], [-0.49, 0.49, 9], [-0.49, 0.49, 0], 0.7)
    assert_depth(kiln, [grid], [0.25, 0, 9], [0.25, 0, 0], 0.8)
    assert_depth(kiln, [grid], [-0.51, 0, 9], [-0.51, 0, 0], 0)


def test_a_periodic_grid_wraps_in_interpolation(kiln):
    grid = write_grid(kiln, np.array([[[2.0, 0, 0, 0, 1]]])) | {
        "sigma_t": 1,
        "periodic": ["x", "y"],
    }
    assert_depth(kiln, [grid], [-35.25, 70, 9], [-35.25, 70, 0], 0.75 * 2 + 0.25)
    # A ray that crosses whole periods sees their mean.
    assert_depth(
        kiln, [grid | {"sigma_t": 0.05}], [55, 0, 1], [0, 0, 0], 0.05 * 0.6 * math.hypot(55, 1)
    )


@pytest.mark.parametrize(
    ("origin", "heading", "seen"),
    [
        ([0, 2, 0], [1, 0, 0.7], 1),  # in an empty layer
        ([0, 0, 2], [1, 0, 0], 1),  # along an empty row
        ([0, 4, 1.2], [-1, 0, 0], 0),
        ([0, 4, 0], [1, 0, 0.7], 0),
        ([0, 4, 3], [1, 0, 1], 1),  # along an empty diagonal
    ],
)
def test_level_rays_in_an_endless_grid_end(kiln, origin, heading, seen):
    density = np.zeros((4, 5, 4))
    density[1, [0, 4], 0] = 1
    grid = write_grid(kiln, density) | {
        "sigma_t": 0.1,
        "periodic": ["x", "z"],
        "interpolation": "nearest",
    }
    result = kiln.render(
        seen_against_sky([grid], origin, np.add(origin, heading), spp=1), "--passes", 2
    )
    assert np.all(result.mean == seen)


def test_a_grid_of_more_than_2_to_the_31_voxels(kiln):
    shape = (2100, 1030, 1030)
    with h5py.File(kiln.folder / "grid.h5", "w") as file:
        density = file.create_dataset(
            "density", shape, "f4", chunks=(64, 64, 64), compression="gzip"
        )
        density[0, 0, 0] = 5
        density[[3, 2099], 1029, 1029] = [0.25, 1]
    grid = unit_cells(shape) | {"sigma_t": 1, "interpolation": "nearest"}
    assert_depth(kiln, [grid], [1029, 1029, 3000], [1029, 1029, 0], 1.25)


def test_ten_thousand_volumes(kiln):
    places = [(x, y, z) for x in range(10) for y in range(10) for z in range(100)]
    spheres = [
        {"type": "sphere", "center": list(at), "radius": 0.25, "sigma_t": 0.01 * at[0] + 0.01}
        for at in places
    ]
    assert_depth(kiln, spheres, [3, 7, 200], [3, 7, 0], 2, spp=1024)


def test_turned_copies_of_one_grid(kiln):
    grid = write_grid(kiln, np.ones((1, 1, 1))) | {"sigma_t": 0.1}
    turns = [
        [{"rotate": {"axis": [0, 0, 1], "degrees": 10 * i}}, {"translate": [0, 0, 2 * i]}]
        for i in range(9)
    ]
    assert_depth(kiln, [grid | {"transform": turn} for turn in turns], [0, 0, 50], [0, 0, 0], 0.9)


def test_a_lossless_medium_that_fills_space_is_refused(kiln):
    grid = write_grid(kiln, np.ones((2, 2, 2))) | {"sigma_t": 1, "periodic": ["x", "y", "z"]}
    job = seen_against_sky([grid | {"albedo": 1}], [0, 0, 0], [0, 0, 1])
    assert "no path would end" in kiln.run("render", kiln.write_job(job), status=2).stderr
    glowing = seen_against_sky([grid | {"albedo": 0.5, "emission": 3}], [0, 0, 0], [0, 0, 1])
    assert_mean(kiln.render(glowing), 3, precision=0.01)


def random_volumes(kiln, random):
    """One of each kind, overlapping around the origin."""
    density = random.random(random.integers(1, 20, 3)) ** 4
    corners = {"min": [-1, -0.7, -0.8], "max": [0.9, 1, 0.6]}
    kinds = [
        {"type": "slab", "range": [-0.1, 0.05]},
        {"type": "box"} | corners,
        {"type": "sphere", "radius": 0.7},
        {
            "type": "metaballs",
            "balls": [
                {"center": random.normal(0, 0.4, 3).tolist(), "radius": 0.8} for _ in range(3)
            ],
        },
        {"type": "cumulus", "seed": int(random.integers(100))} | corners,
        write_grid(kiln, density)
        | corners
        | {"interpolation": str(random.choice(["linear", "nearest"]))},
    ]
    return [
        kind
        | {
            "sigma_t": random.uniform(0.2, 3, 3).tolist(),
            "phase": {"type": "hg", "g": float(random.uniform(-0.6, 0.9))},
            "transform": [
                {"scale": random.uniform(0.5, 1.5, 3).tolist()},
                {
                    "rotate": {
                        "axis": random.normal(size=3).tolist(),
                        "degrees": float(random.uniform(0, 360)),
                    }
                },
                {"translate": random.normal(0, 0.4, 3).tolist()},
            ],
        }
        for kind in kinds
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_random_white_scene_is_a_furnace(kiln, seed):
    random = np.random.default_rng(seed)
    volumes = [volume | {"albedo": 1} for volume in random_volumes(kiln, random)]
    job = seen_against_sky(
        volumes, random.normal(size=3), [0, 0, 0], width=2, pixels=(8, 8), spp=32
    )
    job["shapes"] = [
        {
            "type": "sphere",
            "radius": 0.3,
            "material": {"type": "diffuse", "albedo": 1},
            "center": [0, 1, 0],
        }
    ]
    assert_mean(kiln.render(job), 1, precision=0.01)


@pytest.mark.parametrize(
    ("seed", "scale", "distance"), [(10, 1, 1e6), (11, 1e-3, 0), (12, 1e5, 1e5)]
)
def test_moving_turning_and_scaling_a_scene_changes_nothing(kiln, seed, scale, distance):
    random = np.random.default_rng(seed)
    volumes = random_volumes(kiln, random)

    def render(factor, turn, offset, stream):
        steps = [
            {"scale": factor},
            {"rotate": {"axis": turn.tolist(), "degrees": math.degrees(np.linalg.norm(turn))}},
            {"translate": offset.tolist()},
        ]
        moved = [
            volume
            | {
                "albedo": 0.8,
                "sigma_t": [value / factor for value in volume["sigma_t"]],
                "transform": volume["transform"] + steps,
            }
            for volume in volumes
        ]
        turned = Rotation.from_rotvec(turn).apply
        view = {"width": 2 * factor, "pixels": (8, 8), "spp": 64, "up": turned([0, 1, 0])}
        job = seen_against_sky(moved, turned([1, 1, 4]) * factor + offset, offset, **view)
        job["lights"] = [
            {"type": "sun", "toward": turned([1, 2, 1]).tolist(), "irradiance": 1, "angle": 0}
        ]
        return kiln.render(job, "--seed", stream)

    at_home = render(1, np.array([0, 0, 2 * math.pi]), np.zeros(3), 1)
    assert_means_agree(
        at_home,
        render(scale, random.normal(size=3), distance * random.normal(size=3), 2),
        precision=0.03,
    )


@pytest.mark.parametrize("g", [0.5, 0.85])
def test_bare_boundaries_in_a_sunlit_medium_change_nothing(kiln, g):
    medium = {"sigma_t": 4, "albedo": 1, "phase": {"type": "hg", "g": g}}
    job = seen_against_sky([slab(0, 1, 4) | medium], [0, 0, 9], [0, 0, 0], spp=16384)
    job["lights"] = [{"type": "sun", "toward": [1, 0, 1], "irradiance": 1, "angle": 0}]
    plain = kiln.render(job)
    job["shapes"] = [
        {"type": "sphere", "radius": radius, "center": [0, 0, 1], "material": {"type": "none"}}
        for radius in (0.2, 0.4, 0.6, 0.8)
    ]
    assert_means_agree(kiln.render(job, "--seed", 2), plain, precision=0.01)
