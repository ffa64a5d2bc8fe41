import json

import numpy as np
import OpenEXR
import pytest
import synthetic
from scipy import ndimage
from synthetic import draw_passes, scene, write_pfm

import kiln
from kiln.arrays import srgb_encoded


@pytest.fixture
def reference(render):
    return render("reference.h5", passes=128, seed=1000)


def runs(truth, count, seed, noise=synthetic.normal):
    """`count` images that hold 32 passes between them."""
    passes = draw_passes(truth, 32, seed, noise)
    return list(passes.reshape(count, -1, *truth.shape).mean(axis=1))


@pytest.mark.parametrize("kind", ["normal", "lognormal", "fireflies", "rare_fireflies"])
def test_honest_pairs_rarely_raise_an_alarm(render, kind):
    noise, truth = getattr(synthetic, kind), scene(24, 32)
    alarms = 0
    for seed in range(0, 102, 3):
        with kiln.open(render("ref.h5", 128, seed, truth=truth, noise=noise)) as reference:
            result = render("other.h5", 32, seed + 1, truth=truth, noise=noise)
            for others in (
                [result],
                runs(truth, 4, seed + 2, noise),
                runs(truth, 1, 999 - seed, noise),
            ):
                comparison = kiln.compare(reference, *others)
                alarms += not comparison.consistent or comparison.shared_samples
    assert alarms <= 2


@pytest.mark.parametrize("count", [1, 4])
def test_splatted_noise_raises_no_alarm(render, count):
    truth = np.ones((48, 64, 3))

    def splatted(random, shape):
        return ndimage.gaussian_filter(synthetic.normal(random, shape), (0, 1, 1, 0), mode="wrap")

    with kiln.open(render(passes=512, seed=1000, truth=truth)) as reference:
        verdicts = [kiln.compare(reference, *runs(truth, count, at, splatted)) for at in range(25)]
    assert sum(not verdict.consistent for verdict in verdicts) <= 1


def test_results_with_correlated_pixels_raise_no_alarm(render):
    options = {"truth": scene(24, 32), "noise": synthetic.flickering, "correlated_pixels": 1}
    alarms = 0
    for seed in range(0, 50, 2):
        pair = render("a.h5", 32, seed, **options), render("b.h5", 8, seed + 1, **options)
        alarms += not kiln.compare(*pair).consistent
    assert alarms <= 1


@pytest.mark.parametrize("count", [0, 1, 4])
def test_finds_a_small_overall_bias(render, reference, count):
    truth = 1.003 * scene()
    comparison = kiln.compare(
        reference, *(runs(truth, count, 1) if count else [render(truth=truth)])
    )
    assert not comparison.consistent
    assert abs(comparison.difference - 0.003) < 4 * comparison.difference_stderr < 0.002


@pytest.mark.parametrize("count", [0, 1, 4])
@pytest.mark.parametrize("factor", [0.97, 1.03])
def test_finds_and_places_a_bias_in_a_corner(render, reference, count, factor):
    truth = scene()
    truth[:12, 48:] *= factor
    comparison = kiln.compare(
        reference, *(runs(truth, count, 1) if count else [render(truth=truth)])
    )
    x0, _, _, y1 = comparison.worst.rect
    assert not comparison.consistent
    assert x0 >= 48
    assert y1 <= 16
    assert comparison.worst.other / comparison.worst.reference == pytest.approx(factor, abs=0.015)


def test_the_stated_sensitivity_is_honest(render, reference):
    bias = kiln.compare(reference, render()).detectable_overall

    def caught(share):
        truth = (1 + share * bias) * scene()
        pairs = (
            (render("r.h5", 128, at + 50), render("o.h5", seed=at, truth=truth)) for at in range(12)
        )
        return sum(not kiln.compare(*pair).consistent for pair in pairs)

    assert caught(1) >= 10
    assert caught(0.25) <= 3


def mostly_clear(random, shape):
    return np.where(np.arange(64)[:, None] < 16, synthetic.normal(random, shape), 1)


def test_noise_elsewhere_does_not_hide_a_fault_in_a_clear_sky(render):
    truth = scene()
    truth[5, 60] *= 0.999
    reference = render("reference.h5", seed=1, noise=mostly_clear)
    assert kiln.compare(reference, render(truth=truth, noise=mostly_clear)).worst.rect == (
        60,
        5,
        61,
        6,
    )


def test_a_clear_sky_does_not_flatter_the_sensitivity(render):
    pair = (render(f"{seed}.h5", seed=seed, noise=mostly_clear) for seed in (1, 2))
    comparison = kiln.compare(*pair)
    assert comparison.detectable_in_region > 4 * 0.1 * np.sqrt(2 / 32) / comparison.region_size


def test_a_tolerance_accepts_a_known_bias(render, reference, analyze):
    other = render(truth=1.005 * scene())
    analyze("compare", reference, other, status=1)
    analyze("compare", reference, other, "--tolerance", "0.6%")


@pytest.mark.parametrize(
    ("slip", "findings"),
    [
        (lambda image: image[::-1], ["top to bottom"]),
        (lambda image: image[:, ::-1], ["left to right"]),
        (lambda image: image[::-1, ::-1], ["180 degrees"]),
        (lambda image: image[..., ::-1], ["Red and blue"]),
        (srgb_encoded, ["sRGB"]),
        (lambda image: image * np.pi, ["close to pi"]),
        (lambda image: image[::-1] / np.pi, ["top to bottom", "close to 1 / pi"]),
        (lambda image: image + 0.2, []),
    ],
)
def test_names_the_usual_slips(reference, slip, findings):
    comparison = kiln.compare(reference, slip(runs(scene(), 1, 1)[0]))
    assert not comparison.consistent
    assert len(comparison.findings) == len(findings)
    assert all(part in found for part, found in zip(findings, comparison.findings, strict=True))


def test_notices_shared_samples(render, reference, analyze, tmp_path):
    assert "32 passes have the same seed" in analyze("compare", reference, render(seed=1000))
    with kiln.open(reference) as result:
        exported = write_pfm(tmp_path / "same.pfm", result.mean)
    assert "proves nothing" in analyze("compare", reference, exported)
    assert "same image" in analyze("compare", reference, exported, exported, status=2)
    twins = render("a.h5", seed=3), render("b.h5", seed=3)
    assert "shares samples" in analyze("compare", reference, *twins, status=2)


def test_several_results_are_pooled(render, reference):
    alone = kiln.compare(reference, render("a.h5", 8, 1))
    pooled = kiln.compare(reference, render("a.h5", 8, 1), render("b.h5", 24, 2))
    assert pooled.consistent
    expected = np.sqrt((1 / 32 + 1 / 128) / (1 / 8 + 1 / 128))
    assert pooled.difference_stderr / alone.difference_stderr == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("size", [(1, 1), (5, 9)])
def test_images_without_noise(render, analyze, tmp_path, level, size):
    truth = level * scene(*size)
    reference = render(truth=truth, noise=synthetic.noiseless)
    same, wrong = write_pfm(tmp_path / "a.pfm", truth), write_pfm(tmp_path / "b.pfm", truth + 0.01)
    assert json.loads(analyze("compare", reference, same, "--json"))["verdict"] == "consistent"
    analyze("compare", reference, wrong, "-o", tmp_path / "page.html", status=1)


def test_nan_pixels_are_a_difference(reference):
    (image,) = runs(scene(), 1, 1)
    image[3, 4, 1] = np.nan
    comparison = kiln.compare(reference, image)
    assert (comparison.consistent, comparison.nonfinite_pixels, comparison.worst) == (
        False,
        1,
        None,
    )


def write_exr(path, image, names="RGB", kind=np.float32):
    channels = {name: np.ascontiguousarray(image[..., at], kind) for at, name in enumerate(names)}
    OpenEXR.File({"type": OpenEXR.scanlineimage}, channels).write(str(path))
    return path


def test_reads_each_kind_of_image(render, analyze, tmp_path):
    truth = scene()
    reference = render(noise=synthetic.noiseless)
    layer = [f"ViewLayer.Combined.{colour}" for colour in "RGB"]
    for path in (
        write_pfm(tmp_path / "little.pfm", truth),
        write_pfm(tmp_path / "big.PFM", truth, ">"),
        write_exr(tmp_path / "float.exr", truth),
        write_exr(tmp_path / "half.exr", truth, kind=np.float16),
        write_exr(tmp_path / "layered.exr", truth, layer),
    ):
        verdict = json.loads(analyze("compare", reference, path, "--json"))
        assert verdict["channel_differences"] == pytest.approx([0, 0, 0], abs=1e-4)


def test_bad_images_get_one_line(render, reference, analyze, tmp_path):
    def cut(path):
        path.write_bytes(path.read_bytes()[:-500])
        return path

    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    for others, message in [
        ([write_pfm(tmp_path / "small.pfm", scene(8, 9))], "is 9 x 8 pixels"),
        ([render(truth=scene(8, 9))], "is 9 x 8 pixels"),
        ([cut(write_pfm(tmp_path / "cut.pfm", scene()))], "damaged"),
        ([cut(write_exr(tmp_path / "cut.exr", scene()))], "damaged"),
        ([write_exr(tmp_path / "uvw.exr", scene(), "UVW")], "needs channels"),
        ([tmp_path / "a.png"], "not a kiln result"),
        ([tmp_path / "none.exr"], "No such file"),
        ([reference, write_pfm(tmp_path / "a.pfm", scene())], "not both"),
    ]:
        assert message in analyze("compare", reference, *others, status=2)
    assert "2 or more" in analyze("compare", render(passes=1), reference, status=2)
