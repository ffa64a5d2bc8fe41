# A room that the sky lights through one small opening.
image: {width: 32, height: 32}
camera: {from: [0, 1, 1.9], to: [0, 0.8, -2], fov: 70}
lights: [{type: environment, radiance: 100}]
shapes:
  - {type: box, min: [-2.1, -0.1, -2.1], max: [2.1, 0, 2.1]}
  - {type: box, min: [-2.1, 0, -2.1], max: [-2, 2, 2.1]}
  - {type: box, min: [2, 0, -2.1], max: [2.1, 2, 2.1]}
  - {type: box, min: [-2, 0, -2.1], max: [2, 2, -2]}
  - {type: box, min: [-2, 0, 2], max: [2, 2, 2.1]}
  - {type: box, min: [-2.1, 2, -2.1], max: [2.1, 2.02, 1]}
  - {type: box, min: [-2.1, 2, 1], max: [1.2, 2.02, 2.1]}
  - {type: box, min: [1.2, 2, 1.6], max: [2.1, 2.02, 2.1]}
  - {type: box, min: [1.8, 2, 1], max: [2.1, 2.02, 1.6]}
  - {type: sphere, center: [-0.7, 0.5, -0.8], radius: 0.5, material: {type: metal, alpha: 0.2, albedo: 0.9}}
