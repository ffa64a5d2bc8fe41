# A layer of cloud of optical depth 10, seen from straight above with the sun 60 degrees from the zenith.
# Every pixel has the same answer, which is known from adding-doubling.
image: {width: 32, height: 32}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: sun, toward: [0.8660254, 0.5, 0], irradiance: 1, angle: 0}
volumes:
  - {type: slab, range: [0, 1], sigma_t: 10, phase: {type: hg, g: 0.85}}
probes:
  - {name: reflected, expect: 0.0703968, target_error: 0.002}
