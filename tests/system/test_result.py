"""The result file as other programs read it, and kiln info, export and merge."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import OpenEXR
import pytest
from known_scenes import lamp_over_pool
from PIL import Image
from support import Result

KEPT = Path(__file__).with_name("data") / "format-1.h5"
PROBE = 'left "é"\tside'
JOB = {
    "image": {"width": 40, "height": 12, "crop": [2, 1, 38, 10], "keep_passes": True},
    "sampling": {"passes": 6, "spp_per_pass": 4, "seed": 5},
    "camera": {"from": [0, 0.5, 4], "to": [0.3, 0.4, 0], "fov": 60},
    "lights": [{"type": "environment", "radiance": [0.2, 0.5, 1.5]}],
    "volumes": [{"type": "sphere", "sigma_t": 2, "albedo": 0.7}],
    "probes": [{"name": PROBE, "rect": [10, 3, 36, 9]}],
}


@pytest.fixture(scope="module")
def result(module_kiln):
    return module_kiln.render(JOB)


def standard_error(passes):
    return passes.std(axis=0, ddof=1) / np.sqrt(len(passes))


def assert_statistics_follow_from_the_pass_images(result, probe):
    close = {"rtol": 1e-9, "atol": 1e-14}
    images = result["passes/image"]
    np.testing.assert_allclose(result.mean, images.mean(axis=0), **close)
    np.testing.assert_allclose(result.stderr, standard_error(images), **close)
    means = images.mean(axis=(1, 2))
    np.testing.assert_allclose(result["passes/mean"], means, **close)
    np.testing.assert_allclose(result["bounces/mean"][-1], means.mean(axis=0), rtol=1e-6)
    np.testing.assert_allclose(result["bounces/stderr"][-1], standard_error(means), rtol=1e-3)
    relative = result.stderr**2 / (result.mean**2 + (result.mean.mean() / 10) ** 2)
    np.testing.assert_allclose(result["passes/error"][-1], np.sqrt(relative.mean()), **close)

    noisy = standard_error(images.sum(axis=-1)) > 1e-6 * result.mean.sum(axis=-1)
    grey = (images - result.mean).sum(axis=-1)[:, noisy]
    vov = (grey**4).sum(axis=0) / (grey**2).sum(axis=0) ** 2 - 1 / len(images)
    np.testing.assert_allclose(result["image/vov"][noisy], vov, rtol=1e-6, atol=1e-9)
    assert noisy.sum() == result.attrs["noisy_pixels"] > 0

    with h5py.File(result.path) as file:
        x0, y0, x1, y1 = (file["probes"][probe].attrs[key] for key in ("x0", "y0", "x1", "y1"))
    values = images[:, y0:y1, x0:x1].mean(axis=(1, 2))
    np.testing.assert_allclose(result[f"probes/{probe}/passes"], values, **close)
    np.testing.assert_allclose(result[f"probes/{probe}/stderr"], standard_error(values), **close)


def test_statistics_follow_from_the_pass_images(result):
    assert result["passes/image"].shape == (6, 9, 36, 3)
    assert_statistics_follow_from_the_pass_images(result, PROBE)
    assert not list(result.path.parent.glob("*.h5.*"))


def test_axes_are_named_and_count_in_the_whole_frame(result):
    with h5py.File(result.path) as file:
        scales = [axis[0] for axis in file["passes/image"].dims]
        assert [scale.name for scale in scales] == ["/pass", "/y", "/x", "/channel"]
        assert [scale[0] for scale in scales] == [1, 1, 2, 0]


def test_info_gives_the_files_values(module_kiln, result):
    info = json.loads(module_kiln.run("info", result.path, "--json").stdout)
    assert (info["complete"], info["passes"], info["seed"], info["width"]) == (1, 6, 5, 36)
    assert info["error"] == result["passes/error"][-1]
    assert info["probes"][PROBE]["mean"] == list(result[f"probes/{PROBE}/mean"])
    assert "6 of 4 samples a pixel; complete" in module_kiln.run("info", result.path).stdout


def test_one_pass_has_no_standard_error(kiln):
    single = kiln.render(JOB, "--passes", 1)
    assert np.isnan(single.stderr).all()
    assert np.isfinite(single.mean).all()
    assert json.loads(kiln.run("info", single.path, "--json").stdout)["stderr"] == [None] * 3


def test_exr_holds_the_mean_and_its_error(kiln, result):
    kiln.run("export", result.path, "out.EXR", "--exposure", "-1")
    with OpenEXR.File(str(kiln.folder / "out.EXR"), separate_channels=True) as file:
        channels = {name: channel.pixels for name, channel in file.channels().items()}
    for c, name in enumerate("RGB"):
        assert np.array_equal(channels[name], np.float32(result.mean[..., c] / 2))
        assert np.array_equal(channels[f"stderr.{name}"], np.float32(result.stderr[..., c] / 2))


def test_pfm_starts_at_the_bottom_row(kiln, result):
    kiln.run("export", result.path, "out.pfm")
    kind, size, scale, body = (kiln.folder / "out.pfm").read_bytes().split(b"\n", 3)
    assert (kind, size) == (b"PF", b"36 9")
    values = np.frombuffer(body, "<f4" if float(scale) < 0 else ">f4").reshape(9, 36, 3)
    assert np.array_equal(values[::-1], np.float32(result.mean))


@pytest.mark.parametrize("options", [[], ["--linear"]])
def test_png_is_srgb_unless_linear(kiln, result, options):
    kiln.run("export", result.path, "out.png", *options)
    wanted = result.mean.clip(0, 1)
    if not options:
        wanted = np.where(wanted <= 0.0031308, 12.92 * wanted, 1.055 * wanted ** (1 / 2.4) - 0.055)
    with Image.open(kiln.folder / "out.png") as image:
        np.testing.assert_allclose(np.asarray(image), 255 * wanted, atol=0.501)


def test_bad_exports_say_why(kiln, result):
    assert ".exr, .png or .pfm" in kiln.run("export", result.path, "out.jpg", status=2).stderr
    assert "gone/out.pfm" in kiln.run("export", result.path, "gone/out.pfm", status=1).stderr
    job = kiln.write_job(JOB)
    assert "not a kiln result" in kiln.run("export", job, "out.pfm", status=2).stderr
    assert not (kiln.folder / "out.pfm").exists()


def test_merged_parts_equal_one_run(kiln, result):
    kiln.render(JOB, "--passes", 1, output="a.h5")
    kiln.render(JOB, "--passes", 3, "--first-pass", 2, output="b.h5")
    kiln.run("merge", "b.h5", "a.h5", "-o", "c.h5")
    assert_statistics_follow_from_the_pass_images(Result(kiln.folder / "c.h5"), PROBE)
    assert "shares samples" in kiln.run("merge", "c.h5", "a.h5", "-o", "d.h5", status=2).stderr
    assert "exists" in kiln.run("merge", "a.h5", "-o", "c.h5", status=2).stderr

    extended = kiln.render(JOB, output="c.h5")
    order = extended["passes/index"]
    assert list(order) == [0, 2, 3, 4, 1, 5]
    assert np.array_equal(extended["passes/image"], result["passes/image"][order])
    assert_statistics_follow_from_the_pass_images(extended, PROBE)


def test_the_kept_file_of_format_1_opens_whole(kiln):
    """The file was written by kiln 0.1.0 and must never be made anew."""
    kept = Result(shutil.copy(KEPT, kiln.folder))
    assert_statistics_follow_from_the_pass_images(kept, "cloud")
    info = json.loads(kiln.run("info", kept.path, "--json").stdout)
    assert (info["passes"], info["unfinished_items"], info["probes"]["sky"]["passed"]) == (10, 1, 1)

    kiln.run("merge", kept.path, "-o", "again.h5")  # reads all, and writes back the whole passes
    again = Result(kiln.folder / "again.h5")
    for name, values in kept.datasets.items():
        if not name.startswith("unfinished/"):
            np.testing.assert_allclose(again[name], values, rtol=1e-12, err_msg=name)
    judged_anew = {"trusted", "untrusted_pixels"}
    for name in kept.attrs.keys() - {"format_version", "history", "history_checksum"} - judged_anew:
        assert again.attrs[name] == kept.attrs[name], name


def test_an_old_result_takes_no_passes_that_a_fix_has_changed(kiln):
    job = lamp_over_pool(0.03).at_size(2)
    job["shapes"][1] = job["shapes"][1] | {"min": [-9, -9, 0]}  # flush with the floor
    old = kiln.render(job, "--passes", 2, output="old.h5").path
    with h5py.File(old, "r+") as file:
        for name in ("revision", "corrections", "corrections_checksum"):
            del file.attrs[name]
    before = old.read_bytes()
    kiln.run("info", old)
    kiln.render(job, "--passes", 2, "--seed", 1, output="new.h5")
    for command in (
        ("render", kiln.write_job(job), "-o", old, "--passes", 4),
        ("merge", old, "new.h5", "-o", "both.h5"),
    ):
        assert "earlier releases left a film of air" in kiln.run(*command, status=2).stderr
    assert old.read_bytes() == before


def test_the_kept_file_of_format_1_extends_and_merges(kiln):
    kept = Result(shutil.copy(KEPT, kiln.folder / "old.h5"))
    kiln.render(kept.attrs["job"], "--passes", 2, "--first-pass", 100, output="new.h5")
    kiln.run("merge", "old.h5", "new.h5", "-o", "merged.h5")
    extended = kiln.render(kept.attrs["job"], "--passes", 12, output="old.h5")
    for result in (extended, Result(kiln.folder / "merged.h5")):
        assert (result.attrs["passes"], result.attrs["format_version"]) == (12, 1)
        assert {
            name for name in kept.datasets if "unfinished" not in name
        } <= result.datasets.keys()
        np.testing.assert_array_equal(result["passes/image"][:10], kept["passes/image"])
        assert_statistics_follow_from_the_pass_images(result, "cloud")
