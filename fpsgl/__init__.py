"""Walk any glTF or OBJ level from Python. Importing this loads no GL, window or audio library."""

from fpsgl.control import Settings, State, load_settings, save_settings
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.formats import load_scene
from fpsgl.scene import Camera, Environment, Light, Material, Mesh, Node, NodeGroup, Scene, Shader, Texture

__all__ = [
    "Camera",
    "Environment",
    "Light",
    "LoadError",
    "LoadWarning",
    "Material",
    "Mesh",
    "Node",
    "NodeGroup",
    "Scene",
    "Settings",
    "Shader",
    "State",
    "Texture",
    "load_scene",
    "load_settings",
    "save_settings",
]
