"""Times World.step beside rapier3d's step, with 200 awake boxes on a mesh, and then with props that sleep.

python benchmarks/props.py [--boxes N]
"""

import argparse
import math
import time
from collections.abc import Callable

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

import fpsgl

DT = 1 / 60
STEPS = 300
ROUNDS = 5
SIDE = 0.6  # metres
MASS = 10
CELLS = 80  # half a metre each
SLEEPERS = 10_000
SLEEPING_STEPS = 100_000


def terrain() -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    x, z = np.indices((CELLS + 1, CELLS + 1)).reshape(2, -1) / 2 - CELLS / 4
    corner = np.arange((CELLS + 1) ** 2).reshape(CELLS + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.array([0, 1, CELLS + 1, 1, CELLS + 2, CELLS + 1])).reshape(-1, 3)
    y = 0.15 * np.sin(x) * np.cos(z)
    return np.stack([x, y, z], axis=1).astype(np.float32), triangles.astype(np.uint32)


def layout(count: int, layers: int, spacing: float) -> list[tuple[float, ...]]:
    row = math.ceil(math.sqrt(count / layers))
    cells = np.indices((layers, row, row)).reshape(3, -1).T[:count, [1, 0, 2]]
    centres = (cells - (row / 2, 0, row / 2)) * (spacing, 0.9, spacing) + (0, 0.8, 0)
    return [tuple(centre) for centre in (centres + np.random.default_rng(0).uniform(-0.1, 0.1, (count, 3))).tolist()]


def our_scene(centres: list[tuple[float, ...]]) -> tuple[Callable[[], object], Callable[[], object]]:
    """Gives the step, and a call that keeps every box awake."""
    world = fpsgl.World()
    world.add_mesh(*terrain())
    boxes = [world.add_box((SIDE, SIDE, SIDE), centre, MASS) for centre in centres]

    def keep_awake() -> None:
        for box in boxes:
            box.apply_impulse((0, 0, 0))

    return lambda: world.step(DT), keep_awake


def rapier_step(centres: list[tuple[float, ...]]) -> Callable[[], object]:
    world = rp.PhysicsWorld(gravity=(0, -9.81, 0))
    world.set_num_threads(1)
    world.add_collider(rp.Collider.trimesh(*terrain(), None))
    for centre in centres:
        box = rp.Collider.cuboid(SIDE / 2, SIDE / 2, SIDE / 2).mass(MASS).friction(0.5)
        world.add_body(rp.RigidBody.dynamic(translation=centre).can_sleep(False), colliders=[box])
    return world.step


def cpu_time(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def time_steps(centres: list[tuple[float, ...]]) -> list[tuple[float, float]]:
    (step, keep_awake), their_step = our_scene(centres), rapier_step(centres)
    times = []
    for _ in range(STEPS):
        keep_awake()
        times.append((cpu_time(step), cpu_time(their_step)))
    return times


def time_sleepers() -> float:
    world = fpsgl.World()
    world.add_mesh([(-1e3, 0, -1e3), (1e3, 0, -1e3), (0, 0, 1e3)], [(0, 1, 2)])
    boxes = [world.add_box((SIDE, SIDE, SIDE), centre) for centre in layout(SLEEPERS, 1, 2)]
    while not all(box.asleep for box in boxes):
        world.step(0.25)
    start = time.process_time()
    for _ in range(SLEEPING_STEPS):
        world.step(DT)
    return (time.process_time() - start) / SLEEPING_STEPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--boxes", type=int, default=200)
    count = parser.parse_args().boxes
    print(f"| {count} awake boxes | fpsgl, µs a step | Rapier, µs a step | fpsgl / Rapier |\n|---|--:|--:|--:|")
    scenes = {"Scattered": (1, 1.5), "Stacks of four": (4, 1.5), "One collapsing heap": (12, 0.82)}
    for name, (layers, spacing) in scenes.items():
        rounds = [time_steps(layout(count, layers, spacing)) for _ in range(ROUNDS)]
        ours, theirs = np.min(rounds, axis=0).mean(axis=0)  # rounds repeat exactly, so each step's best is its cost
        print(f"| {name} | {ours * 1e6:,.0f} | {theirs * 1e6:,.0f} | {ours / theirs:.2f} |")
    print(f"\nA step with {SLEEPERS:,} sleeping boxes takes {time_sleepers() * 1e9:.0f} ns.")


if __name__ == "__main__":
    main()
