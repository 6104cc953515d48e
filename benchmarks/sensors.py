"""Views a CPU second from scattered places, beside MiniWorld and ViZDoom, and how well they agree with the renderer.

The peers need an environment of their own: python -m venv peers; peers/bin/pip install miniworld vizdoom psutil
"""

import argparse
import platform
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path

import numpy as np

import fpsgl
from benchmarks.core.timing import heading, row

VIEWS, COMPARED, ROUNDS = 192, 24, 5
EYE_HEIGHT, SPREAD = 1.6, 15.0  # metres
Timer = Callable[[], float]  # does some work, and gives the seconds of a view


def scattered(level: fpsgl.Level) -> tuple[np.ndarray, np.ndarray]:
    """Level views in all directions, a short walk from the spawn: not from the roofs or the fields round a level."""
    random, navmesh = np.random.default_rng(0), level.navmesh
    nearby = map(navmesh.nearest, level.spawn + random.uniform(-1, 1, (4 * VIEWS, 3)) * (SPREAD, 1, SPREAD))
    feet = [foot for foot in nearby if foot is not None and navmesh.distance(level.spawn, foot) < 3 * SPREAD]
    eyes = np.resize(feet or [level.spawn], (VIEWS, 3)) + np.array([0, EYE_HEIGHT, 0])
    halves, zeros = random.uniform(0, np.pi, VIEWS), np.zeros(VIEWS)
    return eyes, np.column_stack([zeros, np.sin(halves), zeros, np.cos(halves)])


def timer(
    sensor: fpsgl.CameraSensor | fpsgl.LidarSensor,
    eyes: np.ndarray,
    rotations: np.ndarray,
    clock: Callable[[], float] = time.process_time,
) -> Timer:
    def run() -> float:
        began = clock()
        sensor.capture(eyes, rotations)
        return (clock() - began) / len(eyes)

    sensor.capture(eyes[:1], rotations[:1])
    return run


def peer_timer(python: Path, name: str, stack: ExitStack) -> Timer:
    command = [python.absolute(), Path(__file__).absolute().with_name("sensor_peers.py"), name]
    folder = stack.enter_context(tempfile.TemporaryDirectory())  # Doom writes its settings where it runs
    peer = stack.enter_context(
        subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    )

    def run() -> float:
        print(file=peer.stdin, flush=True)
        return float(peer.stdout.readline())

    return run


def rates(timers: list[Timer]) -> list[float]:
    """They take turns, so that a busy moment slows them all."""
    rounds = [[run() for run in timers] for _ in range(ROUNDS)]
    return [1 / statistics.median(times) for times in zip(*rounds, strict=True)]


def speed(levels: dict[str, fpsgl.Level], peers: Path | None) -> None:
    timers = []
    for level in levels.values():
        cameras, few = scattered(level), slice(VIEWS // 4)
        timers += [
            timer(fpsgl.CameraSensor(level), *cameras),
            timer(fpsgl.CameraSensor(level, outputs=["depth"]), *cameras),
            timer(fpsgl.CameraSensor(level, (160, 120)), *(column[few] for column in cameras)),
            timer(fpsgl.LidarSensor(level), *(column[few] for column in cameras)),
        ]
    with ExitStack() as stack:
        found = rates(timers + [peer_timer(peers, name, stack) for name in ("miniworld", "vizdoom") if peers])
    miniworld, vizdoom = found[len(timers) :] or (np.nan, np.nan)
    table = np.reshape(found[: len(timers)], (len(levels), -1))
    heading("Views a CPU second", "Level", "64x64", "x MiniWorld", "Depth alone", "160x120", "x ViZDoom", "Lidar scans")
    for name, (small, depth, large, lidar) in zip(
        [*levels, "Geometric mean"], [*table, np.exp(np.log(table).mean(axis=0))], strict=True
    ):
        row(name, small, small / miniworld, depth, large, large / vizdoom, lidar)
    row("MiniWorld, FourRooms", miniworld, *[""] * 5)
    row("ViZDoom, my_way_home", "", "", "", vizdoom, "", "")


def threads(levels: dict[str, fpsgl.Level], _: Path | None) -> None:
    heading("Two threads over one, best of several", "Level", "Speed by the clock", "CPU time")
    for name, level in levels.items():
        ratios = []
        for clock in time.perf_counter, time.process_time:
            timers = [timer(fpsgl.CameraSensor(level, threads=count), *scattered(level), clock) for count in (1, 2)]
            one, two = np.min([[run() for run in timers] for _ in range(ROUNDS)], axis=0)
            ratios.append(one / two)
        row(name, ratios[0], 1 / ratios[1])


def agreement(levels: dict[str, fpsgl.Level], _: Path | None) -> None:
    from fpsgl.render import Renderer

    heading("Beside the renderer", "Level", "% of depths within 1%", "Mean colour difference", "In the worst view")
    with Renderer() as renderer:
        for name, level in levels.items():
            cameras = [column[:COMPARED] for column in scattered(level)]
            views = fpsgl.CameraSensor(level).capture(*cameras)
            frames = [
                renderer.capture(level.scene, fpsgl.Camera(*pose, 90), (64, 64)) for pose in zip(*cameras, strict=True)
            ]
            close = np.isclose(views.depth, [frame.depth for frame in frames], rtol=0.01)
            errors = np.abs(views.color - np.array([frame.color for frame in frames], int)).mean(axis=(1, 2, 3))
            row(name, f"{100 * close.mean():.2f}", errors.mean(), errors.max())


if __name__ == "__main__":
    sections = {section.__name__: section for section in (speed, threads, agreement)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sensors", description=__doc__)
    parser.add_argument("levels", nargs="*", type=Path, default=[Path(str(files("fpsgl.assets") / "playground.glb"))])
    parser.add_argument("--peers", type=Path, metavar="PYTHON", help="the Python that has MiniWorld and ViZDoom")
    parser.add_argument("--bake", action="store_true", help="with baked light")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    args = parser.parse_args()
    loaded = {path.stem: fpsgl.load_level(path) for path in args.levels}
    for level in loaded.values() if args.bake else ():
        fpsgl.bake_lighting(level.scene)
    print(f"{platform.machine()}, {fpsgl.SIMD}, Python {platform.python_version()}")
    for section in args.only:
        sections[section](loaded, args.peers)
