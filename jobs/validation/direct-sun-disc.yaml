# A floor of albedo a under a sun of irradiance E and a diameter of 10 degrees, at an angle t from overhead: a
# E cos(t) / pi.
image: {width: 16, height: 16}
sampling: {passes: 64, spp_per_pass: 8, max_bounces: 1}
camera: {type: orthographic, from: [0, 1, 0], to: [0, 0, 0], up: [0, 0, -1], width: 0.001}
lights:
  - {type: sun, toward: [0.8, 0.6, 0], irradiance: 2, angle: 10}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0.5}}
probes:
  - {name: floor, expect: 0.1909859, max_stderr: 0.003}
