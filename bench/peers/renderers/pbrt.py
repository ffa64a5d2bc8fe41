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


class Renderer:
    def __init__(self, scene: Scene, places: Places) -> None:
        self.scene, self.places, self.file = scene, places, places.work / "scene.pbrt"
        self.world = pbrt_text.world_of(scene, places.work)

    def _render_one(self, spp: int, seed: int) -> tuple[Array, float, float]:
        """The image, and the seconds before and after the scene was built."""
        output = self.places.work / "pbrt.exr"
        options = f"--nthreads 1 --quiet --log-level verbose --spp {spp} --seed {seed}"
        command = [
            str(self.places.pbrt),
            *options.split(),
            "--outfile",
            str(output),
            str(self.file),
        ]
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

    def render(self, size: Size, spp: int, count: int) -> Series:
        pbrt_text.write(self.file, self.scene, size, self.world)
        images, startups, seconds = zip(
            *(self._render_one(spp, seed) for seed in range(count)), strict=True
        )
        return Series(np.array(images), np.array(seconds), float(np.mean(startups)), spp, "pbrt-v4")
