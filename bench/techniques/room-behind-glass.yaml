# A room with a shaded lamp, seen through a large glass ball.
image: {width: 64, height: 48}
camera: {from: [0, 1.4, 2.3], to: [0, 1.2, -2.5], fov: 80}
shapes:
  - {type: box, min: [-2, 0, -2.5], max: [2, 2.6, 2.5], material: {albedo: 0.6}}
  - {type: box, min: [-1.3, 0, -1.6], max: [-0.1, 0.7, -0.6], material: {albedo: 0.3}}
  - {type: sphere, center: [1.1, 1.7, -1.5], radius: 0.02, emission: 20000, material: {albedo: 0}}
  # The shade's bottom and its four sides
  - &shade {type: quad, corner: [1, 1.6, -1.6], u: [0.2, 0, 0], v: [0, 0, 0.2], material: {albedo: 0.7}}
  - {<<: *shade, v: [0, 0.5, 0]}
  - {<<: *shade, u: [0, 0.5, 0]}
  - {<<: *shade, corner: [1, 1.6, -1.4], v: [0, 0.5, 0]}
  - {<<: *shade, corner: [1.2, 1.6, -1.6], u: [0, 0.5, 0]}
  - {type: sphere, center: [0, 1.35, 1.3], radius: 0.6, material: glass}
