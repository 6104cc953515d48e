"""The renderer in a plain moderngl-window program, with no player: 2,500 cubes ripple as the camera circles."""

import math
from typing import Any

import moderngl_window
import numpy as np

from fpsgl import Camera, Material, Mesh, Scene
from fpsgl.render import Renderer

SIDE, SPACING = 50, 0.3


class Ripples(moderngl_window.WindowConfig):
    title = "fpsgl: the renderer alone"
    aspect_ratio = None
    samples = 0  # the renderer does its own MSAA

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.renderer = Renderer(self.ctx)
        self.scene = Scene()
        self.scene.add(Mesh.plane((400, 400)), Material((0.78, 0.76, 0.7)))
        self.ball = self.scene.add(Mesh.sphere(1.2), Material((1.0, 0.78, 0.35), metallic=1, roughness=0.2))
        self.cubes = self.scene.add(Mesh.box((0.24, 0.6, 0.24)), Material((0.1, 0.55, 0.65), roughness=0.4))
        self.x, self.z = (np.indices((SIDE, SIDE)).reshape(2, -1) - (SIDE - 1) / 2) * SPACING

    def on_render(self, time: float, frame_time: float) -> None:
        distance = np.hypot(self.x, self.z)
        heights = 1.2 + 0.9 * np.cos(1.6 * distance - 3 * time) / (1 + 0.3 * distance)
        self.cubes.instances = np.column_stack([self.x, heights, self.z])
        self.ball.position = 0, 3.2 + 0.9 * math.cos(3 * time), 0
        self.renderer.debug.text((10, 10), f"{frame_time * 1000:.0f} ms")
        eye = 14 * math.sin(time / 5), 7, 14 * math.cos(time / 5)
        self.renderer.draw(self.scene, Camera.look_at(eye, (0, 1.5, 0)))

    def on_close(self) -> None:
        self.renderer.release()


if __name__ == "__main__":
    moderngl_window.run_window_config(Ripples, args=["--window", "glfw"])
