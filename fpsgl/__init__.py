"""Walk any glTF or OBJ level from Python. Importing this loads no GL, window or audio library."""

from fpsgl.errors import LoadError, LoadWarning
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
    "Shader",
    "Texture",
]
