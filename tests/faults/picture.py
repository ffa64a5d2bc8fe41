"""Draws the furnaces of docs/validation.md: python tests/faults/picture.py BUILD_FOLDER OUT.png"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import matplotlib.pyplot as plt

JOBS = Path(__file__).resolve().parents[2] / "jobs" / "validation"
SIDE = 96
PANELS = [
    ("furnace-diffuse", "cosine-twice"),
    ("furnace-diffuse", "no-pi"),
    ("furnace-heap", "no-density"),
    ("furnace-glass-smooth", "ior-one-way"),
    ("furnace-mesh", "diffuse-gain"),
    ("furnace-cumulus", "volume-loss"),
]


def render(program: Path, job: str, fault: str, output: Path) -> h5py.File:
    changes = [f"image.width={SIDE}", f"image.height={SIDE}", "camera.width=2.3", "probes=[]"]
    command = [str(program), "render", str(JOBS / f"{job}.yaml"), "-o", str(output), "--quiet"]
    command += ["--overwrite", "--spp", "128", *(f"--set={change}" for change in changes)]
    subprocess.run(command, env=os.environ | {"KILN_FAULT": fault}, check=True)
    return h5py.File(output)


def main(build: Path, picture: Path, scratch: Path) -> None:
    figure, axes = plt.subplots(2, len(PANELS), figsize=(10, 4), layout="constrained")
    for (job, fault), column in zip(PANELS, axes.T, strict=True):
        for program, title, axis in zip(
            ("kiln", "kiln-planted"), (job, fault), column, strict=True
        ):
            with render(build / program, job, fault, scratch / "panel.h5") as result:
                image = result["image/mean"][..., 1]
            level = 255 * image[SIDE // 2 - 4 : SIDE // 2 + 4, SIDE // 2 - 4 : SIDE // 2 + 4].mean()
            axis.imshow((255 * image + 0.501).astype(int), cmap="gray", vmin=0, vmax=255)
            axis.set_title(f"{title}\nmiddle reads {level:.1f}", fontsize=9)
            axis.axis("off")
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
