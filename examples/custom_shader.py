"""A material with its own GLSL, custom_shader.glsl, which waves and paints a flag that still casts a shadow."""

from pathlib import Path
from typing import Any

import moderngl_window
import numpy as np

from fpsgl import Camera, Material, Mesh, Scene, Shader
from fpsgl.render import Renderer


def cloth(width: float, height: float, side: int = 32) -> Mesh:
    """An upright sheet that hangs from its top left corner, with enough vertices to bend."""
    v, u = np.indices((side, side)).reshape(2, -1) / (side - 1)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, side, 1, 1, side, side + 1])).reshape(-1, 3)
    vertices = np.column_stack([u * width, -v * height, 0 * u])
    return Mesh(vertices, triangles, normals=[(0, 0, 1)] * len(u), uvs=np.column_stack([u, v]))


class Flag(moderngl_window.WindowConfig):
    title = "fpsgl: a custom shader"
    aspect_ratio = None
    samples = 0

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.renderer = Renderer(self.ctx)
        shader = Shader(Path(__file__).with_suffix(".glsl"))
        self.material = Material((0.95, 0.93, 0.88), double_sided=True, shader=shader)
        self.material.uniforms["stripe"] = 0.75, 0.06, 0.04  # linear, as all colours are inside a shader
        self.scene = Scene()
        self.scene.environment.sun_direction = 0.4, 0.6, 0.7
        self.scene.add(Mesh.plane((400, 400)), Material((0.55, 0.68, 0.42)))
        self.scene.add(Mesh.cylinder(0.04, 4), Material(metallic=1, roughness=0.3), position=(0, 2, 0))
        self.scene.add(cloth(3, 1.8), self.material, position=(0, 3.9, 0))

    def on_render(self, time: float, frame_time: float) -> None:
        self.material.uniforms["time"] = time
        self.renderer.debug.text((10, 10), "\n".join(self.renderer.shader_errors))
        self.renderer.draw(self.scene, Camera.look_at((0.5, 2.6, 5.5), (1, 2, 0)))

    def on_close(self) -> None:
        self.renderer.release()


if __name__ == "__main__":
    moderngl_window.run_window_config(Flag, args=["--window", "glfw"])
