"""Bad usage and clashes with an existing output: one clear message, and nothing lost."""

import signal

import h5py
import pytest
from support import Result, wait_until

JOB = """\
image: {width: 8, height: 8}
sampling: {passes: 2, spp_per_pass: 4}
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 40}
lights:
  - {type: environment, radiance: 0.5}
volumes:
  - {type: sphere, sigma_t: 1, albedo: 0.5}
"""


@pytest.fixture
def job(kiln):
    return kiln.write_job(JOB).name


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--bogus"], "no option --bogus"),
        (["--passes"], "--passes needs a value"),
        (["--passes", "0"], "passes"),
        (["--passes", "4", "--spp", "64"], "not both"),
        (["--threads", "0"], "--threads"),
        (["--threads", "two"], "--threads"),
        (["--first-pass", "-1"], "--first-pass"),
        (["--device", "gpu"], "neither cpu nor cuda"),
        (["another.yaml"], "too many"),
        (["-o", "missing/out.h5"], "missing/out.h5: cannot be written"),
        (["-o", "picture.EXR"], "kiln export"),
        (["-o", "."], "cannot be written"),
        *(
            (["--time-limit", text], "not a duration")
            for text in ("10", "0s", "-5m", "5x", "1m1h", "1:2:3:4", "1-", "nans", "")
        ),
    ],
)
def test_bad_usage(kiln, job, arguments, cause):
    assert cause in kiln.run("render", job, *arguments, status=2).stderr
    assert [path.name for path in kiln.folder.iterdir()] == [job]


@pytest.mark.parametrize("text", ["1.5m", "1h30m", "2d", "10:00", "1:00:00", "1-0", "0-00:01:00"])
def test_durations_as_people_and_slurm_write_them(kiln, job, text):
    kiln.run("render", job, "--time-limit", text)
    assert Result(kiln.folder / "job.h5").attrs["complete"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["render", "bad.yaml"], "bad.yaml:7: "),
        (["render", "job.yaml", "--bogus"], "no option --bogus"),
        (["render", "job.yaml", "-o", "missing/out.h5"], "cannot be written"),
        (["check", "bad.yaml"], "bad.yaml:7: "),
    ],
)
def test_many_ranks_complain_once(kiln, job, arguments, message):
    kiln.write_job(JOB.replace("albedo", "albdo"), "bad.yaml")
    assert kiln.run(*arguments, ranks=3, status=2).stderr.count(message) == 1


def test_ranks_that_read_different_jobs_are_refused(kiln, job):
    kiln.write_job(JOB.replace("sigma_t: 1", "sigma_t: 2"), "other.yaml")
    run = kiln.run(
        "render", job, ":", "-n", 1, *kiln.command("render", "other.yaml"), ranks=1, status=2
    )
    assert "not the same as on rank 0" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "volumes.0.sigma_t=2"], "volumes.0.sigma_t"),
        (["--set", "image.width=9"], "width"),
        (["--spp-per-pass", "8"], "spp_per_pass"),
        (["--seed", "1"], "seed"),
        (["--first-pass", "2"], "--first-pass"),
    ],
)
def test_another_job_is_refused_by_name_until_overwrite(kiln, job, arguments, cause):
    kiln.run("render", job)
    before = (kiln.folder / "job.h5").read_bytes()
    assert cause in kiln.run("render", job, "--passes", 4, *arguments, status=2).stderr
    assert (kiln.folder / "job.h5").read_bytes() == before
    kiln.run("render", job, "--passes", 1, *arguments, "--overwrite")
    assert Result(kiln.folder / "job.h5").attrs["passes"] == 1


def test_comments_key_order_and_folder_are_no_change(kiln, job):
    kiln.run("render", job)
    (kiln.folder / "moved").mkdir()
    text = "# again\n" + JOB.replace("sigma_t: 1, albedo: 0.5", "albedo: 0.50, sigma_t: 1.0")
    kiln.run("render", kiln.write_job(text, "moved/job.yaml"), "--passes", 3)
    assert Result(kiln.folder / "job.h5").attrs["passes"] == 3


@pytest.mark.parametrize("contents", ["", "a year of notes"])
def test_a_file_that_is_no_result_is_left_alone(kiln, job, contents):
    (kiln.folder / "job.h5").write_text(contents)
    assert "--overwrite" in kiln.run("render", job, status=2).stderr
    assert (kiln.folder / "job.h5").read_text() == contents


@pytest.mark.parametrize("output", [[], ["-o", "./job.yaml"], ["-o", "link/job.h5"]])
@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
def test_the_output_never_replaces_an_input(kiln, output, overwrite):
    with h5py.File(kiln.folder / "job.h5", "w") as grid:
        grid["density"] = [[[1.0]]]
    kiln.write_job(JOB.replace("sphere", "grid, file: job.h5, min: [0, 0, 0], max: [1, 1, 1]"))
    before = {path: path.read_bytes() for path in kiln.folder.iterdir()}
    (kiln.folder / "link").symlink_to(".")
    message = kiln.run("render", "job.yaml", *output, *overwrite, status=2).stderr
    assert "a file that it reads" in message
    assert "--overwrite" not in message
    assert all(path.read_bytes() == contents for path, contents in before.items())


def test_a_result_behind_a_link_is_extended_in_place(kiln, job):
    kiln.run("render", job, "-o", "scratch.h5")
    (kiln.folder / "job.h5").symlink_to("scratch.h5")
    kiln.run("render", job, "--passes", 3)
    assert (kiln.folder / "job.h5").is_symlink()
    assert Result(kiln.folder / "scratch.h5").attrs["passes"] == 3


def test_a_second_writer_is_refused_but_a_dead_one_does_not_block(kiln, job):
    with kiln.start(
        "render", job, "--passes", 10**9, "--threads", 1, "--checkpoint-every", "0.01s"
    ) as first:
        wait_until((kiln.folder / "job.h5").exists, "a checkpoint")
        first.send_signal(signal.SIGSTOP)
        assert "another kiln" in kiln.run("render", job, "--overwrite", status=2).stderr
    first.wait()
    kiln.run("render", job)
    assert Result(kiln.folder / "job.h5").attrs["complete"] == 1


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_missed_probe_exits_1_and_keeps_the_result(kiln, ranks):
    job = kiln.write_job(JOB + "probes:\n  - {name: all, expect: 7}\n")
    run = kiln.run("render", job.name, "--passes", 16, "--quiet", ranks=ranks, status=1)
    assert run.stderr.count("job.yaml:9: probe all failed") == 1
    assert Result(kiln.folder / "job.h5").attrs["complete"] == 1


@pytest.mark.parametrize(
    ("passes", "keys", "cause"),
    [(1, "", "one pass gives no error bar"), (4, ", max_stderr: 1e-9", "above max_stderr")],
)
def test_a_probe_that_cannot_tell_says_why(kiln, passes, keys, cause):
    job = kiln.write_job(JOB + f"probes: [{{name: all, expect: 0.43{keys}}}]")
    assert cause in kiln.run("render", job, "--passes", passes, status=1).stderr


def test_spp_sets_the_passes(kiln, job):
    result = kiln.render(kiln.folder / job, "--spp", 33, "--spp-per-pass", 8)
    assert (result.attrs["passes"], result.attrs["spp_per_pass"]) == (5, 8)


def test_check_says_what_it_understood_and_writes_nothing(kiln, job):
    stdout = kiln.run("check", job, "--set", "volumes.0.sigma_t=2.5").stdout
    for words in ("8 x 8", "2 passes of 4", "40 degrees", "radiance 0.5", "sphere, sigma_t 2.5"):
        assert words in stdout
    assert [path.name for path in kiln.folder.iterdir()] == [job]


def test_help_and_version(kiln):
    assert kiln.run("--version").stdout.startswith("kiln ")
    assert "estimate" in kiln.run("--help").stdout
    assert "--checkpoint-every DURATION" in kiln.run("render", "--help").stdout
    assert "usage" in kiln.run(status=2).stderr
    assert "no command 'rendre'" in kiln.run("rendre", status=2).stderr


def test_a_refused_overwrite_spares_a_checkpoints_pass_images(kiln):
    scene = {
        "image": {"width": 4, "height": 4, "keep_passes": True},
        "camera": {"from": [0, 0, 4], "to": [0, 0, 0], "fov": 40},
        "lights": [{"type": "sun", "toward": [0, 0, 1], "irradiance": 1, "angle": 0}],
        "shapes": [{"type": "sphere"}],
    }
    job = kiln.write_job(scene)
    kiln.run("render", job, "--passes", 10**6, "--time-limit", "0.2s")
    images = kiln.folder / "job.h5.passes"
    before = images.read_bytes()
    assert before
    lost = ("--set", "shapes.0.material.type=mirror", "--set", "sampling.integrator=plain")
    kiln.run("render", job, "--overwrite", *lost, status=2)
    assert images.read_bytes() == before
