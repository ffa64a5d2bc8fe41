"""Fixtures for the tests that drive the program named by $KILN (default: build/kiln)."""

import os

import pytest

# Before NumPy loads: on small matrices its threads only spin, and starve the renders.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest.register_assert_rewrite("support")

from support import PROGRAM, Kiln  # noqa: E402


@pytest.fixture(scope="session")
def program():
    if not PROGRAM.is_file():
        pytest.fail(f"{PROGRAM} is missing: build it, or set KILN", pytrace=False)
    return PROGRAM


@pytest.fixture
def kiln(program, tmp_path):
    """The program, run in this test's own temporary folder."""
    return Kiln(tmp_path)


@pytest.fixture(scope="module")
def module_kiln(program, tmp_path_factory):
    """The same, for renders that a module's tests share."""
    return Kiln(tmp_path_factory.mktemp("module"))


@pytest.fixture
def narrow(kiln):
    """The environment that chooses the scalar instruction set."""
    offered = kiln.run("validate", "direct-point", env={"KILN_ISA": "?"}, status=2).stderr
    if "scalar" not in offered or "," not in offered:
        pytest.skip("needs a build with the scalar instruction set and a wider one")
    return {"KILN_ISA": "scalar"}
