# White spheres that light each other vanish in uniform light.
image: {width: 32, height: 32}
sampling: {passes: 64, spp_per_pass: 8}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: environment, radiance: 0.5}
shapes:
  - {type: sphere, center: [-0.5, -0.35, 0], radius: 0.5, material: {type: diffuse, albedo: 1}}
  - {type: sphere, center: [0.5, -0.35, 0], radius: 0.5, material: {type: diffuse, albedo: 1}}
  - {type: sphere, center: [0, 0.5, 0], radius: 0.5, material: {type: diffuse, albedo: 1}}
  - {type: sphere, center: [0, -0.07, -0.8], radius: 0.5, material: {type: diffuse, albedo: 1}}
probes:
  - {name: heap, rect: [6, 6, 26, 26], expect: 0.5, max_stderr: 0.003}
