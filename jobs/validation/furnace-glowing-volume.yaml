# Fog that emits as much as it absorbs vanishes in uniform light, whatever its extinction in each channel.
image: {width: 32, height: 32}
sampling: {passes: 1024, spp_per_pass: 4}
camera: {type: orthographic, from: [0, 0, 4], to: [0, 0, 0], width: 2}
lights:
  - {type: environment, radiance: 0.5}
volumes:
  - {type: sphere, sigma_t: [0.5, 2, 6], albedo: 0.5, emission: 0.5}
probes:
  - {name: fog, rect: [6, 6, 26, 26], expect: 0.5, target_error: 0.0025, max_stderr: 0.003}
