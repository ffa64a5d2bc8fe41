"""Running the kiln program and judging its results, for the system tests."""

import math
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import numpy as np
import yaml
from scipy import stats

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("KILN", REPOSITORY / "build" / "kiln")).resolve()
TIMEOUT_SECONDS = 300  # only ends a hang
FALSE_ALARM = 1e-4  # of one statistical assertion

MPI_ON_LOOPBACK = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


class Result:
    """A result file, read whole: `result["probes/a/mean"]`, `result.attrs["passes"]`."""

    def __init__(self, path):
        self.path = Path(path)
        self.datasets = {}
        with h5py.File(path, "r") as file:
            self.attrs = {key: _decoded(value) for key, value in file.attrs.items()}
            file.visititems(self._keep)

    def _keep(self, name, item):
        if isinstance(item, h5py.Dataset):
            self.datasets[name] = item[()]

    def __getitem__(self, name):
        return self.datasets[name.lstrip("/")]

    def __contains__(self, name):
        return name.lstrip("/") in self.datasets

    @property
    def mean(self):
        return self["image/mean"]

    @property
    def stderr(self):
        return self["image/stderr"]


def _decoded(value):
    return value.decode() if isinstance(value, bytes) else value


class Kiln:
    """The program under test, run in a folder of its own."""

    def __init__(self, folder, program=PROGRAM):
        self.folder = Path(folder)
        self.program = program
        self._renders = 0

    def command(self, *arguments, ranks=None):
        launcher = ["mpirun", "-n", ranks, "--bind-to", "none"] if ranks else []
        return [str(word) for word in (*launcher, self.program, *arguments)]

    @contextmanager
    def start(self, *arguments, ranks=None, env=None, **options):
        """Starts kiln in the background, and ends whatever is left of it afterwards."""
        with subprocess.Popen(
            self.command(*arguments, ranks=ranks),
            cwd=self.folder,
            env=os.environ | MPI_ON_LOOPBACK | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            **options,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    kill([*children(process.pid), process.pid])

    def run(self, *arguments, status=0, **options):
        """Runs kiln to its end and checks its exit status, unless `status` is None."""
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        assert status in (None, process.returncode), (
            f"{' '.join(process.args)} exited with {process.returncode}, not {status}:\n{stderr}"
        )
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def write_job(self, job, name="job.yaml"):
        """Writes a job given as a dict or as text. A path is returned as it is."""
        if isinstance(job, Path):
            return job
        path = self.folder / name
        path.write_text(job if isinstance(job, str) else yaml.safe_dump(job, sort_keys=False))
        return path

    def render(self, job, *arguments, output=None, threads=1, **options):
        """Renders a job into `output` (a new file by default) and reads the result."""
        self._renders += 1
        path = self.folder / (output or f"render-{self._renders}.h5")
        job_path = self.write_job(job)
        self.run("render", job_path, "-o", path, "--threads", threads, *arguments, **options)
        return Result(path)


def children(pid):
    """The ids of a process's children, such as the ranks of an mpirun."""
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True, check=False)
    return [int(word) for word in listing.stdout.split()]


def kill(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def estimate(result, probe=None):
    """The mean, standard error and pass count, per channel, of the image or of a probe."""
    passes = result[f"probes/{probe}/passes" if probe else "passes/mean"]
    count = len(passes)
    return passes.mean(axis=0), passes.std(axis=0, ddof=1) / math.sqrt(count), count


def assert_within_error(mean, stderr, expected, *, passes, tolerance=1e-5, precision=None):
    """Student's test of each value, with a relative `tolerance` for rounding.

    `precision` bounds the relative standard error, so that noise alone cannot pass the test.
    """
    mean, stderr, expected = np.broadcast_arrays(mean, stderr, expected)
    quantile = stats.t.isf(FALSE_ALARM / (2 * mean.size), passes - 1)
    allowed = quantile * stderr + tolerance * np.abs(expected)
    assert np.all(np.abs(mean - expected) <= allowed), f"{mean} +- {stderr} is not {expected}"
    if precision is not None:
        assert np.all(stderr <= precision * np.abs(expected)), f"{mean} +- {stderr} is too noisy"


def assert_mean(result, expected, *, probe=None, **limits):
    """The image's or a probe's mean is the exact answer, within its standard error."""
    mean, stderr, passes = estimate(result, probe)
    assert_within_error(mean, stderr, expected, passes=passes, **limits)


def assert_means_agree(first, second, *, probe=None, **limits):
    """Two independent renders have the same mean, within their standard errors."""
    mean, stderr, passes = estimate(first, probe)
    other_mean, other_stderr, other_passes = estimate(second, probe)
    combined = np.hypot(stderr, other_stderr)
    assert_within_error(mean, combined, other_mean, passes=min(passes, other_passes), **limits)


def assert_same_image(first, second):
    """Mean and standard error are the same to the bit."""
    np.testing.assert_array_equal(first.mean, second.mean)
    np.testing.assert_array_equal(first.stderr, second.stderr)
