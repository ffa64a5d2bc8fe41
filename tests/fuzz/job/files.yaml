{"image": {"width": 1, "height": 1}, "camera": {"from": [0, 0, 1], "to": [0, 0, 0], "fov": 1},
 "shapes": [{"type": "mesh", "file": "job.yaml", "material": {"albedo": {"file": "absent.png"}}}],
 "volumes": [{"type": "grid", "file": "job.yaml", "grid": "a", "min": [0, 0, 0], "max": [1, 1, 1],
              "interpolation": "nearest", "periodic": ["x", "z"], "sigma_t": 1}]}
