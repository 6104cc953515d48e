"""Python's share of a frame, which is what limits a GPU: `python -m benchmarks.frame [--against OTHER_PYTHON]`.

It plays in a real 1280x720 window, so it needs a display or `xvfb-run`. Each frame has one tick, baked light and high
quality. The figure is the main thread's CPU time, with what a GPU does left out: draw calls, clears, copies, mipmaps
and the swap do nothing, and the time to compile shaders is taken off. Uploads and changes of state stay.
Every run is the same game in a process of its own. Each frame counts as the least that it took in any round.
"""

import argparse
import json
import math
import runpy
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

import fpsgl
from fpsgl.app import App
from fpsgl.app.devices.events import Button
from fpsgl.app.devices.window import Window
from fpsgl.app.screen import Screen
from fpsgl.render import device

ARENA = Path(__file__).resolve().parents[1] / "examples" / "arena.py"
CASES = {"first": "The playground, first person", "third": "The playground, third person", "arena": "An arena fight"}
WARM_UP, FRAMES = 120, 600
Player = Callable[[Any, int], set[str]]  # turns the view before a frame, and returns the keys to hold


def stroll(app: App, frame: int) -> set[str]:
    app.player.look(0.5 * math.sin(frame / 70), 0.1 * math.cos(frame / 40))
    return {"w", "space"} if frame % 200 == 199 else {"w"}


def fight(arena: Any, frame: int) -> set[str]:
    """Starts at the second wave, and side-steps while it fires at the nearest robot."""
    if frame == 0:
        arena.next_wave()
    arena.health, arena.spare, (x, _, z) = 100, 100, arena.player.position
    if robot := min(arena.robots.values(), key=lambda one: math.dist(one.position[::2], (x, z)), default=None):
        bearing = math.degrees(math.atan2(x - robot.position[0], z - robot.position[2]))
        arena.player.look(math.remainder(arena.player.yaw - bearing, 360) / 8, -(arena.player.pitch + 4) / 8)
    return {"ad"[frame // 90 % 2], *["mouse_left"] * (frame % 120 < 70)}


def start(case: str) -> tuple[App, Player]:
    options: dict[str, Any] = {"quality": "high", "seed": 1}
    app = runpy.run_path(str(ARENA))["Arena"](**options) if case == "arena" else App(villagers=True, **options)
    if case == "third":
        app.player.view = "third"
    fpsgl.bake_lighting(app.scene, detail=0.2, exclude=[app.avatar.node])
    return app, fight if case == "arena" else stroll


def leave_out_the_gpu() -> Callable[[], float]:
    """Returns the clock."""
    for owner, names in {
        moderngl.VertexArray: ["render"],
        moderngl.Framebuffer: ["clear"],
        moderngl.Context: ["copy_framebuffer"],
        moderngl.Texture: ["build_mipmaps"],
        Window: ["swap_buffers"],
    }.items():
        for name in names:
            setattr(owner, name, lambda *_, **__: None)
    vars(device)["is_software"] = lambda _: False
    compile_program, compiling = moderngl.Context.program, 0.0

    def program(*args: Any, **options: Any) -> moderngl.Program:
        nonlocal compiling
        began, compiled = time.thread_time(), compile_program(*args, **options)
        compiling += time.thread_time() - began
        return compiled

    moderngl.Context.program = program  # type: ignore[method-assign]
    return lambda: time.thread_time() - compiling


def play(app: App, player: Player, clock: Callable[[], float]) -> list[float]:
    """The milliseconds of each frame."""
    real_frames, costs = Screen.frames, list[float]()

    def frames(screen: Screen) -> Iterator[float]:
        real, held = real_frames(screen), set[str]()
        for frame in range(WARM_UP + FRAMES):
            keys = player(app, frame)
            screen.window._events += [Button(name, name in keys) for name in sorted(keys ^ held)]
            held, began = keys, clock()
            next(real)
            yield 1 / 60
            costs.append((clock() - began) * 1000)

    Screen.frames = frames  # type: ignore[method-assign, assignment]
    app.run()
    return costs[WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.frame", description=__doc__)
    parser.add_argument("--against", help="a Python that has another version of fpsgl; the two take turns")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--child", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        clock = leave_out_the_gpu()
        print(json.dumps(play(*start(args.child), clock)))
        return
    for case in args.only:
        commands = [[python, "-P", __file__, "--child", case] for python in (sys.executable, args.against) if python]
        runs = [[json.loads(subprocess.check_output(command)) for command in commands] for _ in range(args.rounds)]
        costs = np.min(runs, axis=0)
        figures = [f"{each.mean():.2f} ms (99th percentile {np.percentile(each, 99):.1f})" for each in costs]
        ratio = f", {costs[1].mean() / costs[0].mean():.2f} times as much" if args.against else ""
        print(f"{CASES[case]}: {' against '.join(figures)}{ratio}", flush=True)


if __name__ == "__main__":
    main()
