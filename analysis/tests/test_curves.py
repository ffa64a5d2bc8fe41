import csv

import h5py
import numpy as np
import pytest
from synthetic import noiseless, scene

import kiln


def read_table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_slope_and_cost_follow_the_square_root_law(render):
    (curve,) = kiln.convergence(render(passes=25, truth=np.ones((48, 64, 3)), curve=True))
    error = 0.1 / 5 / np.sqrt(1.01)
    assert curve.slope == pytest.approx(-0.5, abs=0.01)
    assert curve.cost(error / 10) == pytest.approx((100 * 25 * 16, 100 * 2.5), rel=0.03)


@pytest.mark.parametrize(
    ("reference_passes", "reference_seed"), [(16, 1), (256, 1), (64, 0), (16, 0)]
)
def test_the_reference_s_noise_is_taken_out(render, reference_passes, reference_seed):
    reference = render("reference.h5", reference_passes, reference_seed)
    (curve,) = kiln.convergence(render(), reference=reference, peak=2)
    (accuracy,) = curve.accuracy
    rmse = 0.1 * np.sqrt(np.mean(scene() ** 2) / 32)
    assert accuracy.rmse == pytest.approx(rmse, rel=0.12)
    assert accuracy.predicted_rmse == pytest.approx(rmse, rel=0.01)
    assert accuracy.psnr == pytest.approx(20 * np.log10(2 / accuracy.rmse))
    assert accuracy.relative_mse == pytest.approx(0.01 / 32, rel=0.2)
    assert abs(accuracy.energy_ratio - 1) < 4 * accuracy.energy_ratio_stderr < 0.003
    assert bool(curve.shared_passes) == (reference_seed == 0)


def test_kept_passes_give_a_curve_of_true_errors(render, analyze, tmp_path):
    reference, result = render("reference.h5", 256, 1), render(passes=24, keep_passes=True)
    plot, table = tmp_path / "plot.png", tmp_path / "table.csv"
    analyze("convergence", result, "--reference", reference, "-o", plot, "--csv", table)
    psnr = {int(row["passes"]): float(row["psnr"]) for row in read_table(table) if row["psnr"]}
    assert list(psnr) == [2, 4, 8, 16, 24]
    assert psnr[16] - psnr[4] == pytest.approx(6.02, abs=0.6)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_names_stay_text_in_tables_and_plots(render, analyze, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [render(name).name for name in ("=1+1.h5", "@a,b.h5", "_$\\frac$.h5")]
    analyze("convergence", *names, "--csv", "table.csv", "-o", "plot.svg")
    written = {row["file"] for row in read_table(tmp_path / "table.csv")}
    assert written == {"'=1+1.h5", "'@a,b.h5", "_$\\frac$.h5"}


def test_bad_requests_are_refused(render, analyze):
    result, small = render(), render("small.h5", truth=scene(4, 4))
    black = render("black.h5", truth=0 * scene(), noise=noiseless)
    assert "is 64 x 48" in analyze("convergence", result, "--reference", small, status=2)
    assert "positive" in analyze("convergence", result, "--target-error", "0", status=2)
    assert "2 or more" in analyze("convergence", render("one.h5", 1), status=2)
    assert ".png, .pdf" in analyze("bounces", result, "-o", "plot.txt", status=2)
    assert "black" in analyze("bounces", black, status=2)


def test_the_bounce_limit_of_a_geometric_series(render, analyze, tmp_path):
    table = tmp_path / "table.csv"
    printed = analyze("bounces", render(), "--csv", table)
    assert "limit of 43 " in printed  # 0.9^44 < 0.01 < 0.9^43
    rows = read_table(table)
    assert float(rows[1]["share"]) == pytest.approx(0.19)
    assert (rows[-1]["max_bounces"], rows[-1]["share"]) == ("inf", "1.0")


def test_light_beyond_the_record_is_not_given_a_limit(render):
    path = render()
    with h5py.File(path, "r+") as file:
        file["bounces/mean"][-1] *= 2
    assert kiln.bounces(path).limit() is None
    assert "more than 1,023 bounces, which hold 50%" in str(kiln.bounces(path))
