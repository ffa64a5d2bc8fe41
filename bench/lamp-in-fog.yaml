# A small lamp 15 mean free paths deep in a ball of fog, seen from outside: for bench.peers.hard_light.
image: {width: 48, height: 48}
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 30}
shapes: [{type: sphere, radius: 0.02, emission: 2500, material: {albedo: 0}}]
volumes: [{type: sphere, sigma_t: 15, albedo: 0.99, phase: {g: 0.7}}]
