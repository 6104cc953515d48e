"""What a tick and a pose cost in a level with 2,000 doors, while they stand still and while they all move."""

import time

import numpy as np

from fpsgl import Crowd, Level, Mesh, Scene
from fpsgl.scene import Channel, Clip

COUNT, TICKS = 2000, 30


def doors() -> Level:
    scene, leaf, mat = Scene(), Mesh.box((1, 2, 0.1)), Mesh.box((2, 2, 2))
    scene.add(Mesh.box((400, 1, 400)), position=(0, -0.5, 0))
    for index in range(COUNT):
        frame = scene.add(position=(index % 50 * 5 - 120, 1, index // 50 * 5 - 100))
        door = scene.add(leaf, name="Door", parent=frame)
        rise = Channel(door, "position", np.array([0, 9.0]), np.array([(0, 0, 0), (0, 2.0, 0)]))
        scene.animations.append(Clip("Open", [rise]))
        scene.add(mat, name="Mat-trigger", parent=frame).extras["plays"] = "Open"
    return Level(scene)


def milliseconds(level: Level) -> float:
    costs = []
    for _ in range(TICKS):
        began = time.process_time()
        level.step(1 / 60)
        level.pose(0.5)
        costs.append(time.process_time() - began)
    return float(np.median(costs)) * 1000


if __name__ == "__main__":
    level = doors()
    idle = milliseconds(level)
    mats = [collider.position for collider in level.world.colliders if collider.name == "Mat"]
    Crowd(level.world, np.add(mats, (0, -1, 0.7))).move(np.zeros((COUNT, 3)), 1 / 60)
    moving = milliseconds(level)
    print(f"{COUNT:,} doors: {idle:.3f} ms idle, {moving:.1f} ms moving, {moving / idle:.0f} times as much")
