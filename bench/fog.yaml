# A sunlit ball of forward-scattering fog that fills most of the frame, for compare_rates.py.
image: {width: 128, height: 96}
sampling: {spp_per_pass: 32}
camera: {from: [0, 0, 4], to: [0, 0, 0], fov: 25}
lights: [{type: environment, radiance: 0.1}, {type: sun, toward: [1, 1, 0], irradiance: 2.5}]
volumes: [{type: sphere, sigma_t: 5, phase: {type: hg, g: 0.9}}]
