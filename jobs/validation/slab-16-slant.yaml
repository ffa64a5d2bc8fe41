# A slab of optical depth 16, seen from above, with the sun 60 degrees from overhead. The answer is by adding-
# doubling.
image: {width: 4, height: 4}
sampling: {passes: 1024, spp_per_pass: 256}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: sun, toward: [1.732050808, 1, 0], irradiance: 1, angle: 0}
volumes:
  - type: slab
    range: [0, 1]
    sigma_t: 16
    albedo: 0.99
    phase: {type: dual_hg, g1: 0.85, g2: -0.3, weight: 0.8}
probes:
  - {name: slab, expect: 0.0959869, target_error: 0.0025, max_stderr: 0.003}
