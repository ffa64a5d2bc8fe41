# A medium that absorbs nothing vanishes under a uniform sky. The probe checks that, and sets the exit status.
image: {width: 32, height: 32}
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 35}
lights:
  - {type: environment, radiance: 0.5}
volumes:
  - type: metaballs
    balls:
      - {center: [-0.3, -0.1, 0], radius: 0.9}
      - {center: [0.4, 0.2, 0], radius: 0.7}
    sigma_t: [10, 20, 40]
    phase: {type: hg, g: 0.9}
probes:
  - {name: furnace, expect: 0.5}
