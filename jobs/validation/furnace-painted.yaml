# A painted sphere in uniform light shows the albedo of its paint, which changes at the equator.
image: {width: 32, height: 32}
sampling: {passes: 64, spp_per_pass: 8}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: environment, radiance: 0.5}
shapes:
  - {type: sphere, material: {type: diffuse, albedo: {file: two-tone.pfm}}}
probes:
  - {name: north, rect: [10, 4, 22, 12], expect: [0.45, 0.1, 0.05], max_stderr: 0.003}
  - {name: south, rect: [10, 20, 22, 28], expect: [0.05, 0.25, 0.4], max_stderr: 0.003}
