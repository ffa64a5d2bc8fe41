"""Sums of light paths are right, and the same to the bit on any layout and after any stop."""

import os
import signal

import h5py
import numpy as np
import pytest
from cluster_support import ENDLESS, NO_GRACE, passes_in, pid_of_rank, wait_for_passes
from shims import MISHAP, build_shim, mishap
from support import TIMEOUT_SECONDS, Kiln, Result

import kiln as analysis

PASSES = 4
VIEW = {"from": [0, 0, 1.8], "to": [0, 0, 0], "fov": 60}
SUMS = (
    *("image/mean", "image/stderr", "bounces/mean", "passes/mean", "probes/patch/passes"),
    *("sensors/side/image", "sensors/side/image_stderr", "sensors/side/bounces"),
)


def room(passes=PASSES, **image):
    """A lamp in a closed room. The main camera's sums take more than one message."""
    side = {"type": "camera", "camera": VIEW | {"fov": 90}, "image": {"width": 9, "height": 7}}
    return {
        "image": {"width": 120, "height": 96} | image,
        "sampling": {
            "passes": passes,
            "spp_per_pass": 4,
            "max_bounces": 2,
            "light_paths_per_sample": 0.5,
        },
        "camera": VIEW,
        "sensors": [{"name": "side"} | side],
        "lights": [{"type": "point", "position": [0, 1.7, -0.5], "intensity": 1}],
        "shapes": [{"type": "sphere", "radius": 2, "material": {"albedo": 0.5}}],
        "probes": [{"name": "patch", "rect": [3, 2, 11, 7]}],
    }


def assert_same_sums(first, second):
    for name in SUMS:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    result = Kiln(tmp_path_factory.mktemp("unbroken")).render(room())
    assert "light_paths" in result.attrs["techniques"]
    return result


@pytest.mark.parametrize(("ranks", "threads"), [(None, 5), (3, 2)])
def test_every_layout_gives_the_same_bits(kiln, unbroken, ranks, threads):
    assert_same_sums(kiln.render(room(), ranks=ranks, threads=threads), unbroken)


def test_batches_of_many_small_passes_give_the_same_bits(kiln):
    job = room(150, width=12, height=8)
    assert_same_sums(kiln.render(job, ranks=2, threads=3), kiln.render(job))


def test_the_mean_the_probes_and_the_bounces_agree_with_the_pass_images(kiln, unbroken):
    result = kiln.render(room(keep_passes=True, scale=8))
    images = result["passes/image"]
    np.testing.assert_allclose(images.mean(axis=0), 8 * unbroken.mean, rtol=1e-12)
    np.testing.assert_allclose(images.mean(axis=(1, 2)), result["passes/mean"], rtol=1e-12)
    np.testing.assert_allclose(images.mean(axis=(0, 1, 2)), result["bounces/mean"][2], rtol=1e-12)
    patch = images[:, 2:7, 3:11].mean(axis=(1, 2))
    np.testing.assert_allclose(patch, result["probes/patch/passes"], rtol=1e-12)
    with analysis.open(unbroken.path) as opened:
        assert opened.correlated and opened.sensors["side"].correlated
        error = opened.region((3, 2, 11, 7)).stderr
    np.testing.assert_allclose(8 * error, patch.std(axis=0, ddof=1) / np.sqrt(PASSES))


def test_stops_among_the_light_items_change_no_bit(kiln):
    """The light items take so long that a stop cannot miss them all."""
    job = room(passes=2)
    job["sampling"]["light_paths_per_sample"] = 32
    unbroken = kiln.render(job, threads=2)
    output, in_quanta = kiln.folder / "out.h5", 0
    for ranks in (None, None, 2, None):
        kiln.render(job, "--time-limit", "0.001s", output=output, ranks=ranks)
        with h5py.File(output) as file:
            in_quanta += "unfinished" in file and file["unfinished/pixels"].dtype == np.int64
    assert in_quanta
    assert_same_sums(kiln.render(job, output=output, threads=3), unbroken)


def test_a_killed_rank_costs_no_bit(kiln):
    output = kiln.folder / "out.h5"
    arguments = ("-o", output, "--threads", 1, "--checkpoint-every", "0.01s")
    job = kiln.write_job(room(ENDLESS))
    with kiln.start("render", job, *arguments, ranks=2, env=NO_GRACE) as process:
        wait_for_passes(process, output, 1)
        os.kill(pid_of_rank(process, 1), signal.SIGKILL)
        process.communicate(timeout=TIMEOUT_SECONDS)
    job = room(passes_in(output) + 2)
    assert_same_sums(kiln.render(job, output=output), kiln.render(job))


def test_a_rank_that_is_stopped_before_the_training_spares_the_unfinished_pass(kiln, unbroken):
    output = kiln.folder / "out.h5"
    begun = kiln.render(room(), "--time-limit", "0.001s", output=output)
    env = mishap(build_shim(MISHAP, kiln.folder), "stop", 1, "building")
    stopped = kiln.render(room(PASSES + 1), output=output, ranks=2, env=env)  # a new job is saved
    assert "passes: 5" in stopped.attrs["job"]
    np.testing.assert_array_equal(stopped["unfinished/pixels"], begun["unfinished/pixels"])
    assert_same_sums(kiln.render(room(), output=output), unbroken)


def test_parts_merge_into_the_whole(kiln, unbroken):
    for name, first in (("a.h5", 0), ("b.h5", 2)):
        kiln.render(room(2), "--first-pass", first, output=name)
    kiln.run("merge", "a.h5", "b.h5", "-o", "all.h5")
    merged = Result(kiln.folder / "all.h5")
    assert merged.attrs["correlated_pixels"]
    for name in SUMS:
        np.testing.assert_allclose(merged[name], unbroken[name], rtol=1e-9, err_msg=name)
