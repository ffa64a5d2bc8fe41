"""Error bars hold where rare bright paths matter."""

import pytest
from adding_doubling import slab_radiances
from intervals import coverage

SLAB = """
image: {width: 48, height: 48}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights: [{type: sun, toward: [0.8, 0.6, 0], irradiance: 1, angle: 0}]
volumes: [{type: slab, range: [0, 1], sigma_t: 5, phase: {type: hg, g: 0.9}}]
"""
SLAB_RADIANCE = slab_radiances(depth=5, albedo=1, lobes=[(1, 0.9)], sun_cosine=0.6)[0]

SPHERE = """
image: {width: 14, height: 14}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 1.8}
lights: [{type: sun, toward: [0.8, 0.6, 0], irradiance: 1, angle: 0}]
volumes: [{type: sphere, sigma_t: 5, phase: {type: hg, g: 0.9}}]
"""

ROOM = """
image: {width: 14, height: 14}
camera: {from: [0, 0, 0.95], to: [0, 0, 0], fov: 90}
shapes:
  - {type: box, min: [-1, -1, -1], max: [1, 1, 1], material: {type: diffuse, albedo: 0.7}}
  - {type: sphere, center: [0.3, -0.6, -0.3], radius: 0.4}
  - {type: sphere, center: [-0.3, 0.7, -0.2], radius: 0.03, emission: 500}
"""


def assert_intervals_hold(fine, coarse):
    print(f"{fine:.1%} and {coarse:.1%}")
    assert 0.93 <= fine <= 0.97
    assert coarse >= 0.92


def test_intervals_hold_on_a_sunlit_slab(kiln):
    assert_intervals_hold(*coverage(kiln, SLAB, seeds=1, truth=SLAB_RADIANCE))


@pytest.mark.parametrize("job", [SPHERE, ROOM], ids=["sunlit fog", "room with a small lamp"])
def test_intervals_hold(kiln, job):
    assert_intervals_hold(*coverage(kiln, job, seeds=12))
