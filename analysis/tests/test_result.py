import h5py
import numpy as np
import pytest
from synthetic import draw_passes, flickering, scene

import kiln


def test_reads_every_part(render):
    passes = draw_passes(scene(), 8, 5)
    path = render(passes=8, seed=5, keep_passes=True, probes={"a": 9, "b": None}, job="# é")
    with kiln.open(path) as result:
        assert (result.width, result.height, result.spp, result.job) == (64, 48, 128, "# é")
        assert result.provenance["seed"] == 5
        np.testing.assert_array_equal(result.mean, passes.mean(axis=0))
        np.testing.assert_array_equal(result.pass_image(3), passes[3])
        assert [probe.passed for probe in result.probes.values()] == [False, None]
        assert result.untrusted.sum() == 48


def test_a_region_has_the_known_standard_error(render):
    truth = scene()
    mask = truth[..., 0] > 0.5
    with kiln.open(render()) as result:
        for where, pixels in [
            (mask, truth[mask]),
            ((8, 4, 40, 20), truth[4:20, 8:40]),
            (None, truth),
        ]:
            pixels = pixels.reshape(-1, 3)
            stderr = 0.1 / np.sqrt(32) * np.sqrt((pixels**2).sum(axis=0)) / len(pixels)
            estimate = result.region(where)
            np.testing.assert_allclose(estimate.stderr, stderr, rtol=0.03)
            assert np.all(np.abs(estimate.mean - pixels.mean(axis=0)) < 4 * stderr)


@pytest.mark.parametrize(
    ("rect", "keep_passes"),
    [((0, 0, 64, 48), False), ((8, 4, 40, 20), True), ((8, 4, 9, 5), False)],
)
def test_a_region_of_correlated_pixels_has_the_error_of_its_passes(render, rect, keep_passes):
    x0, y0, x1, y1 = rect
    passes = draw_passes(scene(), 32, 0, flickering)[:, y0:y1, x0:x1].mean(axis=(1, 2))
    with kiln.open(
        render(noise=flickering, keep_passes=keep_passes, correlated_pixels=1)
    ) as result:
        np.testing.assert_allclose(result.region(rect).stderr, passes.std(axis=0, ddof=1) / 32**0.5)


def test_without_its_passes_a_region_is_taken_to_be_as_correlated_as_the_image(render):
    truth = np.ones((48, 64, 3))
    path = render(passes=512, truth=truth, noise=flickering, correlated_pixels=1)
    with kiln.open(path) as result:
        exact = np.sqrt((0.02**2 + 0.1**2 / (60 * 48)) / 512)
        np.testing.assert_allclose(result.region((0, 0, 60, 48)).stderr, exact, rtol=0.12)


@pytest.mark.parametrize(
    "where",
    [
        (0, 0, 65, 48),
        (-1, 0, 4, 4),
        (3, 3, 3, 9),
        np.zeros((48, 64), bool),
        np.ones((64, 48), bool),
    ],
)
def test_a_bad_region_is_refused(render, where):
    with kiln.open(render()) as result, pytest.raises(kiln.InputError, match="a region is"):
        result.region(where)


def test_an_open_checkpoint_stays_whole_when_the_next_replaces_it(render):
    path = render(passes=4, complete=0)
    with kiln.open(path) as result:
        render("next.h5", passes=8).replace(path)
        np.testing.assert_array_equal(result.mean, draw_passes(scene(), 4, 0).mean(axis=0))
        assert (len(result.passes), result.complete) == (4, False)


def test_lost_pass_images_are_not_read_as_black(render):
    path = render(keep_passes=True)
    with h5py.File(path, "r+") as file:
        file["passes/image"][2] = 0
    with kiln.open(path) as result, pytest.raises(kiln.InputError, match="not whole"):
        result.pass_image(2)


def flip_a_bit_of_the_image(path):
    with h5py.File(path) as file:
        offset = file["image/mean"].id.get_chunk_info(0).byte_offset
    content = bytearray(path.read_bytes())
    content[offset + 9] ^= 1
    path.write_bytes(content)


def edited(change):
    def edit(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_text(""), "not an HDF5 file"),
        (lambda path: h5py.File(path, "w").close(), "another program"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged or truncated"),
        (flip_a_bit_of_the_image, "cannot read /image/mean"),
        (edited(lambda file: file.attrs.modify("format_version", 3)), "has format 3"),
        (edited(lambda file: file.attrs.modify("passes", 7)), "has shape"),
        (edited(lambda file: file.attrs.pop("passes")), "attribute passes"),
        (edited(lambda file: file.pop("image/stderr")), "cannot read /image/stderr"),
    ],
)
def test_a_bad_file_gets_one_line(render, analyze, tmp_path, damage, message):
    path, good = render(), render("good.h5", seed=1)
    damage(path)
    page = tmp_path / "page.html"
    assert message in analyze("report", path, "-o", page, status=2)
    assert message in analyze("compare", path, good, status=2)
    assert message in analyze("convergence", good, "--reference", path, status=2)
    assert not page.exists()


def test_an_output_never_replaces_a_result(render, analyze, tmp_path):
    path = render()
    before = path.read_bytes()
    assert "another output name" in analyze("bounces", path, "--csv", path, status=2)
    assert "cannot write" in analyze("bounces", path, "--csv", tmp_path / "no" / "a", status=2)
    assert path.read_bytes() == before
