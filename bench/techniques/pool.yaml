# A glass ball on the floor of a tank of water, lit through the surface by a small lamp and seen through it too.
image: {width: 32, height: 32}
camera: {from: [0, 2.5, 2], to: [0, 0, 0], fov: 40}
shapes:
  - {type: box, min: [-1, 0, -1], max: [1, 0.6, 1], material: {type: glass, ior: 1.33}}
  - {type: quad, corner: [-0.9, 0.05, -0.9], u: [0, 0, 1.8], v: [1.8, 0, 0]}
  - {type: sphere, center: [0, 0.3, 0], radius: 0.2, material: {type: glass, ior: 1.8}}
  - {type: sphere, center: [0.3, 1.2, -0.3], radius: 0.002, emission: 1e5, material: {albedo: 0}}
