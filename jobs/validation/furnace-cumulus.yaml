# A cloud that absorbs nothing vanishes in uniform light.
image: {width: 32, height: 32}
sampling: {passes: 64, spp_per_pass: 8}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: environment, radiance: 0.5}
volumes:
  - type: cumulus
    min: [-1, -0.8, -1]
    max: [1, 0.8, 1]
    sigma_t: 20
    phase: {type: dual_hg, g1: 0.85, g2: -0.3, weight: 0.8}
probes:
  - {name: cloud, rect: [6, 6, 26, 26], expect: 0.5, max_stderr: 0.0001}
