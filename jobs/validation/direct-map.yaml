# A floor of albedo a under a map of 10 rows, of which only the top one is lit: a sin^2(18 degrees).
image: {width: 16, height: 16}
sampling: {passes: 64, spp_per_pass: 8, max_bounces: 1}
camera: {type: orthographic, from: [0, 1, 0], to: [0, 0, 0], up: [0, 0, -1], width: 0.001}
lights:
  - {type: environment, file: top-row.pfm}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0.5}}
probes:
  - {name: floor, expect: 0.04774575, max_stderr: 0.003}
