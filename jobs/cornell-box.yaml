# The Cornell box, two units to a side, with RGB colours.
image: {width: 512, height: 512, filter: tent}
sampling: {spp_per_pass: 16}
camera: {from: [0, 1, 4.9], to: [0, 1, 0], fov: 29}

definitions:
  - &white {type: diffuse, albedo: [0.725, 0.71, 0.68]}
  - &red {type: diffuse, albedo: [0.63, 0.065, 0.05]}
  - &green {type: diffuse, albedo: [0.14, 0.45, 0.091]}

shapes:
  - {type: quad, corner: [-1, 0, -1], u: [0, 0, 2], v: [2, 0, 0], material: *white}  # floor
  - {type: quad, corner: [-1, 2, -1], u: [2, 0, 0], v: [0, 0, 2], material: *white}  # ceiling
  - {type: quad, corner: [-1, 0, -1], u: [2, 0, 0], v: [0, 2, 0], material: *white}  # back
  - {type: quad, corner: [-1, 0, -1], u: [0, 2, 0], v: [0, 0, 2], material: *red}
  - {type: quad, corner: [1, 0, -1], u: [0, 0, 2], v: [0, 2, 0], material: *green}
  - type: box
    min: [-0.3, 0, -0.3]
    max: [0.3, 0.6, 0.3]
    transform: [{rotate: {axis: [0, 1, 0], degrees: -17}}, {translate: [0.33, 0, 0.37]}]
    material: *white
  - type: box
    min: [-0.3, 0, -0.3]
    max: [0.3, 1.2, 0.3]
    transform: [{rotate: {axis: [0, 1, 0], degrees: 19}}, {translate: [-0.34, 0, -0.29]}]
    material: *white
  - type: quad  # the lamp; u x v points down
    corner: [-0.24, 1.98, -0.22]
    u: [0.47, 0, 0]
    v: [0, 0, 0.38]
    emission: [17, 12, 4]
    material: {type: diffuse, albedo: 0}
