# The cloud of cumulus.yaml in clear air, with the sun hidden behind it.
image: {width: 320, height: 180}
sampling: {passes: 32, spp_per_pass: 8}
camera: {from: [0, 0.3, 4.6], to: [0, 1.2, 0], fov: 46}
lights:
  - {type: environment, radiance: [0.05, 0.13, 0.33]}
  - {type: sun, toward: [0.05, 0.2, -1], irradiance: [4.6, 4.2, 3.6]}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: [0.13, 0.13, 0.08]}}
volumes:
  - type: cumulus
    seed: 3
    min: [-1.8, 0.55, -1.2]
    max: [1.8, 2.45, 1.2]
    sigma_t: 90
    phase: {type: dual_hg, g1: 0.85, g2: -0.3, weight: 0.8}
