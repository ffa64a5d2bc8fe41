# A speck of albedo a under parallel light and three panes. Each of their six faces reflects R = 0.04, and with all those
# reflections they pass (1 - R) / (1 + 5 R) = 0.8 (Stokes), so it sends back 0.8 a E / pi.
image: {width: 16, height: 16}
sampling: {passes: 32, spp_per_pass: 32}
camera: {type: orthographic, from: [0, 0.5, 0], to: [0, 0, 0], up: [0, 0, -1], width: 0.001}
lights:
  - {type: sun, toward: [0, 1, 0], irradiance: 1, angle: 0}
shapes:
  - {type: quad, corner: [-0.001, 0, -0.001], u: [0, 0, 0.002], v: [0.002, 0, 0], material: {albedo: 0.5}}
  - {type: box, min: [-2, 1.0, -2], max: [2, 1.1, 2], material: glass}
  - {type: box, min: [-2, 1.2, -2], max: [2, 1.3, 2], material: glass}
  - {type: box, min: [-2, 1.4, -2], max: [2, 1.5, 2], material: glass}
probes:
  - {name: floor, expect: 0.1273240, max_stderr: 0.003}
