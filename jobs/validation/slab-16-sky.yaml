# A slab of optical depth 16, seen from above, between a uniform sky and black ground. By reciprocity this
# reads its reflectance at normal incidence. The answer is by adding-doubling.
image: {width: 4, height: 4}
sampling: {passes: 1024, spp_per_pass: 32}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: environment, radiance: 1}
shapes:
  - {type: plane, point: [0, -2, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0}}
volumes:
  - type: slab
    range: [0, 1]
    sigma_t: 16
    albedo: 0.99
    phase: {type: dual_hg, g1: 0.85, g2: -0.3, weight: 0.8}
probes:
  - {name: slab, expect: 0.617036, target_error: 0.0025, max_stderr: 0.003}
