# A slab of optical depth 4, seen from above, with the sun 60 degrees from overhead. The answer is by adding-
# doubling.
image: {width: 4, height: 4}
sampling: {passes: 64, spp_per_pass: 256}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: sun, toward: [1.732050808, 1, 0], irradiance: 1, angle: 0}
volumes:
  - type: slab
    range: [0, 1]
    sigma_t: 4
    albedo: 0.5
    phase: {type: hg, g: -0.5}
probes:
  - {name: slab, expect: 0.0199263, max_stderr: 0.003}
