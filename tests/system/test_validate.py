"""kiln validate: the suite itself, its answers, and the command around it."""

import h5py
import numpy as np
import pytest
import yaml
from adding_doubling import slab_radiances
from support import REPOSITORY, Result

JOBS = REPOSITORY / "jobs" / "validation"
FINE_ROWS = (
    "furnace-volume",
    "furnace-metaballs-",
    "furnace-cumulus",
    "furnace-diffuse",
    "single-",
)


def read_job(name):
    return yaml.safe_load((JOBS / f"{name}.yaml").read_text())


def validate(kiln, *arguments, threads=1, **options):
    done = kiln.run("validate", "-o", "report.h5", "--threads", threads, *arguments, **options)
    return done.stdout, Result(kiln.folder / "report.h5")


def rows_of(report):
    return [path.split("/")[1] for path in report.datasets if path.endswith("/passed")]


def test_every_row_passes_within_its_error_limit(kiln):
    table, report = validate(kiln, threads=2)
    jobs = [path.stem for path in JOBS.glob("*.yaml")]
    rows = rows_of(report)
    assert len(rows) == sum(len(read_job(job)["probes"]) for job in jobs)
    assert f"{len(rows)} of {len(rows)} rows passed" in table
    assert all(f"images/{job}" in report for job in jobs)
    assert sum(row.startswith(FINE_ROWS) for row in rows) == 12
    for row in rows:
        limit = 1e-4 if row.startswith(FINE_ROWS) else 3e-3
        assert report[f"checks/{row}/passed"] == 1
        assert np.all(report[f"checks/{row}/stderr"] <= limit * report[f"checks/{row}/expect"]), row


@pytest.mark.parametrize("depth", [1, 2, 4, 10, 16, 64])
def test_the_slabs_answers_are_those_of_adding_doubling(depth):
    slab = read_job(f"slab-{depth}-noon")["volumes"][0]
    phase = slab["phase"]
    weight = phase.get("weight", 1)
    lobes = [(weight, phase.get("g", phase.get("g1"))), (1 - weight, phase.get("g2", 0))]
    noon, slant = (
        slab_radiances(slab["sigma_t"], slab["albedo"], lobes, cosine) for cosine in (1, 0.5)
    )
    views = ("noon", "slant", "slant-below", "sky", "sky-below")
    answers = [read_job(f"slab-{depth}-{view}")["probes"][0]["expect"] for view in views]
    np.testing.assert_allclose(answers, [noon[0], *slant], rtol=2e-5)


@pytest.mark.parametrize("isa", ["scalar", "baseline", "avx2", "avx512"])
def test_scattering_is_right_at_every_width(kiln, isa):
    env = {"KILN_ISA": isa}
    refusal = kiln.run("validate", "direct-point", env=env, status=None)
    if refusal.returncode == 2:
        pytest.skip(refusal.stderr.strip())
    # The tables' own jobs, with fewer samples: the widest set runs them in full above.
    for path in sorted(
        [*JOBS.glob("single-*.yaml"), *JOBS.glob("slab-*.yaml"), *JOBS.glob("furnace-*-0.5.yaml")]
    ):
        spp = max(read_job(path.stem)["sampling"]["spp_per_pass"] // 16, 4)
        result = kiln.render(path, "--spp-per-pass", spp, "--passes", 32, env=env, status=None)
        assert result.attrs["device"] == isa
        for probe in read_job(path.stem)["probes"]:
            mean, stderr = (result[f"probes/{probe['name']}/{key}"] for key in ("mean", "stderr"))
            assert np.all(stderr < 0.04 * mean), path.name
            assert np.all(np.abs(mean - probe["expect"]) < 6 * stderr + 2e-5 * mean), path.name


def test_one_reflection_on_facets_never_gains_light(kiln):
    job = read_job("furnace-metal-0.5") | {"probes": []}
    job["shapes"][0]["material"]["multiscatter"] = False
    result = kiln.render(job, "--passes", 16, "--spp-per-pass", 16)
    assert np.all(result.mean <= 0.5 + 1e-6)
    assert result.mean[16, 16, 0] < 0.4


def test_rows_are_picked_by_name(kiln):
    names = kiln.run(
        "validate", "--list", "sheet", "direct-s*", "furnace-metal-0.1.rim", "slab-1-sky"
    ).stdout.split()
    assert names == [
        "direct-sphere",
        "direct-sun-disc",
        "direct-sun",
        "furnace-metal-0.1",
        "sheet-reflected",
        "sheet-transmitted",
        "slab-1-sky",
    ]
    assert (
        "no row is called 'furnance'" in kiln.run("validate", "sheet", "furnance", status=2).stderr
    )


def test_thorough_makes_errors_five_times_smaller(kiln):
    plain, thorough = (validate(kiln, "slab-1-noon", *more)[1] for more in ([], ["--thorough"]))
    ratio = plain["checks/slab-1-noon/stderr"] / thorough["checks/slab-1-noon/stderr"]
    np.testing.assert_allclose(ratio, 5, rtol=0.25)
    with h5py.File(thorough.path) as file:
        assert file["checks/slab-1-noon"].attrs["max_stderr"] == pytest.approx(3e-3 / 5)


def test_ranks_give_the_same_table(kiln):
    names = ("slab-1-noon", "furnace-mesh", "direct-map")
    (table, alone), (shared_table, shared) = (
        validate(kiln, *names, ranks=ranks) for ranks in (None, 2)
    )
    assert shared.attrs["ranks"] == 2
    assert table.splitlines()[:-1] == shared_table.splitlines()[:-1]
    for path, values in alone.datasets.items():
        np.testing.assert_array_equal(values, shared[path])


def test_a_result_is_not_replaced_by_a_report(kiln):
    result = kiln.render(JOBS / "direct-point.yaml", output="precious.h5")
    before = result.path.read_bytes()
    refusal = kiln.run("validate", "direct-point", "-o", "precious.h5", status=2)
    assert "is no validation report" in refusal.stderr
    assert result.path.read_bytes() == before


def test_nothing_is_left_behind(kiln):
    kiln.run("validate", "direct-point", env={"TMPDIR": str(kiln.folder)})
    assert not list(kiln.folder.iterdir())
    assert (
        "TMPDIR" in kiln.run("validate", env={"TMPDIR": str(kiln.folder / "gone")}, status=1).stderr
    )
