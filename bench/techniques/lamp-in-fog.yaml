# A small lamp in fog, just outside the frame.
image: {width: 32, height: 32}
sampling: {techniques: {light_paths: false}}  # they would take the place of equiangular samples
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 14}
shapes: [{type: sphere, center: [0, 0.55, 0], radius: 0.005, emission: 100000, material: {albedo: 0}}]
volumes: [{type: sphere, sigma_t: 2, albedo: 0.9, phase: {g: 0.6}}]
