image:
  width: 4
  height: 4
camera: {type: orthographic, from: [0, 2, 0], to: [0, 0, 0], up: [0, 0, -1], width: 1}
lights: [{type: sun, toward: [0, 1, 0], irradiance: 1, angle: 0}]
volumes:
  - &slab {type: slab, axis: x, range: [0, 1], sigma_t: 2, albedo: 0.9, phase: {type: hg, g: 0.8}}
  - *slab
  - type: metaballs
    balls: [{center: [0, 0, 0], radius: 1}]
    sigma_t: [1, 2, 3]
    emission: ~
    phase: {type: dual_hg, g1: 0.8, g2: -0.2, weight: 0.5}
  - {type: cumulus, min: [0, 0, 0], max: [1, 1, 1], seed: 3, sigma_t: "9",
     transform: [{matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]}]}
