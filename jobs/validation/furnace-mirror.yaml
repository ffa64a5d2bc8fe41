# A perfect mirror vanishes in uniform light, in every sample: there is no noise at all.
image: {width: 32, height: 32}
sampling: {passes: 64, spp_per_pass: 8}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: environment, radiance: 0.5}
shapes:
  - {type: sphere, material: {type: mirror}}
probes:
  - {name: sphere, expect: 0.5, max_stderr: 0.000001}
