# One scattering in a slab of optical depth 2, with the sun behind it: 2 exp(-2) p(1).
image: {width: 4, height: 4}
sampling: {passes: 1024, spp_per_pass: 1024, max_bounces: 1}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: sun, toward: [0, -1, 0], irradiance: 1, angle: 0}
volumes:
  - {type: slab, range: [0, 1], sigma_t: 2, phase: {type: hg, g: 0.8}}
probes:
  - {name: slab, expect: 0.9692676, target_error: 0.00008, max_stderr: 0.0001}
