# A deep isotropic medium of albedo 0.9 under smooth glass reflects 0.2600 at normal incidence, to within
# 0.0002 (Giovanelli).
image: {width: 4, height: 4}
sampling: {passes: 1024, spp_per_pass: 256}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: environment, radiance: 1}
shapes:
  - type: box
    min: [-200, -200, -200]
    max: [200, 0, 200]
    material: {type: glass, ior: 1.5}
    interior: {sigma_t: 1, albedo: 0.9}
probes:
  - {name: medium, expect: 0.26, tolerance: 0.0002, target_error: 0.0025, max_stderr: 0.003}
