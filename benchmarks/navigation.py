"""Times agents beside DetourCrowd, on the same triangles and trips. It needs g++ and Debian's librecast-dev.

python benchmarks/navigation.py [--agents N] [LEVEL ...]
"""

import argparse
import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import fpsgl

DT, TICKS, SPEED = 1 / 60, 600, 3.5
CELL = 0.01  # metres, to which Detour's vertices are rounded
SHORTEST_TRIP, SPACING = 15, 0.8  # metres

Points = NDArray[np.float32]


def load_detour() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("detour_crowd.cpp"), f"{folder}/crowd.so"
        command = ["g++", "-O2", "-shared", "-fPIC", str(source), "-lDetourCrowd", "-lDetour", "-o", library]
        subprocess.run(command, check=True)
        detour = ctypes.CDLL(library)
    detour.make_crowd.restype = ctypes.c_void_p
    return detour


def levels(paths: list[Path]) -> Iterator[tuple[str, fpsgl.Level]]:
    if not paths:
        scene, rng = fpsgl.Scene(), np.random.default_rng(0)
        scene.add(fpsgl.Mesh.box((120, 1, 120)), position=(0, -0.5, 0))
        for x, z in np.indices((10, 10)).reshape(2, -1).T * 12 - 54:
            scene.add(fpsgl.Mesh.box((rng.uniform(3, 8), 2, rng.uniform(3, 8))), position=(x, 1, z))
        scene.add(name="Start-spawn")
        yield "100 blocks on 120 m", fpsgl.Level(scene)
    for path in paths or [Path(str(files("fpsgl.assets") / "playground.glb"))]:
        yield path.stem, fpsgl.load_level(path)


def trips(level: fpsgl.Level, count: int) -> tuple[Points, Points]:
    """Starts and goals, each well apart from the others. A small level may have room for fewer."""
    spots = level.navmesh.sample(8 * count, reachable_from=level.spawn).astype(np.float32)
    kept = [0]
    for index, spot in enumerate(spots):
        if np.linalg.norm(spots[kept] - spot, axis=1).min() > SPACING:
            kept.append(index)
    starts, goals = spots[kept], np.roll(spots[kept], 1, axis=0)
    far = [SHORTEST_TRIP < level.navmesh.distance(*trip) < np.inf for trip in zip(starts, goals, strict=True)]
    return starts[far][:count], goals[far][:count]


def detour_crowd(detour: ctypes.CDLL, navmesh: fpsgl.NavMesh, starts: Points, goals: Points) -> ctypes.c_void_p:
    bounds = np.array([navmesh.vertices.min(axis=0), navmesh.vertices.max(axis=0) + 1], np.float32)
    cells = np.round((navmesh.vertices - bounds[0]) / CELL)
    polygons = np.ascontiguousarray(np.hstack([navmesh.triangles, navmesh.neighbours]).astype(np.uint16))
    if max(cells.max(), len(cells), len(polygons)) >= 0x7FFF:
        raise SystemExit("this level is too large for one Detour tile")
    vertices = cells.astype(np.uint16)
    mesh = vertices.ctypes, len(vertices), polygons.ctypes, len(polygons), bounds.ctypes
    crowd = ctypes.c_void_p(detour.make_crowd(*mesh, ctypes.c_float(CELL), len(starts)))
    for start, goal in zip(starts, goals, strict=True):
        detour.add_agent(crowd, start.ctypes, goal.ctypes, ctypes.c_float(SPEED))
    return crowd


def cpu_time(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def compare(detour: ctypes.CDLL, name: str, level: fpsgl.Level, count: int) -> None:
    navmesh = level.navmesh = fpsgl.NavMesh(level.world, max_drop=0)  # Detour is given no links
    starts, goals = trips(level, count)
    crowd, feet = detour_crowd(detour, navmesh, starts, goals), np.empty_like(starts)
    for start, goal in zip(starts, goals, strict=True):
        level.add_agent(start, speed=SPEED).go_to(goal)
    ticks = [(cpu_time(level.step, DT), cpu_time(detour.step, crowd, ctypes.c_float(DT))) for _ in range(TICKS)]
    ours, theirs = np.mean(ticks, axis=0) / len(starts) * 1e6
    detour.read_feet(crowd, feet.ctypes)
    gains = [
        np.nanmedian([navmesh.distance(a, goal) - navmesh.distance(b, goal) for a, b, goal in trip])
        for trip in (zip(starts, ends, goals, strict=True) for ends in ([a.position for a in level.agents], feet))
    ]
    costs = f"{ours:.1f} | {theirs:.1f} | {ours / theirs:.2f}"
    print(f"| {name} | {len(starts):,} | {costs} | {gains[0]:.0f} | {gains[1]:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("levels", nargs="*", type=Path)
    parser.add_argument("--agents", type=int, default=1000)
    args, detour = parser.parse_args(), load_detour()
    print("| Level | Agents | fpsgl, µs each a tick | DetourCrowd | Ratio | fpsgl, metres gained | DetourCrowd |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, level in levels(args.levels):
        compare(detour, name, level, args.agents)


if __name__ == "__main__":
    main()
