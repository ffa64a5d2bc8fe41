"""A job to interrupt, shared by the tests of faults and of SLURM."""

import h5py
from support import assert_same_image

ENDLESS = 10**7  # passes; the job is then cut short, so that no test depends on how fast it runs


def fog_job(passes, **image):
    return {
        "image": {"width": 40, "height": 24, **image},
        "sampling": {"passes": passes, "spp_per_pass": 16, "seed": 7},
        "camera": {"from": [0, 0, 4], "to": [0, 0, 0], "fov": 40},
        "lights": [
            {"type": "environment", "radiance": 0.1},
            {"type": "sun", "toward": [1, 1, 0], "irradiance": 2},
        ],
        "volumes": [{"type": "sphere", "sigma_t": 4, "phase": {"type": "hg", "g": 0.6}}],
        "probes": [{"name": "centre", "rect": [16, 8, 24, 16]}],
    }


def passes_in(path):
    """Whole passes in the latest checkpoint, or -1 if there is none."""
    if not path.exists():
        return -1
    with h5py.File(path, locking=False) as file:
        return int(file.attrs["passes"])


def assert_equals_unbroken_run(kiln, result, **image):
    job = kiln.write_job(fog_job(int(result.attrs["passes"]), **image), "unbroken.yaml")
    unbroken = kiln.render(job, threads=2)
    assert result.attrs["complete"]
    assert_same_image(result, unbroken)
    for name in ("passes/mean", "probes/centre/passes", "bounces/mean", "passes/image"):
        assert name not in unbroken or (result[name] == unbroken[name]).all(), name
