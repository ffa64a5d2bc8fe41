"""pbrt's conventions, on scenes with exact answers."""

import math

import numpy as np
import pytest
from PIL import Image
from support import assert_mean, assert_same_image

SKY = 'LightSource "infinite"\n'
BLACK = 'Material "diffuse" "rgb reflectance" [0 0 0]\n'
LAMP = BLACK + 'AreaLightSource "diffuse"\n'
CORNERS = '"point3 P" [-9 -9 0  9 -9 0  9 9 0  -9 9 0]'
FLOOR = f'Shape "trianglemesh" {CORNERS} "integer indices" [0 1 2  0 2 3]\n'
NORMALS_DOWN = '"normal N" [0 0 -1  0 0 -1  0 0 -1  0 0 -1]\n'
SQUARE = 'Shape "bilinearmesh" "point3 P" [-1 -1 0  1 -1 0  -1 1 0  1 1 0]\n'
FROM_ABOVE = "LookAt 0 0 5  0 0 0  0 1 0\n"
WHOLE = FROM_ABOVE + 'Camera "orthographic"\n'
NARROW = FROM_ABOVE + 'Camera "orthographic" "float screenwindow" [-1e-3 1e-3 -1e-3 1e-3]\n'
INK = 'MakeNamedMedium "ink" "rgb sigma_a" [.25 .5 1] "rgb sigma_s" [0 0 0] "string type" '
INK_SIGMA = np.array([0.25, 0.5, 1])
INK_BALL = 'Material "interface" MediumInterface "ink" "" Shape "sphere"\n'


def render(kiln, world, *arguments, head=NARROW, size=(2, 2), spp=256, **options):
    film = f'Film "rgb" "integer xresolution" {size[0]} "integer yresolution" {size[1]}\n'
    scene = kiln.write_job(f'{film}PixelFilter "box"\n{head}WorldBegin\n{world}', "scene.pbrt")
    return kiln.render(scene, "--passes", 16, "--spp-per-pass", spp, *arguments, **options)


@pytest.mark.parametrize(("mirror", "column"), [("", 0), ("Scale -1 1 1\n", 1)])
def test_camera_space_is_left_handed(kiln, mirror, column):
    result = render(kiln, LAMP + "Translate 1 1 0 " + SQUARE, head=mirror + WHOLE)
    expected = np.zeros((2, 2))
    expected[0, column] = 1
    np.testing.assert_allclose(result.mean[..., 0], expected, atol=1e-3)


@pytest.mark.parametrize("override", ["image.width=8", "image.height=8"])
def test_fov_spans_the_shorter_side_of_the_image_as_overridden(kiln, override):
    head = FROM_ABOVE + 'Camera "perspective" "float fov" 90\n'
    result = render(
        kiln, LAMP + "Scale 2.5 2.5 1 " + SQUARE, "--set", override, head=head, size=(4, 4)
    )
    assert_mean(result, 1 / 8, tolerance=1e-3)


@pytest.mark.parametrize(("depth", "expected"), [(0, 1), (1, 1.5), (3, 1.875)])
def test_maxdepth_counts_scattering_events(kiln, depth, expected):
    room = 'AreaLightSource "diffuse" ReverseOrientation Shape "sphere" "float radius" 9'
    head = NARROW + f'Integrator "path" "integer maxdepth" {depth}\n'
    assert_mean(render(kiln, room, head=head), expected, tolerance=1e-4, precision=0.01)


@pytest.mark.parametrize(
    ("shape", "seen"),
    [
        (FLOOR, 1),
        ("ReverseOrientation " + FLOOR, 0),
        ("Scale -1 1 1 " + FLOOR, 1),
        ("Scale 1 1 -1 " + FLOOR, 0),
        (FLOOR + NORMALS_DOWN, 0),
        ("ReverseOrientation " + FLOOR + NORMALS_DOWN, 1),
        (FLOOR.replace("9 0]", "9 0  0 0 7]") + NORMALS_DOWN.replace("]", " nan -nan inf]"), 0),
        ('"bool twosided" true ReverseOrientation ' + FLOOR, 1),
        ('Shape "sphere"', 1),
        ('Scale -1 1 1 Shape "sphere"', 0),
        ('Shape "disk"', 1),
        ('Shape "disk" "float innerradius" 0.5', 0),
        ('"float power" 10 Shape "disk"', 10 / math.pi**2),
    ],
)
def test_the_side_that_emits(kiln, shape, seen):
    np.testing.assert_allclose(render(kiln, LAMP + shape, spp=1).mean, seen, rtol=1e-5)


@pytest.mark.parametrize(
    ("light", "irradiance"),
    [
        ('LightSource "distant" "point3 from" [0 3 4] "point3 to" [0 0 0] "float scale" 2', 1.6),
        ('Translate 0 0 1 LightSource "point" "point3 from" [0 0 1] "rgb I" [4 8 12]', [1, 2, 3]),
        ('LightSource "point" "point3 from" [0 0 1] "float power" 5', 5 / (4 * math.pi)),
        ('LightSource "infinite" "float illuminance" 2', 2),
    ],
)
def test_light_units(kiln, light, irradiance):
    assert_mean(render(kiln, FLOOR + light), 0.5 / math.pi * np.array(irradiance), precision=0.01)


@pytest.mark.parametrize(
    ("toward", "row", "column"), [("0 0 1", 1, 1), ("1 0 0", 1, 2), ("0 1 0", 2, 1)]
)
def test_infinite_light_is_an_octahedral_map(kiln, toward, row, column):
    texels = np.arange(1, 10, dtype="<f4").reshape(3, 3)
    (kiln.folder / "sky.pfm").write_bytes(b"Pf\n3 3\n-1\n" + texels[::-1].tobytes())
    head = f'LookAt 0 0 0 {toward} 1 1 1 Camera "perspective" "float fov" 5\n'
    result = render(kiln, SKY + '"string filename" "sky.pfm"', head=head, spp=1)
    np.testing.assert_allclose(result.mean, texels[row, column], rtol=1e-5)


def test_image_texture_has_v_upward_and_heeds_its_options(kiln):
    Image.fromarray(np.array([[0, 51], [102, 255]], dtype=np.uint8)).save(kiln.folder / "a b.png")
    world = (
        'Texture "t" "spectrum" "imagemap" "string filename" "a b.png" "string filter" "point"\n'
        '"string encoding" "linear" "float scale" 0.5 "bool invert" true\n'
        'LightSource "distant" "point3 to" [0 0 -1] Material "diffuse" "texture reflectance" "t"\n'
    )
    result = render(kiln, world + SQUARE, head="Scale -1 1 1 " + WHOLE)
    np.testing.assert_allclose(math.pi * result.mean[..., 0], [[1, 0.9], [0.8, 0.5]], atol=1e-3)


HALF = 'Texture "half" "float" "constant" "float value" 0.5\n'
PRODUCT = 'Texture "half" "float" "scale" "float tex" 0.25 "float scale" 2\n'


@pytest.mark.parametrize(("half", "expected"), [(HALF, 1 - 0.5 * 0.2), (PRODUCT, 0.5 * (1 - 0.2))])
def test_a_constant_scales_an_image_before_it_is_inverted(kiln, half, expected):
    (kiln.folder / "a.pfm").write_bytes(b"Pf\n1 1\n-1\n" + np.array(0.2, "<f4").tobytes())
    world = (
        f'{half}Texture "a" "spectrum" "imagemap" "string filename" "a.pfm" "bool invert" true\n'
        'Texture "b" "spectrum" "scale" "texture tex" "a" "texture scale" "half"\n'
        'Material "diffuse" "texture reflectance" "b"\n'
    )
    result = render(kiln, SKY + world + FLOOR)
    assert_mean(result, expected, precision=0.01)
    assert bool(result.attrs["corrections"]) == (half == HALF)


GRID = INK + '"uniformgrid" "float density" [1]\n'
CHECKS = 'Texture "t" "spectrum" "checkerboard"\n'


@pytest.mark.parametrize(
    ("line_2", "phrase"),
    [
        ('Integrator "simplepath" "bool samplelights" false WorldBegin', "point and distant"),
        ('Integrator "simplepath" "bool samplebsdf" false WorldBegin', "as black"),
        ('Integrator "randomwalk" WorldBegin', "ends paths"),
        ('Camera "orthographic" "float lensradius" 0.1 WorldBegin', "one lens"),
        (GRID + WHOLE + "WorldBegin", "before Camera"),
        (INK + '"homogeneous" "rgb Le" [1 1 1] Integrator "bdpt" WorldBegin', "emits"),
        ('Integrator "path" WorldBegin Material "interface" Shape "sphere"', "interface"),
        ('WorldBegin AreaLightSource "diffuse" Scale 2 2 2 Shape "sphere"', "true shape"),
        ('WorldBegin Material "coateddiffuse" "float roughness" 0.1', "rough coat"),
        ('WorldBegin LightSource "point" Material "dielectric"', "caustics"),
        ("WorldBegin " + SQUARE, "patches"),
        (f'WorldBegin Material "diffuse" "texture reflectance" "t" {CHECKS}', "blur"),
        ('Integrator "path" "float rrthreshold" 1 WorldBegin Rotate 9 1 2 3 ' + LAMP, None),
    ],
)
def test_check_names_each_departure_that_a_scene_meets(kiln, line_2, phrase):
    scene = kiln.write_job(f'\n{line_2} Shape "disk" {SKY}', "scene.pbrt")
    notes = [line for line in kiln.run("check", scene).stdout.splitlines() if "departs" in line]
    assert len(notes) == (phrase is not None)
    assert all("scene.pbrt:2: " in note and phrase in note for note in notes)


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        ('"conductor" "rgb reflectance" [.2 .5 .9]', [0.2, 0.5, 0.9]),
        ('"conductor" "rgb eta" [2 2 2] "rgb k" [1 1 1]', 0.2),
        ('"dielectric" "float eta" 2', 1 / 9 + 8 / 9 / 4),
        ('"coateddiffuse" "rgb reflectance" [0 0 0]', 0.04),
        ('"coateddiffuse" "rgb reflectance" [1 1 1] "float thickness" 0 "integer maxdepth" 500', 1),
    ],
)
def test_materials_at_normal_incidence(kiln, material, expected):
    result = render(kiln, f"{SKY}Material {material}\n{FLOOR}", spp=1024)
    assert_mean(result, expected, tolerance=1e-4, precision=0.02)


@pytest.mark.parametrize(("integrator", "length"), [("volpath", 2), ("path", 0)])
def test_path_ignores_media(kiln, integrator, length):
    head = NARROW + f'Integrator "{integrator}" "integer maxdepth" 0\n'
    result = render(kiln, SKY + INK + '"homogeneous"\n' + INK_BALL, head=head)
    assert_mean(result, np.exp(-length * INK_SIGMA), precision=0.05)


def test_a_grid_fades_toward_its_faces_and_exists_only_in_its_medium(kiln):
    # Along z, the density rises from 1/2 at a face to 1 at the nearest cell's centre.
    grid = '"uniformgrid" "float density" [1 1] "integer nz" 2\n'
    grid += '"point3 p0" [-9 -9 .5] "point3 p1" [9 9 1.5]\n'
    result = render(kiln, SKY + INK + grid + INK_BALL)
    assert_mean(result, np.exp(-(0.25 * 0.75 + 0.25) * INK_SIGMA), tolerance=1e-4, precision=0.02)


@pytest.mark.parametrize("depth", [0, 1])
def test_a_medium_emits_on_all_flights_but_the_last(kiln, depth):
    head = NARROW + f'Integrator "volpath" "integer maxdepth" {depth}\n'
    glowing = INK + '"homogeneous" "rgb Le" [1 1 1] "float Lescale" 3\n'
    result = render(kiln, glowing + INK_BALL, head=head)
    assert_mean(result, depth * 3 * (1 - np.exp(-2 * INK_SIGMA)), precision=0.03)


def test_the_camera_starts_in_the_outside_medium(kiln):
    head = INK + '"homogeneous" "float scale" 0.2 MediumInterface "" "ink"\n' + NARROW
    assert_mean(render(kiln, LAMP + FLOOR, head=head), np.exp(-INK_SIGMA), precision=0.03)


def test_check_names_the_faces_that_pbrt_leaves_out(kiln):
    (kiln.folder / "house.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 5\n"
        "property float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 2\n2 0 2\n2 1 2\n1 2 2\n0 1 2\n5 0 1 2 3 4\n"
    )
    world = f'WorldBegin {SKY} Shape "plymesh" "string filename" "house.ply"'
    report = kiln.run("check", kiln.write_job(world, "scene.pbrt")).stdout
    assert "house.ply departs from pbrt: pbrt leaves out faces of five or more" in report


def test_instances_share_a_mesh_file(kiln):
    (kiln.folder / "tile.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 4\n"
        "property float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n"
    )
    world = (
        'ObjectBegin "tile" Shape "plymesh" "string filename" "tile.ply" ObjectEnd\n'
        'ObjectInstance "tile" Rotate 90 0 0 1 ObjectInstance "tile"\n'
    )
    result = render(kiln, SKY + BLACK + world, head=WHOLE)
    np.testing.assert_allclose(result.mean[..., 0], [[0, 0], [1, 1]], atol=1e-3)


def test_a_scene_takes_probes_and_resumes(kiln):
    world, probes = SKY + 'Shape "sphere"', "probes=[{name: ball, expect: 0.5}]"
    whole = render(kiln, world, "--set", probes, "--passes", 20, spp=16)
    render(kiln, world, "--set", probes, spp=16, output="parts.h5")
    resumed = render(kiln, world, "--set", probes, "--passes", 20, spp=16, output="parts.h5")
    assert_same_image(resumed, whole)
    assert_mean(whole, 0.5, probe="ball")


def test_the_camera_is_in_its_medium_in_a_scene_without_shapes(kiln):
    grid = '"uniformgrid" "float density" [1] "point3 p0" [-1 -1 0] "point3 p1" [1 1 1]\n'
    result = render(kiln, SKY, head=INK + grid + 'MediumInterface "" "ink"\n' + NARROW)
    # Between its centre and its faces, pbrt's grid falls linearly toward zero half a cell outside.
    assert_mean(result, np.exp(-0.75 * INK_SIGMA), tolerance=1e-3, precision=0.02)
