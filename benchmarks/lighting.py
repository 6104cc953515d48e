"""What baked light costs: `python -m benchmarks.lighting [LEVEL...]`. Each level gets a process of its own."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from pathlib import Path

import numpy as np

import fpsgl
from fpsgl.render import Renderer

SIZE, HEADINGS = (640, 360), 8


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(path: Path) -> str:
    level = fpsgl.load_level(path)
    memory, began = peak_megabytes(), time.process_time()
    probes = fpsgl.bake_lighting(level.scene, focus=level.spawn)
    seconds, memory = time.process_time() - began, peak_megabytes() - memory
    eye, times = np.add(level.spawn, (0, 1.6, 0)), np.zeros((3, HEADINGS, 2))
    with Renderer(quality="low") as renderer:
        for turn, heading, is_baked in np.ndindex(times.shape):
            angle = 2 * np.pi * heading / HEADINGS
            camera = fpsgl.Camera.look_at(eye, np.add(eye, (np.sin(angle), 0, np.cos(angle))))
            level.scene.probes, began = probes if is_baked else None, time.process_time()
            renderer.capture(level.scene, camera, SIZE)
            times[turn, heading, is_baked] = time.process_time() - began
    plain, baked = times.min(axis=0).mean(axis=0)
    kept = (probes.tree.nbytes + probes.blocks.nbytes) / 1e6
    return (
        f"| {path.stem} | {probes.grid.spacing:.2f} | {seconds:.1f} | {memory:.0f} | {kept:.0f} | {baked / plain:.2f} |"
    )


if __name__ == "__main__":
    print(
        "| Level | Spacing, m | CPU seconds | Peak MB | Kept MB | Frame time, baked / not |\n|---|--:|--:|--:|--:|--:|"
    )
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for row in pool.map(measure, map(Path, sys.argv[1:] or [str(files("fpsgl.assets") / "playground.glb")])):
            print(row, flush=True)
