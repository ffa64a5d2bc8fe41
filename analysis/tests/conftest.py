import pytest
from synthetic import draw_passes, normal, scene, write_result

from kiln.cli import main


@pytest.fixture
def render(tmp_path):
    """Writes a synthetic result of the test scene, or of `truth`."""

    def write(name="a.h5", passes=32, seed=0, *, truth=None, noise=normal, **options):
        images = draw_passes(scene() if truth is None else truth, passes, seed, noise)
        return write_result(tmp_path / name, images, seed=seed, **options)

    return write


@pytest.fixture
def analyze(capfd):
    """Runs kiln-analyze and returns what it printed. A refusal must be exactly one line."""

    def run(*arguments, status=0):
        actual = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        assert actual == status, out + err
        assert len(err.splitlines()) == (status == 2), err
        return out + err

    return run
