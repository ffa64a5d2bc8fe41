"""Paths from the lights, and photon gathering. More of them are asked for than would pay, so that
they bring most of the light. KILN_TEST_EFFORT multiplies the samples of the comparisons."""

import os

import numpy as np
import pytest
from agreement import techniques_of
from mesh_scenes import write_ply
from random_scenes import sky_map
from scipy import stats
from support import FALSE_ALARM, REPOSITORY, assert_mean, assert_within_error

EFFORT = int(os.environ.get("KILN_TEST_EFFORT", "1"))
PASSES = 32
MANY = {"passes": PASSES, "spp_per_pass": 8 * EFFORT, "light_paths_per_sample": 16}
LOOK = {"from": [0.3, 0.2, 1.2], "to": [0, -0.2, 0]}
CAMERAS = {
    "perspective": LOOK | {"fov": 70},
    "lens": LOOK | {"fov": 70, "aperture": 0.15, "focus": 1},
    "orthographic": LOOK | {"type": "orthographic", "width": 1.6},
    "fisheye": LOOK | {"type": "fisheye", "fov": 220},
    "panorama": LOOK | {"type": "panorama"},
}
WALLS = {"type": "sphere", "radius": 2, "material": {"albedo": 0.5}}
LAMP = {"type": "sphere", "center": [-0.6, 0.8, 0], "radius": 0.3, "emission": 10}
BALL = {"type": "sphere", "center": [0.1, -0.3, -0.1], "radius": 0.45}
MIRROR = {"type": "quad", "corner": [-1, -1, -1], "u": [2, 0, 0], "v": [0, 1.5, 0.2]}
FOG = {"sigma_t": [0.5, 1, 1.5], "albedo": [0.9, 0.7, 0.8], "phase": {"g": 0.5}}


def room(*shapes, camera="perspective", **more):
    job = {"image": {"width": 12, "height": 12}, "camera": CAMERAS[camera]}
    return job | {"shapes": [WALLS, *shapes]} | more


def blocks(result):
    """Each pass's means over blocks of 3 x 3 pixels, and over the whole image."""
    passes = result["passes/image"].sum(axis=-1)
    count, height, width = passes.shape
    means = passes.reshape(count, height // 3, 3, width // 3, 3).mean(axis=(2, 4))
    return np.column_stack([means.reshape(count, -1), passes.mean(axis=(1, 2))])


def assert_agrees_with_plain(kiln, job, *techniques, sampling=None):
    job = job | {"image": job["image"] | {"keep_passes": True}}
    sampling = {"max_bounces": 6} | (sampling or {})
    both = kiln.render(job | {"sampling": MANY | sampling}, "--seed", 1)
    assert {"light_paths", *techniques} <= set(techniques_of(both))
    plain = {"passes": PASSES, "spp_per_pass": 128 * EFFORT, "integrator": "plain"}
    first, second = blocks(both), blocks(kiln.render(job | {"sampling": plain | sampling}))
    lit = second.mean(axis=0) > 0
    test = stats.ttest_ind(first[:, lit], second[:, lit], equal_var=False)
    shares = first.mean(axis=0)[lit] / second.mean(axis=0)[lit] - 1
    print(
        f"mean {shares[-1]:+.2%}, t {test.statistic[-1]:+.1f}; blocks {np.std(test.statistic):.1f}"
    )
    assert test.pvalue.min() > FALSE_ALARM / lit.sum()
    assert abs(shares[-1] / test.statistic[-1]) < 0.015, "too noisy to tell"


@pytest.mark.parametrize(
    ("camera", "image"),
    [
        ("perspective", {}),
        ("lens", {"filter": "tent", "scale": 2}),
        ("orthographic", {"filter": "gaussian", "crop": [2, 1, 9, 7]}),
        ("fisheye", {"filter": {"type": "box", "radius": 0.3}, "crop": [3, 3, 9, 9]}),
        ("panorama", {"filter": {"type": "tent", "radius": 2.5}}),
    ],
)
def test_every_camera_and_filter_in_an_integrating_sphere(kiln, camera, image):
    job = room(camera=camera, lights=[{"type": "point", "position": [0, 0, 0], "intensity": 4}])
    job["image"] |= image
    result = kiln.render(job | {"sampling": MANY})
    assert "light_paths" in techniques_of(result)
    exact = image.get("scale", 1) / np.pi  # a / (1 - a) x I / (pi R^2)
    assert_mean(result, exact, precision=0.01)
    assert_within_error(result.mean, result.stderr, exact, passes=PASSES, precision=0.1)


@pytest.mark.parametrize("camera", CAMERAS)
def test_every_camera_sees_a_caustic_where_it_is(kiln, camera):
    job = room(LAMP, BALL | {"material": "glass"}, MIRROR | {"material": "mirror"}, camera=camera)
    job["image"]["filter"] = "tent"
    gathering = [] if camera == "orthographic" else ["photon_gathering"]
    assert_agrees_with_plain(kiln, job, *gathering)


@pytest.mark.parametrize(
    "material",
    [
        {"type": "glass", "alpha": 0.3},
        {"type": "metal", "alpha": 0.3, "albedo": [0.9, 0.6, 0.3]},
        {"type": "coated", "albedo": 0.5},
    ],
    ids=lambda material: material["type"],
)
def test_materials(kiln, material):
    assert_agrees_with_plain(kiln, room(LAMP, BALL | {"material": material}))


def octahedron(kiln):
    """Its shading normals are those of a sphere, and so up to 55 degrees off."""
    corners = np.array([np.diag([x, y, z]) for x in (1, -1) for y in (1, -1) for z in (1, -1)])
    corners = np.array([face if np.linalg.det(face) > 0 else face[::-1] for face in corners])
    write_ply(kiln.folder / "octahedron.ply", 0.7 * corners + [0.1, -0.4, -0.2], corners)
    return "octahedron.ply"


@pytest.mark.parametrize("material", ["diffuse", "glass"])
def test_shading_normals(kiln, material):
    mesh = {"type": "mesh", "file": octahedron(kiln), "material": material}
    assert_agrees_with_plain(kiln, room(LAMP, mesh))


def test_lamps_of_every_form(kiln):
    lamps = [
        {
            "type": "quad",
            "corner": [-0.8, 0, 0],
            "u": [0.3, 0, 0],
            "v": [0, 0.3, 0],
            "two_sided": True,
        },
        {"type": "disk", "center": [0, 1, 0], "normal": [0, 1, 0.2], "radius": 0.3},
        {"type": "box", "min": [0.4, -0.2, -0.5], "max": [0.6, 0, -0.2]},
        {
            "type": "mesh",
            "file": octahedron(kiln),
            "transform": [{"scale": 0.3}],
            "material": "none",
        },
    ]
    job = room(*(lamp | {"emission": 5} for lamp in lamps), MIRROR | {"material": "mirror"})
    job["lights"] = [{"type": "point", "position": [0.5, 1, 1], "intensity": 0.3}]
    assert_agrees_with_plain(kiln, job, sampling={"omit_point_caustics": True})


def test_media_around_the_lamp_the_glass_and_the_camera(kiln):
    shapes = [
        BALL | {"material": "glass", "interior": FOG},
        {
            "type": "sphere",
            "center": LAMP["center"],
            "radius": 0.45,
            "material": "none",
            "interior": FOG,
        },
    ]
    job = room(LAMP, *shapes, volumes=[{"type": "sphere", "radius": 1.5, "sigma_t": 0.3}])
    assert_agrees_with_plain(kiln, job, "photon_gathering")


def test_distant_lights_over_an_endless_ground_and_through_a_slab(kiln):
    job = room() | {"camera": {"from": [1, 2, 4], "to": [0, -0.4, 0], "fov": 25}}
    job["shapes"] = [{"type": "plane", "point": [0, -0.8, 0], "normal": [0, 1, 0]}]
    job["shapes"].append(BALL | {"material": "glass"})
    job["volumes"] = [{"type": "slab", "range": [-0.5, 3], "sigma_t": 0.2, "albedo": 0}]
    job["lights"] = [
        {"type": "sun", "toward": [-1, 1, 0], "irradiance": 3, "angle": 30},
        sky_map(kiln, np.random.default_rng(0)),
    ]
    assert_agrees_with_plain(kiln, job, "photon_gathering")


PBRT = """
LookAt 0.3 0.2 1.2  0 -0.2 0  0 1 0
Camera "perspective" "float fov" 70
Film "rgb" "integer xresolution" 12 "integer yresolution" 12
Integrator "volpath" "integer maxdepth" 6
WorldBegin
MakeNamedMedium "fog" "string type" "homogeneous" "rgb sigma_a" [.2 .2 .2] "rgb sigma_s" [1 1 1]
Shape "sphere" "float radius" 2
AttributeBegin
  AreaLightSource "diffuse" "rgb L" [10 10 10]
  Translate -0.6 0.8 0
  Shape "sphere" "float radius" 0.3
AttributeEnd
"""


def pbrt_pair(kiln, shapes):
    path = kiln.folder / "room.pbrt"
    path.write_text(PBRT + shapes)
    common = ("--set", "image.keep_passes=true", "--overwrite", "--spp-per-pass")
    many = ("--set", "sampling.light_paths_per_sample=16")
    both = kiln.render(path, *common, 4 * EFFORT, *many, "--seed", 1)
    plain = kiln.render(path, *common, 128 * EFFORT, "--set", "sampling.integrator=plain")
    test = stats.ttest_ind(blocks(both), blocks(plain), equal_var=False)
    print(f"t {test.statistic[-1]:+.1f}; blocks {np.std(test.statistic):.1f}")
    assert test.pvalue.min() > FALSE_ALARM / len(test.pvalue)
    return both


@pytest.mark.parametrize("material", ["diffuse", "dielectric", "coateddiffuse"])
def test_normals_as_pbrt_takes_them(kiln, material):
    shapes = f'Material "{material}" Shape "plymesh" "string filename" "{octahedron(kiln)}"'
    assert "light_paths" in techniques_of(pbrt_pair(kiln, shapes))


@pytest.mark.parametrize("closed", [True, False])
def test_media_that_pbrt_leaves_open_get_no_light_paths(kiln, closed):
    """Behind a lone face, the medium depends on where a path came from."""
    shape = '"sphere" "float radius" 0.5' if closed else '"disk" "float radius" 0.5'
    result = pbrt_pair(kiln, f'MediumInterface "fog" "" Material "interface" Shape {shape}')
    assert ("light_paths" in techniques_of(result)) == closed


def test_all_the_light_of_a_point_deep_in_fog_comes_out(kiln):
    """From afar, the ball has the point's intensity, less the unscattered exp(-15)."""
    job = {
        "image": {"width": 12, "height": 12},
        "camera": {"type": "orthographic", "from": [0, 0, 4], "to": [0, 0, 0], "width": 2},
        "lights": [{"type": "point", "position": [0, 0, 0], "intensity": 4}],
        "volumes": [{"type": "sphere", "sigma_t": 15, "phase": {"g": 0.7}}],
    }
    result = kiln.render(job)
    assert "light_paths" in techniques_of(result)
    assert "equiangular" not in techniques_of(result)
    assert_mean(result, 1, precision=0.01)
    assert result.attrs["trusted"]


@pytest.mark.parametrize("name", ["light_paths", "photon_gathering"])
def test_the_switches(kiln, name):
    job = room(LAMP, BALL | {"material": "glass"}, sampling=MANY | {"passes": 2})
    without = kiln.render(job, "--set", f"sampling.techniques.{name}=false")
    assert name in set(techniques_of(kiln.render(job))) - set(techniques_of(without))


def test_a_lamp_in_a_shade_gets_light_paths_and_the_cornell_box_none(kiln):
    small = ("--set", "image.width=32", "--set", "image.height=24", "--set", "probes=[]")
    shade = kiln.render(REPOSITORY / "bench" / "lamp-in-shade.yaml", *small)
    assert "light_paths" in techniques_of(shade)
    assert shade.attrs["trusted"]
    box = kiln.render(REPOSITORY / "jobs" / "cornell-box.yaml", *small, "--passes", 2)
    assert "light_paths" not in techniques_of(box)
