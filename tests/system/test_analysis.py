"""The analysis package and its manual's examples, on files that the program wrote."""

import re
import sys

import numpy as np
import pytest
from cluster_support import ENDLESS, fog_job, passes_in
from support import REPOSITORY, estimate, wait_until

sys.path.insert(0, str(REPOSITORY / "analysis" / "src"))
import kiln as analysis

MANUAL = (REPOSITORY / "docs" / "analysis.md").read_text()


@pytest.fixture(scope="module")
def reference(module_kiln):
    return module_kiln.render(fog_job(128), "--seed", 1, output="reference.h5")


@pytest.fixture(scope="module")
def result(module_kiln):
    return module_kiln.render(fog_job(32, keep_passes=True), output="cumulus.h5")


def test_regions_agree_with_the_program_s_probes(reference):
    mean, stderr, passes = estimate(reference, "centre")
    with analysis.open(reference.path) as opened:
        region = opened.region(opened.probes["centre"].rect)
        assert opened.untrusted.sum() == reference.attrs["untrusted_pixels"]
    np.testing.assert_allclose(region.mean, mean, rtol=1e-12)
    np.testing.assert_allclose(region.stderr, stderr, rtol=4 / np.sqrt(2 * passes))


def test_the_true_error_is_the_predicted_one(reference, result):
    (curve,) = analysis.convergence(result.path, reference=reference.path)
    assert curve.slope == pytest.approx(-0.5, abs=0.05)
    assert curve.accuracy[-1].rmse == pytest.approx(curve.accuracy[-1].predicted_rmse, rel=0.25)


@pytest.mark.parametrize("suffix", ["h5", "exr", "pfm"])
def test_an_independent_render_is_consistent(module_kiln, reference, result, suffix):
    path = result.path.with_suffix(f".{suffix}")
    if suffix != "h5":
        module_kiln.run("export", result.path, path)
    comparison = analysis.compare(reference.path, path)
    assert (comparison.consistent, comparison.shared_samples) == (True, False), str(comparison)
    assert analysis.compare(result.path, path).shared_samples


def test_a_bounce_limit_loses_the_predicted_light(kiln, reference):
    limited = kiln.render(fog_job(32), "--set", "sampling.max_bounces=12")
    comparison = analysis.compare(reference.path, limited.path)
    lost = 1 - analysis.bounces(reference.path).share[12]
    assert not comparison.consistent
    assert abs(int(re.search(r"about (\d+) bounces", str(comparison))[1]) - 12) <= 1
    assert comparison.difference == pytest.approx(-lost, abs=4 * comparison.difference_stderr)


def test_reports_on_a_running_job(kiln):
    output, job = kiln.folder / "out.h5", kiln.write_job(fog_job(ENDLESS, keep_passes=True))
    with kiln.start("render", job, "-o", output, "--threads", 1, "--checkpoint-every", "0.05s"):
        wait_until(lambda: passes_in(output) >= 2, "a checkpoint")
        checkpoint = analysis.open(output)
        wait_until(lambda: passes_in(output) > checkpoint.pass_count, "the next one")
    with checkpoint:
        assert analysis.report(checkpoint, kiln.folder / "page.html").startswith("Unfinished")
        images = [checkpoint.pass_image(at) for at in range(checkpoint.pass_count)]
        np.testing.assert_allclose(np.mean(images, axis=0), checkpoint.mean, rtol=1e-12)


def test_reports_on_a_validation_run(kiln):
    kiln.run("validate", "furnace-mirror", "-o", "validation.h5")
    page = kiln.folder / "page.html"
    assert analysis.report(kiln.folder / "validation.h5", page).endswith("passed")
    assert "<h2>Furnaces</h2>" in page.read_text()


@pytest.mark.parametrize(
    "example",
    re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL),
    ids=lambda text: text.split()[1],
)
def test_the_manual_s_examples(reference, result, example, monkeypatch):
    """Each one ends with the mean of the same rectangle in `patch`."""
    monkeypatch.chdir(result.path.parent)
    names = {}
    exec(example, names)
    np.testing.assert_allclose(names["patch"], result["probes/centre/mean"], rtol=1e-12)
