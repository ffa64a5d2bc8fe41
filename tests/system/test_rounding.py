"""Scenes that ask too much of single precision get a warning, and their neighbours do not."""

import pytest

FRAME = """\
image: {width: 2, height: 2}
sampling: {passes: 2, spp_per_pass: 1, max_bounces: 2}
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 10}
"""
SLAB = "volumes: [{type: slab, axis: z, range: [0, %s], sigma_t: %s}]"


@pytest.mark.parametrize(
    ("scene", "harmless", "harmful", "cause"),
    [
        (SLAB, (1e-3, 1), (1e-7, 1), "small or thin"),
        (SLAB, (1, 1e4), (1, 1e7), "mean free path"),
        (SLAB, (8, 1e7), (3.9, 1e7), "mean free path"),
        ("shapes: [{type: sphere, interior: {sigma_t: %s}}]", 5e4, 5e5, "mean free path"),
        ("shapes: [{type: sphere, transform: [{scale: [1, 1, %s]}]}]", 1e-4, 1e-7, "small or thin"),
        ("shapes: [{type: box, min: [-9, -9, -%s], max: [9, 9, 0]}]", 1e3, 1e5, "a plane would"),
        (
            "shapes: [sphere, {type: sphere, center: [0, 0, -%s], radius: %s}]",
            (1e4, 1e4),
            (6e6, 6e6),
            "a plane would do better",
        ),
    ],
)
def test_render_and_check_warn(kiln, scene, harmless, harmful, cause):
    assert "warning" not in kiln.run("check", kiln.write_job(FRAME + scene % harmless)).stdout
    job = kiln.write_job(FRAME + scene % harmful).name
    for said in (kiln.run("check", job).stdout, kiln.run("render", job, "--quiet").stderr):
        assert said.count("job.yaml:4: warning") == 1
        assert cause in said


def test_a_hopelessly_dense_interior_is_refused_unless_the_camera_is_in_it(kiln):
    scene = FRAME + "shapes: [{type: sphere, radius: %s, interior: {sigma_t: 3e6, albedo: 0.5}}]"
    said = kiln.run("render", kiln.write_job(scene % 1).name, status=2).stderr
    assert "job.yaml:4" in said
    assert "1e+06" in said
    kiln.run("check", kiln.write_job(scene % 9))


def test_a_wide_boundary_around_a_pbrt_grid_is_harmless(kiln):
    scene = """WorldBegin
MakeNamedMedium "c" "string type" "uniformgrid" "float density" [1] "float scale" 10
    "integer nx" 1 "integer ny" 1 "integer nz" 1
MediumInterface "c" ""
Material "interface"
Shape "sphere" "float radius" 1000
"""
    assert "warning" not in kiln.run("check", kiln.write_job(scene, "job.pbrt")).stdout
