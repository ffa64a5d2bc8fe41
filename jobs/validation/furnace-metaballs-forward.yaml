# Fog of uneven density that absorbs nothing vanishes in uniform light.
image: {width: 32, height: 32}
sampling: {passes: 64, spp_per_pass: 8}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: environment, radiance: 0.5}
volumes:
  - type: metaballs
    balls:
      - {center: [-0.3, -0.2, 0], radius: 0.7}
      - {center: [0.35, -0.1, 0.2], radius: 0.6}
      - {center: [0, 0.35, -0.1], radius: 0.6}
    sigma_t: 12
    phase: {type: hg, g: 0.9}
probes:
  - {name: fog, rect: [6, 6, 26, 26], expect: 0.5, max_stderr: 0.0001}
