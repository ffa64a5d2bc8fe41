# A closed box that glows holds emission / (1 - albedo), here after 100 bounces on average.
image: {width: 8, height: 8}
sampling: {passes: 64, spp_per_pass: 16}
camera: {from: [0.2, 0.1, 0.3], to: [-1, -1, -1], fov: 90}
shapes:
  - type: box
    min: [-1, -1, -1]
    max: [1, 1, 1]
    emission: 0.01
    two_sided: true
    material: {type: diffuse, albedo: 0.99}
probes:
  - {name: walls, expect: 1, max_stderr: 0.003}
