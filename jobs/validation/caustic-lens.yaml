# A speck of albedo a on the axis of a glass ball of radius 1 and index n = 1.5, 3 from its centre, under a sun on that
# axis. The focal length is f = n / (2 (n - 1)) = 1.5, so the central rays spread again by ((3 - f) / f)^2 = 1, and
# bring a E (1 - 0.04)^2 / pi. No other ray comes back to the axis so far from the ball.
image: {width: 16, height: 16}
sampling: {passes: 32, spp_per_pass: 128, max_bounces: 3}
camera: {type: orthographic, from: [0, 0.5, 0], to: [0, 0, 0], up: [0, 0, -1], width: 0.001}
lights:
  - {type: sun, toward: [0, 1, 0], irradiance: 1, angle: 0.05}
shapes:
  - {type: quad, corner: [-0.001, 0, -0.001], u: [0, 0, 0.002], v: [0.002, 0, 0], material: {albedo: 0.5}}
  - {type: sphere, center: [0, 3, 0], radius: 1, material: {type: glass, ior: 1.5}}
probes:
  - {name: floor, expect: 0.1466772, max_stderr: 0.003}
