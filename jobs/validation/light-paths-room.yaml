# A point light of intensity I at the centre of a hollow sphere of radius R and albedo a. The wall has the radiance
# a I / ((1 - a) pi R^2). Light paths bring most of it, to a wide camera that is far from the centre.
image: {width: 16, height: 16}
sampling: {passes: 32, spp_per_pass: 16, light_paths_per_sample: 8}
camera: {from: [0.3, 0.2, 1.5], to: [0, 0, 0], fov: 110}
lights:
  - {type: point, position: [0, 0, 0], intensity: 4}
shapes:
  - {type: sphere, radius: 2, material: {albedo: 0.5}}
probes:
  - {name: wall, expect: 0.31830989, max_stderr: 0.003}
