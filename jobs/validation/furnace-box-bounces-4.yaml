# After n bounces, a closed box that glows holds emission (1 - albedo^(n + 1)) / (1 - albedo).
image: {width: 16, height: 16}
sampling: {passes: 64, spp_per_pass: 8, max_bounces: 4}
camera: {from: [0.2, 0.1, 0.3], to: [-1, -1, -1], fov: 90}
shapes:
  - type: box
    min: [-1, -1, -1]
    max: [1, 1, 1]
    emission: 0.5
    two_sided: true
    material: {type: diffuse, albedo: 0.5}
probes:
  - {name: walls, expect: 0.96875, max_stderr: 0.003}
