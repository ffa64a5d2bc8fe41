"""pbrt-v4, a process for each image."""

import os
import subprocess
from pathlib import Path

import numpy as np

from .. import files, pbrt_text
from ..model import Array, Places, Scene, Series, Size

SCENE_IS_BUILT = "Memory used after scene creation"  # pbrt logs this just before it traces


def _seconds_so_far(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run(program: Path, file: Path, options: str) -> tuple[Array, float, float]:
    """The image from one thread, and the CPU seconds before and after the scene was built."""
    output = file.with_suffix(".exr")
    options += " --nthreads 1 --quiet --log-level verbose"
    command = [str(program), *options.split(), "--outfile", str(output), str(file)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        log, startup = [], None
        for line in process.stderr:
            log.append(line)
            if SCENE_IS_BUILT in line:
                startup = _seconds_so_far(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
    if status or startup is None:
        raise RuntimeError(f"pbrt failed:\n{''.join(log[-10:])}")
    return files.read_exr(output), startup, usage.ru_utime + usage.ru_stime - startup


class Renderer:
    def __init__(self, scene: Scene, places: Places) -> None:
        self.scene, self.places, self.file = scene, places, places.work / "scene.pbrt"
        self.world = pbrt_text.world_of(scene, places.work)

    def render(self, size: Size, spp: int, count: int) -> Series:
        assert self.places.pbrt
        pbrt_text.write(self.file, self.scene, size, self.world)
        runs = (run(self.places.pbrt, self.file, f"--spp {spp} --seed {i}") for i in range(count))
        images, startups, seconds = zip(*runs, strict=True)
        return Series(np.array(images), np.array(seconds), float(np.mean(startups)), spp, "pbrt-v4")
