"""The hard-light benchmark's arithmetic on images whose errors are known, and its command."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import PROGRAM, REPOSITORY

sys.path.append(str(REPOSITORY))

from bench.peers.hard_light import grey
from bench.peers.hard_light.report import Outcome
from bench.peers.hard_light.score import Reference, Run, compare_blocks, coverage, score

TRUTH = np.linspace(1, 2, 200)[:, None] * np.ones(200)


def run(noise, seed, seconds=2.0, truth=TRUTH):
    """The mean of 32 passes, with a relative standard error of `noise`."""
    normal = np.random.default_rng(seed).standard_normal((32, *truth.shape))
    passes = truth * (1 + noise * np.sqrt(32) * normal)
    return Run(passes.mean(axis=0), seconds, passes.std(axis=0, ddof=1) / np.sqrt(32), 32)


def reference(noise, truth=TRUTH, seed=0):
    return Reference(run(noise, seed, truth=truth).image, noise * truth, truth > 0)


def test_cost_leaves_out_the_references_noise_and_keeps_bias():
    biased = [run(0.01, seed, truth=1.02 * TRUTH) for seed in (1, 2, 3)]
    result = score(biased, reference(0.02))
    # The tolerances are five standard errors or more, for 40,000 pixels.
    assert result.cost == pytest.approx(2 * (0.0102**2 + 0.02**2), rel=0.06)
    assert result.variance == pytest.approx(0.0102**2, rel=0.03)
    assert result.mean_ratio == pytest.approx(1.02, abs=0.001)


def test_a_reference_that_overstates_its_noise_gives_no_cost_below_the_variance():
    result = score([run(0.01, 1), run(0.01, 2)], Reference(TRUTH, 0.02 * TRUTH, TRUTH > 0))
    assert result.cost == pytest.approx(2 * 0.01**2, rel=0.04)


def test_coverage_allows_for_the_references_error_and_shows_lost_light():
    assert coverage(run(0.01, 1), reference(0)) == pytest.approx(0.95, abs=0.006)
    # Student's quantile widens the reference's part too: the normal law gives 0.9586 for it.
    assert coverage(run(0.001, 1), reference(0.02)) == pytest.approx(0.9586, abs=0.006)
    assert coverage(run(0.01, 1, truth=0.9 * TRUTH), reference(0.01)) < 0.01


def test_the_best_peer_finds_the_light_and_is_spared_its_worst_run():
    peers = {
        "path": [Run(0 * TRUTH, 1e-6)] * 3,
        "bdpt": [run(0.1, 2), run(50, 3), run(0.1, 4)],
        "sppm": [run(0.2, seed) for seed in (5, 6, 7)],
    }
    assert Outcome("ramp", reference(0), "exact", [run(0.01, 1)], peers).best_peer() == "bdpt"


def test_blocks_show_light_missing_from_a_corner():
    dark_corner = TRUTH.copy()
    dark_corner[:50, :50] *= 0.9
    assert compare_blocks(reference(0.02, seed=1), reference(0.2))[2]
    assert not compare_blocks(reference(0.02, dark_corner, seed=1), reference(0.2))[2]


def test_a_grey_scene_keeps_the_green_of_colours_and_textures(tmp_path):
    (tmp_path / "textures").mkdir()
    Image.new("RGB", (2, 2), (10, 20, 30)).save(tmp_path / "textures/a.tga")
    (tmp_path / "in.pbrt").write_text(
        'Film "rgb" "integer xresolution" [ 999 ]\nWorldBegin\n'
        'Texture "A" "spectrum" "imagemap" "string filename" [ "textures/a.tga" ]\n'
        'Material "diffuse" "rgb reflectance" [ 0.1 0.2 0.3 ]\n'
    )
    text = grey.text(tmp_path / "in.pbrt", (8, 4), tmp_path)
    assert "[ 0.2 0.2 0.2 ]" in text and '"integer xresolution" 8' in text and "999" not in text
    assert Image.open(tmp_path / "A.png").getpixel((0, 0)) == (20, 20, 20)


def test_the_command_measures_a_furnace(tmp_path):
    """Under a sky of 1 and with nothing else, every pixel is 1: half of a reference of 2."""
    folder = tmp_path / "pbrt/veach-bidir"
    folder.mkdir(parents=True)
    (folder / "scene-v4.pbrt").write_text('Camera "perspective" WorldBegin LightSource "infinite"')
    ones = np.ones((64, 64))
    np.savez(folder / "reference-grey.npz", mean=2 * ones, stderr=0 * ones, use=ones > 0)
    command = [sys.executable, "-m", "bench.peers.hard_light", tmp_path, "--work", tmp_path]
    command += ["--kiln", PROGRAM, "--scenes", "veach-bidir", "--seeds", "1"]
    measured = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=True)
    assert "| 0.0% | 0.500 |" in measured.stdout and "| 0.25 |" in measured.stdout
    refused = subprocess.run([*command, "--make-references", "0.3"], cwd=REPOSITORY, check=False)
    assert refused.returncode == 1 and not (tmp_path / "veach-bidir/reference-kiln.npz").exists()
