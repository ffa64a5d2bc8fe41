# A slab of optical depth 1, seen from above, with the sun 60 degrees from overhead. The answer is by adding-
# doubling.
image: {width: 4, height: 4}
sampling: {passes: 1024, spp_per_pass: 128}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: sun, toward: [1.732050808, 1, 0], irradiance: 1, angle: 0}
volumes:
  - type: slab
    range: [0, 1]
    sigma_t: 1
    albedo: 1
    phase: {type: hg, g: 0}
probes:
  - {name: slab, expect: 0.0605608, target_error: 0.0025, max_stderr: 0.003}
