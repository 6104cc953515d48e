"""glTF, GLB and OBJ files, read into scenes."""

from fpsgl.formats.context import Progress
from fpsgl.formats.loader import load_scene, load_scene_and_files

__all__ = ["Progress", "load_scene", "load_scene_and_files"]
