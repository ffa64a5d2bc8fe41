# A fair-weather cumulus under a low sun. Lengths are in kilometres.
image: {width: 768, height: 432, filter: tent}
sampling: {passes: 16, spp_per_pass: 16}
camera: {from: [0, 0.25, 4.2], to: [0, 1.05, 0], fov: 45}
lights:
  - {type: environment, radiance: [0.07, 0.15, 0.34]}
  - {type: sun, toward: [-0.85, 0.35, -0.3], irradiance: [4.2, 3.7, 3.0]}
shapes:
  - type: plane
    point: [0, 0, 0]
    normal: [0, 1, 0]
    material: {type: diffuse, albedo: [0.14, 0.16, 0.08]}
volumes:
  - type: cumulus
    seed: 1
    min: [-1.6, 0.6, -1.2]
    max: [1.6, 2.2, 1.2]
    sigma_t: 40
    phase: {type: dual_hg, g1: 0.85, g2: -0.3, weight: 0.8}
