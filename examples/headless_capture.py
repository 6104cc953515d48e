"""Colour, depth and node ids into numpy with no display, and from the depth a point cloud.

python examples/headless_capture.py [LEVEL]
"""

import math
import sys
from importlib.resources import files

import numpy as np
from PIL import Image

import fpsgl
from fpsgl.render import Renderer

WIDTH, HEIGHT, EYE_HEIGHT = 480, 270, 1.65

level = fpsgl.load_level(sys.argv[1] if len(sys.argv) > 1 else str(files("fpsgl.assets") / "playground.glb"))
half_yaw = math.radians(level.yaw) / 2
camera = fpsgl.Camera(np.add(level.spawn, (0, EYE_HEIGHT, 0)), (0, math.sin(half_yaw), 0, math.cos(half_yaw)))

with Renderer() as renderer:
    frame = renderer.capture(level.scene, camera, size=(WIDTH, HEIGHT))

# Depth is along the view axis, so each pixel's ray is scaled to advance one metre along it.
pixel = 2 * math.tan(math.radians(camera.fov) / 2) / HEIGHT
rows, columns = np.nonzero(np.isfinite(frame.depth))
right, up = (columns + 0.5 - WIDTH / 2) * pixel, (HEIGHT / 2 - rows - 0.5) * pixel
rays = np.outer(right, camera.right) + np.outer(up, camera.up) + camera.forward
points = camera.position + rays * frame.depth[rows, columns, None]

Image.fromarray(frame.color).save("color.png")
Image.fromarray((255 / (1 + frame.depth / 10)).astype(np.uint8)).save("depth.png")
np.save("points.npy", points)
print(f"Saved color.png, depth.png and {len(points):,} points in points.npy")

ids, counts = np.unique(frame.ids, return_counts=True)
for index in counts.argsort()[::-1][:5]:
    node = level.scene.node(ids[index])
    print(f"{counts[index] / frame.ids.size:4.0%}  {node.name if node else '(sky)'}")
