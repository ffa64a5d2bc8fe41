# A floor of albedo a below a disk of radius r and emission L at height h: a L r^2 / (r^2 + h^2).
image: {width: 16, height: 16}
sampling: {passes: 64, spp_per_pass: 8, max_bounces: 1}
camera: {type: orthographic, from: [0, 1, 0], to: [0, 0, 0], up: [0, 0, -1], width: 0.001}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0.5}}
  - {type: disk, center: [0, 2, 0], normal: [0, -1, 0], radius: 1, emission: 4}
probes:
  - {name: floor, expect: 0.4, max_stderr: 0.003}
