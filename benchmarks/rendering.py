"""Frame times beside Panda3D with simplepbr: `python -m benchmarks.rendering [LEVEL.glb]`.

Each measurement is a process of its own, with no display, and the engines take turns. Every frame is 640x360,
and is read back.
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
SIZE, FOV = (640, 360), 60
# From afar all are in view. From close by about half are in view.
VIEWS = {
    "far": ("a field from afar", (0, 110, 110), (0, 0, 0)),
    "near": ("a field from close by", (0, 12, 58), (0, 0, 30)),
    "block": ("a block that fills the view", (0, 15, 40), (0, 0, 0)),
}
CASES = {
    "level": "Level, one 1024 shadow map",
    "level-baked": "The same, with bounced light baked in fpsgl alone",
    "level-sun": "With the sun moving, and no baked light",
    "level-overhead": "The level from a second camera, overhead and 25 m away",
    "level-alternating": "The two cameras in turn",
    **{
        f"boxes-{view}{motion}": f"5,000 boxes, {title}{', all moving' * bool(motion)}"
        for view, (title, _, _) in VIEWS.items()
        for motion in ("", "-moving")
    },
    "boxes-far-spawning": "The field from afar, with one box removed and one added each frame",
    "level-start": "Process start to the level's first frame",
    "box-start": "Process start to one box's first frame",
}

Vector = tuple[float, float, float]
Draw = Callable[[int], object]


def box_places(case: str, frame: int) -> list[Vector]:
    """Worked out before the clock starts, so that only the engine is timed."""
    lift = frame % 2 * 0.5
    if "block" in case:
        return [(n % 17 * 1.5 - 12, n // 17 % 17 * 1.5 - 12 + lift, n // 289 * 1.5 - 12) for n in range(BOXES)]
    return [(n % 71 * 1.5 - 53, lift, n // 71 * 1.5 - 53) for n in range(1 if case == "box-start" else BOXES)]


def boxes_view(case: str) -> tuple[Vector, Vector]:
    """Eye and target."""
    return VIEWS["far" if case == "box-start" else case.split("-")[1]][1:]


def level_view(case: str, start: Vector, frame: int) -> tuple[Vector, Vector]:
    """Eye and target. The first camera walks once round a small circle, looking ahead."""
    if case == "level-overhead" or (case == "level-alternating" and frame % 2):
        return (start[0] + 16, start[1] + 10, start[2] + 16), start
    angle = frame / FRAMES * math.tau
    x, y, z = start[0] + 0.5 * math.cos(angle), start[1] + 1.65, start[2] + 0.5 * math.sin(angle)
    return (x, y, z), (x - math.sin(angle), y, z + math.cos(angle))


def to_sun(frame: int) -> Vector:
    return 0.62, 0.73, 0.28 + frame * 1e-3


def with_fpsgl(case: str, level: str, start: Vector, shadows: bool) -> Draw:
    import dataclasses

    import fpsgl
    from fpsgl.render import Quality, Renderer

    if case.startswith("level"):
        scene, renderer = (
            fpsgl.load_scene(level),
            Renderer(quality=dataclasses.replace(Quality.named("low"), cascades=1)),
        )
        if case == "level-baked":
            scene.environment.sun_direction = to_sun(0)
            fpsgl.bake_lighting(scene, focus=start)

        def draw_level(frame: int) -> object:
            scene.environment.sun_direction = to_sun(frame if case == "level-sun" else 0)
            return renderer.capture(scene, fpsgl.Camera.look_at(*level_view(case, start, frame), FOV), SIZE)

        return draw_level

    scene = fpsgl.Scene()
    renderer = Renderer(quality="low" if shadows else dataclasses.replace(Quality.named("low"), cascades=0))
    places = [box_places(case, frame) for frame in (0, 1)]
    nodes = [scene.add(fpsgl.Mesh.box(), fpsgl.Material(color=(0.8, 0.4, 0.2)), position=place) for place in places[0]]

    def draw_boxes(frame: int) -> object:
        for node, (x, y, z) in zip(nodes, places[frame % 2], strict=True) if case.endswith("moving") else ():
            node.position = x, y, z
        if case.endswith("spawning"):
            scene.remove(nodes[frame])
            scene.add(fpsgl.Mesh.box(), fpsgl.Material(color=(0.2, 0.4, 0.8)), position=places[1][frame])
        return renderer.capture(scene, fpsgl.Camera.look_at(*boxes_view(case), FOV), SIZE)

    return draw_boxes


def with_panda(case: str, level: str, start: Vector, shadows: bool) -> Draw:
    import simplepbr
    from direct.showbase.ShowBase import ShowBase
    from panda3d import core

    def z_up(point: Vector) -> Vector:
        return point[0], -point[2], point[1]

    width, height = SIZE
    settings = ["load-display p3headlessgl", "window-type offscreen", f"win-size {width} {height}", "sync-video 0"]
    core.load_prc_file_data("", "\n".join([*settings, "audio-library-name null", "transform-cache 0"]))
    base, is_level = ShowBase(), case.startswith("level")
    simplepbr.init(msaa_samples=0, max_lights=1, enable_shadows=shadows)
    base.camLens.set_min_fov(FOV)
    base.camLens.set_near_far(0.05, 10_000)
    sun = base.render.attach_new_node(core.DirectionalLight("sun"))
    base.render.set_light(sun)
    nodes, places = [], [[] if is_level else box_places(case, frame) for frame in (0, 1)]
    if shadows:
        sun.node().set_shadow_caster(True, 1024, 1024)
        sun.node().get_lens().set_film_size(134)
        sun.node().get_lens().set_near_far(-100, 100)
    if is_level:
        base.loader.load_model(core.Filename.from_os_specific(level), noCache=True).reparent_to(base.render)
    else:
        box = base.loader.load_model("models/box").find("**/+GeomNode")
        box.set_texture_off(1)
        nodes = [box.copy_to(base.render) for _ in places[0]]
        start = 0, 0, 0

    def draw(frame: int) -> object:
        for node, (x, y, z) in zip(nodes, places[frame % 2], strict=True) if "moving" in case or not frame else ():
            node.set_pos(x, -z, y)
        if case.endswith("spawning"):
            nodes[frame].remove_node()
            box.copy_to(base.render).set_pos(*z_up(places[1][frame]))
        eye, target = level_view(case, start, frame) if is_level else boxes_view(case)
        base.camera.set_pos(*z_up(eye))
        base.camera.look_at(*z_up(target))
        sun.set_pos(core.Vec3(*z_up(start)) + z_up(to_sun(frame if case == "level-sun" else 0)))
        sun.look_at(*z_up(start))
        base.task_mgr.step()
        return base.win.get_screenshot().get_ram_image()

    return draw


ENGINES = {"fpsgl": with_fpsgl, "Panda3D": with_panda}


def work(engine: str, case: str, level: str, start: Vector, shadows: bool, launched: float) -> tuple[float, float]:
    """Median seconds a frame, of CPU time over all threads and of wall time. Frames are timed in pairs."""
    draw = ENGINES[engine](case, level, start, shadows)
    draw(0)
    if case.endswith("start"):
        return time.process_time(), time.time() - launched
    cpu, wall = [], []
    for frame in range(1, FRAMES, 2):
        cpu_before, wall_before = time.process_time(), time.perf_counter()
        draw(frame)
        draw(frame + 1)
        cpu.append(time.process_time() - cpu_before)
        wall.append(time.perf_counter() - wall_before)
    return statistics.median(cpu) / 2, statistics.median(wall) / 2


def measure(engine: str, case: str, level: str, start: Vector, shadows: bool) -> list[float]:
    job = json.dumps([engine, case, level, start, shadows, time.time()])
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
        measure(engine, "level-start", level, start, True)  # fills the caches of bytecode and compiled shaders
    print("| ms of CPU (wall) | Shadows | fpsgl | Panda3D | Times faster |\n|---|---|---|---|---|")
    for case in options.cases:
        for shadows in (True,) if case.startswith("level") else (True, False):
            rounds = [
                [measure(engine, case, level, start, shadows) for engine in ENGINES] for _ in range(options.rounds)
            ]
            ours, theirs = (
                [min(times) * 1e3 for times in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
            )
            cells = [
                f"{cpu:.1f} ({wall:.1f})" for cpu, wall in (ours, theirs, (theirs[0] / ours[0], theirs[1] / ours[1]))
            ]
            print(f"| {CASES[case]} | {'on' if shadows else 'off'} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
