# One reflection on white facets of alpha 1 returns 1 - c ln(1 + 1/c) of uniform light, here at the cosine c =
# 0.28.
image: {width: 16, height: 16}
sampling: {passes: 64, spp_per_pass: 8}
camera: {type: orthographic, from: [0, 7, 24], to: [0, 0, 0], width: 1}
lights:
  - {type: environment, radiance: 0.5}
shapes:
  - type: plane
    point: [0, 0, 0]
    normal: [0, 1, 0]
    material: {type: metal, albedo: 1, alpha: 1, multiscatter: false}
probes:
  - {name: plane, expect: 0.2872244, max_stderr: 0.003}
