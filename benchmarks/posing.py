"""CPU time to pose one character for a frame: `python -m benchmarks.posing [CHARACTER.glb ...]`.

It covers all that a frame does before GL: blending, the scene's world matrices and the skins' joint matrices.
"""

import argparse
import time
import warnings
from importlib.resources import files
from pathlib import Path

import numpy as np

from fpsgl import Input, Player, Scene, World, load_scene, load_settings
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadWarning

FRAME = 1 / 60
# Each input is held for half a second. Much of the route is spent in cross-fades, which cost the most.
ROUTE = [
    Input(),
    Input(move=(0, 1)),
    Input(move=(0, 0.45), run=True, look=(2, 0)),
    Input(move=(0, 1), run=True, jump=True),
    Input(),
    Input(move=(0, 0.7), crouch=True),
]
LAPS = 10


def measure(path: Path) -> str:
    model, scene, world, settings = load_scene(path), Scene(), World(), load_settings("orbit")
    world.add_mesh([(-1e3, 0, -1e3), (1e3, 0, -1e3), (0, 0, 1e3)], [(0, 2, 1)])
    start = time.thread_time()
    avatar = Avatar(model, scene, settings)
    baking = time.thread_time() - start
    start = time.thread_time()
    Avatar(model, Scene(), settings)
    copying = time.thread_time() - start
    player = Player(world, (0, 0, 0), settings)
    avatar.attach(player)
    skins = {node.skin for node in scene.nodes if node.skin}
    costs = []
    for input in [input for input in ROUTE for _ in range(30)] * LAPS:
        player.step(input, FRAME)
        camera = player.camera(0.5)
        start = time.thread_time()
        avatar.update(player, camera, 0.5, FRAME)
        for skin in skins:
            skin.matrices()
        costs.append(time.thread_time() - start)
    median, worst = np.percentile(costs, (50, 99))
    figures = f"{median * 1e3:.2f} ms ({median / FRAME:.1%}) | {worst * 1e3:.2f} ms ({worst / FRAME:.1%})"
    return f"| {path.name} | {len(model.nodes)} | {figures} | {baking:.2f} s | {copying * 1e3:.0f} ms |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", nargs="*", type=Path, help="rigged glTF files, measured after the built-in one")
    paths = [Path(str(files("fpsgl.assets") / "character.glb")), *parser.parse_args().characters]
    warnings.simplefilter("ignore", LoadWarning)
    print("| Character | Nodes | Median (of a 60 Hz frame) | 99th percentile | Baking, once | Another copy |")
    print("|---" * 6 + "|")
    for path in paths:
        print(measure(path))
