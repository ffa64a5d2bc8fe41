# A point light of intensity I, 15 mean free paths deep in a ball of fog that absorbs nothing. All of its light comes out,
# alike in all directions. So a frame of area A has the mean radiance I / A, less the exp(-15) that never scatters.
image: {width: 16, height: 16}
sampling: {passes: 1024, spp_per_pass: 96}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: point, position: [0, 0, 0], intensity: 4}
volumes:
  - {type: sphere, sigma_t: 15, phase: {g: 0.7}}
probes:
  - {name: ball, expect: 0.99999969, max_stderr: 0.003, target_error: 0.0025}
