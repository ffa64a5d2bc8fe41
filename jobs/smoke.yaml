# Thin smoke over a glowing ember. It scatters blue most, so it looks blue and casts a brown shadow.
image: {width: 320, height: 240}
sampling: {passes: 16, spp_per_pass: 16}
camera: {from: [0, 1.8, 6], to: [0.5, 1.1, 0], fov: 45}
lights:
  - {type: environment, radiance: 0.06}
  - {type: sun, toward: [-0.6, 0.7, -0.2], irradiance: 3.5}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {type: diffuse, albedo: 0.4}}
volumes:
  # A cumulus on its head makes a plume.
  - type: cumulus
    seed: 5
    min: [-1.2, -2.7, -1]
    max: [1.2, 0.1, 1]
    transform: [{rotate: {axis: [0, 0, 1], degrees: 172}}]
    sigma_t: [1, 1.8, 3.2]
    albedo: 0.9
    phase: {type: hg, g: 0.3}
  - type: metaballs
    balls: [{center: [0, 0.1, 0], radius: 0.35}]
    sigma_t: 8
    albedo: 0
    emission: [3, 0.8, 0.1]
