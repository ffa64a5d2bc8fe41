"""Image formats, seen as an environment map whose four quarters fill four pixels."""

import numpy as np
import OpenEXR
import pytest
from PIL import Image

LEVELS = np.array([[[255, 128, 0], [64, 10, 200]], [[5, 188, 90], [30, 30, 30]]], dtype=np.uint8)
RADIANCE = np.array([[[96, 48, 24], [1, 2, 3]], [[0.5, 0.25, 0.125], [7, 6, 5]]], dtype=np.float32)


def enlarged(quarters):
    return np.repeat(np.repeat(quarters, 64, axis=0), 64, axis=1)


def from_srgb(encoded):
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def job(name):
    return {
        "image": {"width": 2, "height": 2},
        "sampling": {"passes": 2, "spp_per_pass": 64},
        "camera": {"from": [0, 0, 0], "to": [0, 0, -1], "fov": 120},
        "lights": [{"type": "environment", "file": name}],
    }


def assert_shows(kiln, name, expected, tolerance=1e-5):
    np.testing.assert_allclose(kiln.render(job(name)).mean, expected, rtol=tolerance, atol=1e-7)


def assert_refused_when_cut(kiln, name):
    path = kiln.folder / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    assert name in kiln.run("check", kiln.write_job(job(name)), status=2).stderr


def write_exr(path, channels, compression="ZIP"):
    header = {"compression": getattr(OpenEXR, f"{compression}_COMPRESSION")}
    OpenEXR.File(header, channels).write(str(path))


@pytest.mark.parametrize(
    "compression", ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"]
)
def test_exr_in_every_compression(kiln, compression):
    write_exr(kiln.folder / "map.exr", {"RGB": enlarged(RADIANCE)}, compression)
    assert_shows(kiln, "map.exr", RADIANCE, tolerance=0.02 if "DWA" in compression else 1e-5)


def test_exr_with_other_channels_and_small_negative_values(kiln):
    ringing = RADIANCE.copy()
    ringing[1, 1] = -0.003
    channels = {name: enlarged(ringing)[..., i].astype(np.float16) for i, name in enumerate("RGB")}
    write_exr(kiln.folder / "map.exr", channels | {"A": np.zeros((128, 128), np.float16)})
    assert_shows(kiln, "map.exr", np.maximum(ringing, 0))
    assert_refused_when_cut(kiln, "map.exr")


@pytest.mark.parametrize("value", [np.nan, -50])
def test_a_value_that_cannot_be_light_is_located(kiln, value):
    pixels = enlarged(RADIANCE)
    pixels[3, 5, 1] = value
    write_exr(kiln.folder / "map.exr", {"RGB": pixels})
    assert "column 5, row 3" in kiln.run("check", kiln.write_job(job("map.exr")), status=2).stderr


@pytest.mark.parametrize(("order", "scale"), [("<", -1), (">", 2)])
def test_pfm_is_stored_from_the_bottom_and_scaled(kiln, order, scale):
    data = RADIANCE[::-1].astype(order + "f4").tobytes()
    (kiln.folder / "map.pfm").write_bytes(b"PF\n2 2\n%.1f\n" % scale + data)
    assert_shows(kiln, "map.pfm", RADIANCE * abs(scale))
    assert_refused_when_cut(kiln, "map.pfm")


def test_radiance_hdr_beyond_the_range_of_half_floats(kiln):
    exponents = np.array([[[146], [128]], [[120], [136]]], dtype=np.uint8)
    data = np.concatenate([LEVELS, exponents], axis=2).tobytes()
    (kiln.folder / "map.hdr").write_bytes(
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n" + data
    )
    assert_shows(kiln, "map.hdr", LEVELS * 2.0 ** (exponents - 136.0))
    assert_refused_when_cut(kiln, "map.hdr")


@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "RGBA"), ("a.png", "LA"), ("A.TGA", "RGB"), ("a.jpg", "L")]
)
def test_bytes_are_decoded_from_srgb_and_alpha_is_left_out(kiln, name, mode):
    image = Image.fromarray(enlarged(LEVELS)).convert(mode)
    if "A" in mode:
        image.putalpha(100)
    image.save(kiln.folder / name, quality=100)
    assert_shows(kiln, name, from_srgb(np.array(image.convert("RGB"))[::64, ::64] / 255))
    assert_refused_when_cut(kiln, name)
