"""Several cameras on one scene: each is right, and all that works for one image works for them."""

import json
import signal

import h5py
import numpy as np
import OpenEXR
import pytest
import xarray
from cluster_support import ENDLESS, wait_for_passes
from support import Result, assert_within_error

import kiln as analysis
from kiln.cli import main as analyze

FRONT = {"from": [0, 1, 4], "to": [0, 0, 0], "fov": 40}
PANORAMA = {"type": "panorama", "from": [0, 1, 4], "to": [0, 0, 0]}
SCENE = {
    "lights": [{"type": "environment", "radiance": [0.2, 0.5, 1]}],
    "shapes": [{"type": "plane", "point": [0, -1, 0], "normal": [0, 1, 0]}],
    "volumes": [{"type": "sphere", "sigma_t": 2, "albedo": 0.7}],
}


def camera(name, view=FRONT, width=6, height=4, target_error=None, **image):
    image = {"width": width, "height": height} | image
    return {
        "name": name,
        "type": "camera",
        "camera": view,
        "image": image,
        "target_error": target_error,
    }


def job(*sensors, passes=8, scene=SCENE, **sampling):
    sampling = {"passes": passes, "spp_per_pass": 40} | sampling
    return {"sampling": sampling, "sensors": list(sensors)} | scene


SENSORS = (
    camera("front"),
    camera("all round", PANORAMA, 40, 34, crop=[2, 1, 38, 34]),
    camera("twin", layers=["albedo", "normal", "depth"]),
)


@pytest.fixture(scope="module")
def result(module_kiln):
    return module_kiln.render(job(*SENSORS))


def assert_same_sensors(first, second, rtol=0, skipped=()):
    names = [name for name in first.datasets if name.startswith("sensors/")]
    assert len(names) > 30
    for name in names:
        if not name.endswith(skipped):
            np.testing.assert_allclose(first[name], second[name], rtol, rtol / 1000, err_msg=name)


def pass_means(result, name):
    means = result[f"sensors/{name}/image_passes"]
    return means.mean(axis=0), means.var(axis=0, ddof=1) / len(means)


def test_a_sensor_agrees_with_a_main_camera_and_has_its_own_samples(kiln, result):
    main = {"image": {"width": 6, "height": 4}, "camera": FRONT}
    both = kiln.render(job(camera("front"), passes=32) | main)
    alone = kiln.render(job(passes=32) | main)
    np.testing.assert_array_equal(both.mean, alone.mean)
    assert (both.attrs["format_version"], alone.attrs["format_version"]) == (2, 1)
    error = np.hypot(both.stderr, both["sensors/front/image_stderr"])
    assert_within_error(both["sensors/front/image"], error, both.mean, passes=32, precision=0.05)
    assert (result["sensors/front/image_passes"] != result["sensors/twin/image_passes"]).all()
    assert_same_sensors(result, kiln.render(job(*SENSORS[::-1])))  # the streams follow the names


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_opens_a_sensor_with_no_help(result, engine):
    with xarray.open_dataset(result.path, group="sensors/all round", engine=engine) as sensor:
        assert sensor["image"].dims == sensor["image_stderr"].dims == ("y", "x", "channel")
        assert sensor["image"].units == "W m-2 sr-1"
        assert (sensor["x"][0], sensor["y"][0]) == (2, 1)
        means = sensor["image_passes"].mean("pass")
        np.testing.assert_allclose(means, sensor["image"].mean(["x", "y"]), rtol=1e-12)
    with xarray.open_dataset(result.path, group="sensors/twin", engine=engine) as sensor:
        assert sensor["depth_stderr"].dims == ("y", "x")
        assert sensor["normal"].dims == ("y", "x", "component")
        assert all(
            {"units", "long_name"} <= value.attrs.keys() for value in sensor.variables.values()
        )


def test_ranks_and_extension_change_no_bit(kiln, result):
    kiln.render(job(*SENSORS, passes=3), output="out.h5", threads=2)
    assert_same_sensors(result, kiln.render(job(*SENSORS), output="out.h5", ranks=2))


def test_a_stopped_run_resumes_to_the_bit(kiln):
    path = kiln.write_job(job(*SENSORS, passes=ENDLESS), "endless.yaml")
    options = ("-o", "out.h5", "--threads", 1, "--checkpoint-every", "0.01s")
    with kiln.start("render", path, *options) as process:
        wait_for_passes(process, kiln.folder / "out.h5", 1)
        process.send_signal(signal.SIGTERM)
        process.wait()
    whole = job(*SENSORS, passes=int(Result(kiln.folder / "out.h5").attrs["passes"]) + 2)
    assert_same_sensors(kiln.render(whole), kiln.render(whole, output="out.h5"))


def test_merged_parts_equal_one_run(kiln, result):
    kiln.render(job(*SENSORS, passes=3), output="a.h5")
    kiln.render(job(*SENSORS, passes=5), "--first-pass", 3, output="b.h5")
    kiln.run("merge", "b.h5", "a.h5", "-o", "c.h5", "--job", "job.yaml")
    # A merge leaves earlier errors unknown, and the coverage magnifies the rounding of the moments.
    assert_same_sensors(result, Result(kiln.folder / "c.h5"), 1e-9, ("error_passes", "coverage"))
    kiln.render(job(*SENSORS[:2], passes=1), "--first-pass", 9, output="d.h5")
    assert "sensors.2" in kiln.run("merge", "a.h5", "d.h5", "-o", "e.h5", status=2).stderr


def test_the_job_ends_when_the_last_target_is_met(kiln):
    sensors = camera("rough", target_error=0.5), camera("fine", target_error=0.004), camera("free")
    result = kiln.render(job(*sensors, passes=None))
    errors = result["sensors/fine/error_passes"]
    assert len(errors) > 16
    assert errors[-1] <= 0.004 < errors[-2]
    estimate = json.loads(kiln.run("estimate", "job.yaml", "--json", "--threads", 1).stdout)
    assert 0.5 < estimate["passes"] / len(errors) < 2


def test_each_sensor_has_its_own_audit_and_verdict(kiln):
    """A mirror throws sunlight on the floor, which one camera sees. The other looks at the sky."""
    scene = {
        "lights": [{"type": "sun", "toward": [1, 1, 0], "irradiance": 3}, "environment"],
        "shapes": [
            {"type": "plane", "normal": [0, 1, 0]},
            {"type": "disk", "center": [0, 1, 0], "normal": [1, 0, 0], "material": "mirror"},
        ],
    }
    floor = camera("floor", {"from": [1, 3, 0.1], "to": [1, 0, 0], "fov": 10})
    sky = camera("sky", {"from": [0, 3, 0], "to": [-1, 5, 0], "fov": 10})
    by_chance = ("--set", "sampling.techniques={manifold_sampling: false, light_paths: false}")
    result = kiln.render(job(sky, floor, scene=scene), *by_chance)
    assert "sensors/floor/audit/light" in result
    assert "sensors/sky/audit/light" not in result
    info = json.loads(kiln.run("info", result.path, "--json").stdout)
    assert [sensor["trusted"] for sensor in info["sensors"].values()] == [1, 0]
    assert info["trusted"] == result.attrs["trusted"] == 0


def test_cameras_far_apart_each_keep_their_precision(kiln):
    """Two balls of 1 mm, 10,000 km apart. In floats about one origin, the other would vanish."""
    shapes, sensors = [], []
    for name, x in (("near", 0), ("far", 1e7), ("beside", 1e-3)):
        centre = [round(x), 0, 0]
        view = {"type": "orthographic", "from": [x, 0, 1], "to": [x, 0, 0], "width": 4e-3}
        sensors.append(camera(name, view, 8, 8))
        shapes.append({"type": "sphere", "center": centre, "radius": 1e-3})
    shapes = [shape | {"material": {"albedo": 0.5}} for shape in shapes[:2]]
    result = kiln.render(
        job(*sensors, passes=16, scene={"lights": ["environment"], "shapes": shapes})
    )
    for name in ("near", "far", "beside"):
        mean, variance = pass_means(result, name)
        assert_within_error(
            mean, np.sqrt(variance), 1 - 0.5 * np.pi / 16, passes=16, precision=2e-3
        )
    assert "is built 2 times" in kiln.run("check", "job.yaml").stdout


def test_a_grid_serves_the_scene_about_each_origin(kiln):
    """The file is read once, and its voxels must outlast all but the last build."""
    with h5py.File(kiln.folder / "grid.h5", "w") as file:
        file["density"] = np.ones((4, 4, 4))
    grid = {"type": "grid", "file": "grid.h5", "min": [-9, -9, 0], "max": [9, 9, 1]}
    scene = {
        "lights": ["environment"],
        "volumes": [grid | {"interpolation": "nearest", "sigma_t": 0.5, "albedo": 0}],
    }
    views = [
        {"type": "orthographic", "from": [x, 0, 2], "to": [x, 0, 0], "width": 0.01} for x in (-8, 8)
    ]
    result = kiln.render(job(camera("a", views[0]), camera("b", views[1]), passes=16, scene=scene))
    assert "is built 2 times" in kiln.run("check", "job.yaml").stdout
    for name in "ab":
        mean, variance = pass_means(result, name)
        assert_within_error(mean, np.sqrt(variance), np.exp(-0.5), passes=16, precision=0.01)


def test_a_camera_in_glass_or_in_the_dark_changes_nothing_for_the_others(kiln):
    """Under a white sky, radiance in glass is n^2, and in a closed box it is 0."""
    shapes = [
        {"type": "sphere", "material": {"type": "glass", "ior": 1.5}},
        {"type": "box", "min": [3, -1, -1], "max": [5, 1, 1], "material": {"albedo": 1}},
    ]
    views = {"glass": [0, 0, 0], "box": [4, 0, 0], "air": [2, 0, 3]}
    sensors = [camera(name, {"from": at, "to": [2, 0, 0], "fov": 90}) for name, at in views.items()]
    result = kiln.render(
        job(*sensors, passes=16, scene={"lights": ["environment"], "shapes": shapes})
    )
    for name, expected in {"glass": 1.5**2, "box": 0, "air": 1}.items():
        mean, variance = pass_means(result, name)
        assert_within_error(mean, np.sqrt(variance), expected, passes=16, precision=0.01)


def test_a_ring_of_cameras_shares_one_scene(kiln):
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    views = [FRONT | {"from": [float(4 * np.cos(a)), 1, float(4 * np.sin(a))]} for a in angles]
    path = kiln.write_job(job(*(camera(f"view {i}", view) for i, view in enumerate(views))))
    report = kiln.run("check", path).stdout
    assert "sensor    view 0: 6 x 4" in report
    assert "and 88 more" in report
    assert "is built" not in report


def test_export_takes_a_sensor_and_its_layers(kiln, result):
    assert "--sensor" in kiln.run("export", result.path, "out.exr", status=2).stderr
    assert "  twin" in kiln.run("export", result.path, "out.exr", "--sensor", "x", status=2).stderr
    kiln.run("export", result.path, "out.exr", "--sensor", "twin", "--exposure", 1)
    channels = OpenEXR.File(str(kiln.folder / "out.exr"), separate_channels=True).channels()
    for name, values in {
        "G": 2 * result["sensors/twin/image"][..., 1],
        "albedo.B": result["sensors/twin/albedo"][..., 2],
        "normal.Y": result["sensors/twin/normal"][..., 1],
        "depth_stderr.Z": result["sensors/twin/depth_stderr"],
    }.items():
        np.testing.assert_array_equal(channels[name].pixels, values.astype(np.float32))


def test_the_python_package_reads_and_compares_sensors(kiln, result, capsys):
    with analysis.open(result.path) as opened:
        front, twin = opened.sensors["front"], opened.sensors["twin"]
        np.testing.assert_array_equal(twin.stderr, result["sensors/twin/image_stderr"])
        np.testing.assert_array_equal(twin.layers["depth"].mean, result["sensors/twin/depth"])
        assert twin.error == result["sensors/twin/error_passes"][-1]
        assert opened.sensors["all round"].shape == (33, 36, 3)
        assert not front.layers
        assert analysis.compare(front, twin).consistent
        with pytest.raises(analysis.InputError, match="Its sensors are front, all round"):
            opened.region()
    page = kiln.folder / "page.html"
    assert analyze(["report", str(result.path), "-o", str(page)]) == 0
    assert page.read_text().count("<img") == 3
    assert analyze(["bounces", str(result.path), "--sensor", "twin"]) == 0
    assert analyze(["bounces", str(result.path), "--sensor", "other"]) == 2
    assert "has no sensor 'other'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sensors": [camera("a"), camera("a")]}, "'a' is repeated"),
        ({"sensors": [camera("a/b")]}, "with no '/'"),
        ({"sensors": [camera("a") | {"type": "lidar"}]}, "sensors.0.type"),
        ({"sensors": [camera("a") | {"image": None}]}, "sensors.0 needs the key 'image'"),
        ({"sensors": [camera("a", keep_passes=True)]}, "only for the job's own image"),
        ({"sensors": [camera(name, FRONT, 2**14, 2**14) for name in "ab"]}, "pixels in all"),
        ({"sensors": []}, "needs the key 'camera'"),
        ({"camera": FRONT}, "needs the key 'image'"),
        ({"probes": [{"name": "p"}]}, "sensors have no probes"),
    ],
)
def test_bad_sensors_are_refused(kiln, change, cause):
    path = kiln.write_job(job(camera("a")) | change)
    assert cause in kiln.run("check", path, status=2).stderr
