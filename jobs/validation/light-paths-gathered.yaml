# A caustic that is seen through glass. The camera and a point light of intensity I are both at the centre of a glass ball of
# index n = 1.5, in a hollow sphere of radius R and albedo a. With T = 0.96 each way, the camera sees n^2 T^2 a I / (pi R^2).
image: {width: 16, height: 16}
sampling: {passes: 32, spp_per_pass: 32, max_bounces: 3, light_paths_per_sample: 8}
camera: {from: [0, 0, 0], to: [0, 0, -1], fov: 110}
lights:
  - {type: point, position: [0, 0, 0], intensity: 4}
shapes:
  - {type: sphere, radius: 2, material: {albedo: 0.5}}
  - {type: sphere, radius: 0.5, material: glass}
probes:
  - {name: wall, expect: 0.33002369, max_stderr: 0.003}
