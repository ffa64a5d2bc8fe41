"""The suite can fail: each fault of tests/faults is caught, by the amount predicted."""

import h5py
import numpy as np
import pytest
from adding_doubling import slab_radiances
from intervals import PASSES, coverage
from scipy import stats
from support import FALSE_ALARM, PROGRAM, REPOSITORY, Kiln, Result, assert_within_error
from test_coverage import SLAB, SLAB_RADIANCE

JOBS = REPOSITORY / "jobs" / "validation"


@pytest.fixture
def plant(tmp_path, monkeypatch):
    def planted(fault):
        monkeypatch.setenv("KILN_FAULT", fault)
        monkeypatch.delenv("KILN_ISA", raising=False)
        return Kiln(tmp_path, PROGRAM.with_name("kiln-planted"))

    return planted


def assert_caught(kiln, row, predicted, tolerance=1e-5):
    table = kiln.run("validate", row, "-o", "report.h5", "--threads", 1, status=1).stdout
    report = Result(kiln.folder / "report.h5")
    mean, stderr, answer = (
        report[f"checks/{row}/{key}"][0] for key in ("mean", "stderr", "expect")
    )
    print(
        f"{row}: {mean / answer:.5f} +- {stderr / answer:.5f}, predicted {predicted / answer:.5f}"
    )
    assert report[f"checks/{row}/passed"] == 0
    assert "FAIL" in table
    assert abs(mean - answer) > 8 * stderr, "caught only for its noise"
    assert_within_error(mean, stderr, predicted, passes=64, tolerance=tolerance)


@pytest.mark.parametrize(
    ("fault", "factor"),
    [
        ("cosine-twice", 2 / 3),
        ("no-pi", np.pi),
        ("no-hemisphere", 1 / (2 * np.pi)),
        ("no-density", 2 / (3 * np.pi)),
        ("diffuse-gain", 1.01),
    ],
)
def test_faults_of_the_diffuse_weight(plant, fault, factor):
    assert_caught(plant(fault), "furnace-diffuse", 0.5 * factor)


def test_ior_squared_on_the_way_in_only(plant):
    # The probe is the square of half-width 0.625 on a sphere of radius 1.
    across = (np.arange(400) + 0.5) / 400 * 0.625
    cosine = np.sqrt(1 - np.add.outer(across**2, across**2))
    g = np.sqrt(1.5**2 - 1 + cosine**2)
    fresnel = np.mean([((c - g) / (c + g)) ** 2 for c in (cosine, 1.5**2 * cosine)])
    assert_caught(
        plant("ior-one-way"),
        "furnace-glass-smooth.middle",
        0.5 * (fresnel + (1 - fresnel) / 1.5**2),
    )


@pytest.mark.parametrize(
    ("fault", "furnace"),
    [
        ("none", "furnace-glass-smooth"),
        ("hexagon", "furnace-diffuse"),
        ("flipped-g", "furnace-volume"),
    ],
)
def test_furnaces_cannot_see_where_light_goes(plant, fault, furnace):
    plant(fault).run("validate", furnace, "--threads", 1)


def test_a_flipped_g(plant):
    backward = (1 - 0.8**2) / (4 * np.pi * (1 + 0.8) ** 3)
    assert_caught(plant("flipped-g"), "single-forward-through", 2 * np.exp(-2) * backward)


def test_a_small_loss_in_volumes(plant):
    assert_caught(
        plant("volume-loss"), "single-isotropic-back", 0.9987 * (1 - np.exp(-4)) / (8 * np.pi)
    )


def test_paths_cut_at_64_bounces(plant):
    # Light of k bounces goes as albedo^k, so a Fourier series in the albedo separates the orders.
    radius, count = 0.9, 80
    albedos = radius * np.exp(-2j * np.pi * np.arange(count // 2 + 1) / count)
    reflectances = [slab_radiances(64, albedo, [(1, 0.85)], 1)[2] for albedo in albedos]
    orders = np.fft.irfft(reflectances) / radius ** np.arange(count)
    assert_caught(plant("depth-limit"), "slab-64-sky", orders[:65].sum(), tolerance=1e-4)


def test_a_wrong_curvature_in_the_jacobian_of_a_caustic(plant):
    # Paraxial matrices from the floor to the sun, with 1.05 times the power of each face.
    def fly(distance):
        return np.array([[1, distance], [0, 1]])

    face = np.array([[1, 0], [-0.5 * 1.05, 1]])
    spread = (face @ fly(2 / 1.5) @ face @ fly(2))[1, 1] ** 2
    assert_caught(plant("more-curved"), "caustic-lens", 0.5 * 0.96**2 / np.pi / spread)


def test_a_wrong_footprint_for_gathered_photons(plant):
    exact = 1.5**2 * 0.96**2 * 0.5 / np.pi
    assert_caught(plant("wide-footprint"), "light-paths-gathered", exact / 1.05)


def test_chains_cut_at_six_vertices(plant):
    # Only the light that goes straight through all six faces is left.
    assert_caught(plant("short-chains"), "caustic-panes", 0.5 * 0.96**6 / np.pi)


def test_a_majorant_that_is_too_low_stops_the_run(plant):
    done = plant("low-majorant").run("render", JOBS / "slab-grid-sky.yaml", status=1)
    assert "above its majorant" in done.stderr


def test_a_full_queue_stops_the_run(plant):
    done = plant("full-queue").run("render", JOBS / "slab-10-noon.yaml", status=1)
    assert "queue of rays was full" in done.stderr


def test_passes_that_share_a_stream(plant):
    # 16 distinct passes, each counted twice, shrink the standard error by sqrt(15 / 31).
    predicted = 1 - 2 * stats.t.sf(stats.t.isf(0.025, PASSES - 1) * np.sqrt(15 / 31), 15)
    fine, coarse = coverage(
        plant("shared-stream"), SLAB.replace("48", "24"), seeds=1, truth=SLAB_RADIANCE
    )
    print(f"{fine:.1%} and {coarse:.1%}, predicted {predicted:.1%}")
    assert max(fine, coarse) < 0.92
    assert fine == pytest.approx(predicted, abs=4 * np.sqrt(predicted * (1 - predicted) / 24**2))


def test_a_sample_that_is_not_finite_is_counted_and_named(plant):
    kiln = plant("not-finite")
    job = """
    image: {width: 3, height: 2}
    sampling: {passes: 2, spp_per_pass: 4096, adaptive: false}
    camera: {type: orthographic, from: [0, 0, 1], to: [0, 0, 0], width: 3}
    lights: [{type: environment}]
    shapes: [{type: quad, corner: [0.5, -1, 0], u: [1, 0, 0], v: [0, 1, 0]}]
    """
    done = kiln.run("render", kiln.write_job(job), "-o", "out.h5", "--first-pass", 7, status=1)
    result = Result(kiln.folder / "out.h5")
    assert result.attrs["complete"] == 1
    assert [result.attrs[f"nonfinite{key}"] for key in ("", "_x", "_y", "_pass")] == [2, 2, 1, 7]
    assert "pass 7" in done.stdout + done.stderr
    np.testing.assert_allclose(result.mean[1, :, 0], [1, 1, 0.5 * 4095 / 4096], rtol=1e-6)
    assert "not finite" in kiln.run("validate", "furnace-diffuse", status=1).stdout


SAMPLES = 16 * 16 * 2 * 128
VIEW = """
image: {width: 16, height: 16}
sampling: {passes: 2, spp_per_pass: 128, adaptive: false, max_bounces: 1}
camera: {type: orthographic, from: [0, 0, 2], to: [0, 0, 0], width: 1}
"""
SUN = "lights: [{type: sun, toward: [1, 0, 1], irradiance: 1}]\n"
LAMP = "lights: [{type: point, position: [0, 0, 3], intensity: 1}]\n"
FLOOR = "shapes: [{type: plane, normal: [0, 0, 1]}]\n"
FOG = "volumes: [{type: slab, axis: z, range: [0, 1], sigma_t: 20}]\n"
CLOUD = "volumes: [{type: grid, file: even.h5, min: [-9, -9, 0], max: [9, 9, 1], sigma_t: 20}]\n"


@pytest.mark.parametrize(
    ("fault", "scene"),
    [
        *[(f"nan-{part}", SUN + FLOOR) for part in ("sample", "direction", "pdf", "value")],
        *[
            (fault, light + matter)
            for fault in ("nan-light", "nan-light-pdf")
            for light in (SUN, LAMP)
            for matter in (FLOOR, FOG)
        ],
        ("nan-phase", SUN + FOG),
        ("nan-phase", LAMP + FOG),
        ("nan-density", CLOUD),
        ("nan-density", SUN + CLOUD),
    ],
)
@pytest.mark.parametrize("integrator", ["auto", "plain"])
def test_every_nan_is_counted(plant, fault, scene, integrator):
    """Each sample calls the faulty function at least once, and one call in 256 gives NaN."""
    kiln = plant(fault)
    with h5py.File(kiln.folder / "even.h5", "w") as file:
        file["density"] = np.ones((2, 2, 2), "float32")
    result = kiln.render(VIEW + scene, "--set", f"sampling.integrator={integrator}", status=1)
    assert result.attrs["nonfinite"] >= stats.binom.ppf(FALSE_ALARM, SAMPLES, 1 / 256)
    assert np.all(np.isfinite(result.mean))
