"""Turns a scene and a camera into pixels, with OpenGL 3.3. It knows nothing of players or windows."""

from fpsgl.render.context import ContextError
from fpsgl.render.post import Effect
from fpsgl.render.programs import ShaderError
from fpsgl.render.quality import Quality
from fpsgl.render.renderer import Renderer
from fpsgl.render.targets import Frame

__all__ = ["ContextError", "Effect", "Frame", "Quality", "Renderer", "ShaderError"]
