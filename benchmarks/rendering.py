"""Frame times beside Panda3D with simplepbr: `python -m benchmarks.rendering [LEVEL.glb]`.

Each measurement is a process of its own, with no display, and the engines take turns. Every frame is read back.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BYTECODE = ROOT / "build" / "bytecode"
BOXES, FRAMES, ROUNDS = 5000, 40, 3
LEVEL_SIZE, BOXES_SIZE, FOV = (640, 360), (64, 64), 60
CASES = {
    "level": "Level, 640x360, one 1024 shadow map",
    "level-sun": "The same, with the sun moving",
    "boxes": "A field of 5,000 boxes, 64x64",
    "boxes-moving": "The same, all moving",
    "boxes-near": "Those boxes from close by",
    "boxes-near-moving": "The same, all moving",
    "level-start": "Process start to the level's first frame",
    "box-start": "Process start to one box's first frame",
}

Vector = tuple[float, float, float]
Draw = Callable[[int], object]


def box_position(index: int, frame: int) -> Vector:
    return index % 71 * 1.5 - 53, frame % 2 * 0.5, index // 71 * 1.5 - 53


def boxes_view(case: str) -> tuple[Vector, Vector]:
    """Eye and target. From afar all are in view and smaller than a pixel; from close by about half are in view."""
    return (0, 12, 58) if "near" in case else (0, 110, 110), (0, 0, 30 if "near" in case else 0)


def stroll(start: Vector, frame: int) -> tuple[Vector, Vector]:
    """Eye and target, once round a small circle and looking ahead."""
    angle = frame / FRAMES * math.tau
    x, y, z = start[0] + 0.5 * math.cos(angle), start[1] + 1.65, start[2] + 0.5 * math.sin(angle)
    return (x, y, z), (x - math.sin(angle), y, z + math.cos(angle))


def to_sun(frame: int) -> Vector:
    return 0.62, 0.73, 0.28 + frame * 1e-3


def with_fpsgl(case: str, level: str, start: Vector) -> Draw:
    import dataclasses

    import fpsgl
    from fpsgl.render import Quality, Renderer

    if case.startswith("level"):
        scene, renderer = (
            fpsgl.load_scene(level),
            Renderer(quality=dataclasses.replace(Quality.named("low"), cascades=1)),
        )

        def draw_level(frame: int) -> object:
            scene.environment.sun_direction = to_sun(frame if case == "level-sun" else 0)
            return renderer.capture(scene, fpsgl.Camera.look_at(*stroll(start, frame), FOV), LEVEL_SIZE)

        return draw_level

    scene, renderer = fpsgl.Scene(), Renderer(quality="low")
    count, size = (1, LEVEL_SIZE) if case == "box-start" else (BOXES, BOXES_SIZE)
    nodes = [scene.add(fpsgl.Mesh.box(), position=box_position(index, 0)) for index in range(count)]

    def draw_boxes(frame: int) -> object:
        for index, node in enumerate(nodes if case.endswith("moving") else ()):
            node.position = box_position(index, frame)
        return renderer.capture(scene, fpsgl.Camera.look_at(*boxes_view(case), FOV), size)

    return draw_boxes


def with_panda(case: str, level: str, start: Vector) -> Draw:
    """It casts no shadows among the boxes, though fpsgl does."""
    import simplepbr
    from direct.showbase.ShowBase import ShowBase
    from panda3d import core

    def z_up(point: Vector) -> Vector:
        return point[0], -point[2], point[1]

    width, height = BOXES_SIZE if case.startswith("boxes") else LEVEL_SIZE
    settings = ["load-display p3headlessgl", "window-type offscreen", f"win-size {width} {height}", "sync-video 0"]
    core.load_prc_file_data("", "\n".join([*settings, "audio-library-name null", "transform-cache 0"]))
    base, is_level = ShowBase(), case.startswith("level")
    simplepbr.init(msaa_samples=0, max_lights=1, enable_shadows=is_level)
    base.camLens.set_min_fov(FOV)
    base.camLens.set_near_far(0.05, 10_000)
    sun = base.render.attach_new_node(core.DirectionalLight("sun"))
    base.render.set_light(sun)
    nodes = []
    if is_level:
        base.loader.load_model(core.Filename.from_os_specific(level), noCache=True).reparent_to(base.render)
        sun.node().set_shadow_caster(True, 1024, 1024)
        sun.node().get_lens().set_film_size(134)
        sun.node().get_lens().set_near_far(-100, 100)
    else:
        box = base.loader.load_model("models/box").find("**/+GeomNode")
        box.set_texture_off(1)
        nodes = [box.copy_to(base.render) for _ in range(1 if case == "box-start" else BOXES)]

    def draw(frame: int) -> object:
        for index, node in enumerate(nodes if case.endswith("moving") or not frame else ()):
            x, y, z = box_position(index, frame)
            node.set_pos(x, -z, y)
        eye, target = stroll(start, frame) if is_level else boxes_view(case)
        base.camera.set_pos(*z_up(eye))
        base.camera.look_at(*z_up(target))
        sun.set_pos(core.Vec3(*z_up(start)) + z_up(to_sun(frame if case == "level-sun" else 0)))
        sun.look_at(*z_up(start))
        base.task_mgr.step()
        return base.win.get_screenshot().get_ram_image()

    return draw


ENGINES = {"fpsgl": with_fpsgl, "Panda3D": with_panda}


def work(engine: str, case: str, level: str, start: Vector, launched: float) -> tuple[float, float]:
    """Median seconds of CPU time, over all threads, and of wall time."""
    draw = ENGINES[engine](case, level, start)
    draw(0)
    if case.endswith("start"):
        return time.process_time(), time.time() - launched
    cpu, wall = [], []
    for frame in range(1, FRAMES + 1):
        cpu_before, wall_before = time.process_time(), time.perf_counter()
        draw(frame)
        cpu.append(time.process_time() - cpu_before)
        wall.append(time.perf_counter() - wall_before)
    return statistics.median(cpu), statistics.median(wall)


def measure(engine: str, case: str, level: str, start: Vector) -> list[float]:
    job = json.dumps([engine, case, level, start, time.time()])
    # Both engines run from cached bytecode, as they do once installed.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(BYTECODE)}
    done = subprocess.run([sys.executable, __file__, "--job", job], capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{engine} failed in {case}:\n{done.stderr}")
    return list(json.loads(done.stdout.splitlines()[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", nargs="?", type=Path, default=ROOT / "assets" / "playground.glb")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--job", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        print(json.dumps(work(*json.loads(options.job))))
        return

    import fpsgl  # not at the top, where Panda3D's processes would pay for it

    level, start = str(options.level.resolve()), fpsgl.load_level(options.level).spawn
    for engine in ENGINES:
        measure(engine, "level-start", level, start)  # fills the caches of bytecode and compiled shaders
    print("| ms of CPU (wall) | fpsgl | Panda3D | Times faster |\n|---|---|---|---|")
    for case in options.cases:
        rounds = [[measure(engine, case, level, start) for engine in ENGINES] for _ in range(options.rounds)]
        ours, theirs = ([min(times) * 1e3 for times in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True))
        cells = [f"{cpu:.1f} ({wall:.1f})" for cpu, wall in (ours, theirs, (theirs[0] / ours[0], theirs[1] / ours[1]))]
        print(f"| {CASES[case]} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
