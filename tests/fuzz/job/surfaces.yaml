shapes.1.material.alpha=0.3
image: {width: 8, height: 6, filter: {type: gaussian, radius: 2}, crop: [1, 1, 7, 5], keep_passes: yes}
sampling: {passes: 1e1, spp_per_pass: 2, seed: 7, max_bounces: unlimited, omit_point_caustics: true}
camera: {from: [0, 1, 4], to: [0, 0, 0], up: [0, 1, 0], fov: 40, aperture: 0.1, focus: 3}
definitions:
  - &checks {albedo: {checker: [0.2, [1, 0, 0]], scale: 4}}
lights:
  - {type: point, position: [0, 3, 0], intensity: [1, 2, 3]}
  - {type: environment, radiance: 0.5, transform: [{rotate: {axis: [0, 1, 0], degrees: 30}}]}
shapes:
  - {type: plane, point: [0, 0, 0], normal: [0, 1, 0], material: {<<: *checks, type: coated, ior: 1.4}}
  - {type: sphere, material: glass, interior: {sigma_t: 2}, transform: [{scale: 2}, {translate: [1, 0, 0]}]}
  - {type: quad, corner: [0, 2, 0], u: [1, 0, 0], v: [0, 0, 1], emission: 5, two_sided: true}
  - {type: disk, normal: [1, 0, 0], material: {type: metal, eta: 0.2, k: 3, alpha: [0.1, 0.2], multiscatter: no}}
  - {type: box, min: [0, 0, 0], max: [1, 1, 1], material: mirror}
probes:
  - {name: a, rect: [0, 0, 2, 2], expect: 1, tolerance: 0.1, target_error: 0.01, max_stderr: 0.1}
