# Each material on a ball, under a soft lamp and a dim sky. Each row is listed from left to right.
image: {width: 800, height: 400, filter: tent}
sampling: {passes: 16, spp_per_pass: 16}
camera: {from: [0, 11, 19], to: [0, 0.7, 0.2], fov: 38}

lights:
  - {type: environment, radiance: [0.3, 0.34, 0.42]}

shapes:
  - type: disk
    center: [-9, 14, 7]
    normal: [9, -14, -7]
    radius: 3.5
    emission: [26, 24, 21]
    material: {type: diffuse, albedo: 0}
  - type: plane
    normal: [0, 1, 0]
    material: {type: diffuse, albedo: {checker: [0.25, 0.45], scale: 0.8}}

  # At the back: a mirror, and metals that grow rougher.
  - {type: sphere, center: [-5.2, 1, -2.2], material: {type: mirror, albedo: 0.9}}
  - type: sphere
    center: [-2.6, 1, -2.2]
    material: {type: metal, albedo: [0.99, 0.78, 0.34], alpha: 0.05}
  - type: sphere
    center: [0, 1, -2.2]
    material: {type: metal, eta: [0.18, 0.98, 1.21], k: [3.82, 2.62, 2.37], alpha: 0.2}
  - {type: sphere, center: [2.6, 1, -2.2], material: {type: metal, albedo: 0.95, alpha: 0.8}}
  - type: sphere  # the same, less the light that passes between facets
    center: [5.2, 1, -2.2]
    material: {type: metal, albedo: 0.95, alpha: 0.8, multiscatter: false}

  # In front: chalk, plastic, clear and frosted glass, and jade.
  - {type: sphere, center: [-5.2, 1, 2.2], material: {type: diffuse, albedo: [0.7, 0.12, 0.08]}}
  - {type: sphere, center: [-2.6, 1, 2.2], material: {type: coated, albedo: [0.08, 0.25, 0.75]}}
  - {type: sphere, center: [0, 1, 2.2], material: {type: glass}}
  - {type: sphere, center: [2.6, 1, 2.2], material: {type: glass, alpha: 0.2}}
  - type: sphere
    center: [5.2, 1, 2.2]
    material: {type: glass}
    interior: {sigma_t: 5, albedo: [0.8, 0.985, 0.88]}
