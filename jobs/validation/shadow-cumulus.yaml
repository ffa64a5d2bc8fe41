# A white floor under a cumulus that only absorbs, lit so that each pixel reads the cloud's transmittance.
# The answers are dense integrals of the same density; tests/unit/run/cumulus_shadow.c works them out.
image: {width: 64, height: 64}
sampling: {passes: 32, spp_per_pass: 16, max_bounces: 1}
camera: {type: orthographic, from: [0, 0.05, 0], to: [0, 0, 0], up: [0, 0, -1], width: 3}
lights:
  - {type: sun, toward: [0.36, 0.8, 0.48], irradiance: 3.926990817, angle: 0}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 1}}
volumes:
  - {type: cumulus, seed: 3, min: [-1.6, 0.1, -1], max: [2, 2, 1.4], sigma_t: 4, albedo: 0}
probes:
  - {name: top-left, rect: [0, 0, 32, 32], expect: 0.514719, tolerance: 0.00002, max_stderr: 0.001}
  - {name: top-right, rect: [32, 0, 64, 32], expect: 0.650748, tolerance: 0.00002, max_stderr: 0.001}
  - {name: bottom-left, rect: [0, 32, 32, 64], expect: 0.735094, tolerance: 0.00002, max_stderr: 0.001}
  - {name: bottom-right, rect: [32, 32, 64, 64], expect: 0.730178, tolerance: 0.00002, max_stderr: 0.001}
