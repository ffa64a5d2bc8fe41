# Inside glass, radiance is ior^2 times that outside.
image: {width: 32, height: 32}
sampling: {passes: 64, spp_per_pass: 8}
camera: {from: [0, 0, 0], to: [0, 0, -1], fov: 90}
lights:
  - {type: environment, radiance: 0.5}
shapes:
  - {type: sphere, material: {type: glass, ior: 1.5}}
probes:
  - {name: inside, expect: 1.125, max_stderr: 0.003}
