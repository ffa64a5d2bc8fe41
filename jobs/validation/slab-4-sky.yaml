# A slab of optical depth 4, seen from above, between a uniform sky and black ground. By reciprocity this
# reads its reflectance at normal incidence. The answer is by adding-doubling.
image: {width: 4, height: 4}
sampling: {passes: 1024, spp_per_pass: 64}
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights:
  - {type: environment, radiance: 1}
shapes:
  - {type: plane, point: [0, -2, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0}}
volumes:
  - type: slab
    range: [0, 1]
    sigma_t: 4
    albedo: 0.5
    phase: {type: hg, g: -0.5}
probes:
  - {name: slab, expect: 0.188418, target_error: 0.0025, max_stderr: 0.003}
