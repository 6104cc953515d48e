"""glTF, GLB and OBJ files, read into scenes."""

from fpsgl.formats.loader import load_scene, load_scene_and_files
from fpsgl.formats.source import Progress

__all__ = ["Progress", "load_scene", "load_scene_and_files"]
