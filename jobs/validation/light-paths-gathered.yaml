# A caustic that is seen through glass. A small lamp of intensity I = 4 is at the centre of a hollow sphere of radius R and albedo a.
# It and the camera are each at the centre of a glass ball of index n = 1.5. With T = 0.96 for each, the camera sees
# n^2 T^2 a I / (pi R^2). Without manifold sampling, all of it comes from gathered photons.
image: {width: 16, height: 16}
sampling: {passes: 32, spp_per_pass: 256, max_bounces: 3, light_paths_per_sample: 8, techniques: {manifold_sampling: false}}
camera: {from: [0, 0, 1], to: [1, 0, 1], fov: 110}
shapes:
  - {type: sphere, radius: 2, material: {albedo: 0.5}}
  - {type: sphere, radius: 0.001, emission: 1273239.5, material: {albedo: 0}}
  - {type: sphere, radius: 0.2, material: glass}
  - {type: sphere, center: [0, 0, 1], radius: 0.2, material: glass}
probes:
  - {name: wall, expect: 0.33002369, max_stderr: 0.003}
