# A speck of albedo a, at a distance h = 2 from a point light at the centre of a glass ball. All the light that the glass
# reflects goes back through the centre and leaves in the end, so the ball changes nothing: a I / (pi h^2).
image: {width: 16, height: 16}
sampling: {passes: 32, spp_per_pass: 128}
camera: {type: orthographic, from: [0, 0.5, 0], to: [0, 0, 0], up: [0, 0, -1], width: 0.001}
lights:
  - {type: point, position: [0, 2, 0], intensity: 1}
shapes:
  - {type: quad, corner: [-0.001, 0, -0.001], u: [0, 0, 0.002], v: [0.002, 0, 0], material: {albedo: 0.5}}
  - {type: sphere, center: [0, 2, 0], radius: 0.5, material: glass}
probes:
  - {name: floor, expect: 0.03978874, max_stderr: 0.003}
