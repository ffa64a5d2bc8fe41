# A sheet of glass between a uniform sky and black ground lets through (1 - F) / (1 + F) = 12/13 at normal
# incidence.
image: {width: 4, height: 4}
sampling: {passes: 64, spp_per_pass: 256}
camera: {type: orthographic, from: [0, -1, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: environment, radiance: 1}
shapes:
  - {type: box, min: [-10, 0, -10], max: [10, 0.1, 10], material: {type: glass, ior: 1.5}}
  - {type: plane, point: [0, -2, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0}}
probes:
  - {name: sheet, expect: 0.9230769, max_stderr: 0.003}
