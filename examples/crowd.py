"""Five thousand characters wander the playground, and one frame of them is saved as crowd.png."""

import time
from importlib.resources import files

import numpy as np
from PIL import Image

import fpsgl
from fpsgl.render import Renderer

COUNT, TICKS, DT = 5000, 120, 1 / 60

level = fpsgl.load_level(str(files("fpsgl.assets") / "playground.glb"))
settings = fpsgl.load_settings("default")
rng = np.random.default_rng(0)

# Drop rays to find the ground, and start one character on each spot.
sky = rng.uniform((-17, 40, -30), (17, 40, 16), (COUNT, 3))
starts = level.world.raycast_batch(sky, (0, -1, 0)).point
# They pass through each other. With layer=1 they would not, and would move on one thread.
crowd = fpsgl.Crowd(level.world, starts, threads=2, radius=0.15, height=0.9)

headings = rng.uniform(0, 2 * np.pi, COUNT)
began = time.perf_counter()
for _ in range(TICKS):
    level.step(DT)
    headings += rng.normal(0, 0.1, COUNT)
    moves = 0.4 * np.column_stack([np.cos(headings), np.sin(headings)])
    crowd.step(settings, moves, DT, jump=rng.random(COUNT) < 0.002)
    fallen = crowd.positions[:, 1] < level.floor_limit
    crowd.teleport(fallen, starts[fallen])
seconds = time.perf_counter() - began
print(f"{COUNT:,} characters: {seconds / TICKS * 1000:.1f} ms a tick, {crowd.grounded.mean():.0%} on the ground")

# One node draws them all, from one array.
figures = level.scene.add(fpsgl.Mesh.capsule(0.15, 0.9, segments=6), fpsgl.Material(color=(0.9, 0.36, 0.25)))
figures.instances = crowd.positions + np.array([0, 0.45, 0])
level.pose()
with Renderer() as renderer:
    frame = renderer.capture(level.scene, fpsgl.Camera.look_at((24, 22, 30), (0, 0, -4)), size=(960, 540))
Image.fromarray(frame.color).save("crowd.png")
