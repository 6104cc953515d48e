"""Nodes, meshes, materials, lights, cameras and animation, as plain data with no GL."""

from fpsgl.scene.animation import Channel, Clip
from fpsgl.scene.camera import Camera, Fog
from fpsgl.scene.group import NodeGroup
from fpsgl.scene.lighting import Environment, Light
from fpsgl.scene.material import Material, Shader, Texture
from fpsgl.scene.mesh import Mesh
from fpsgl.scene.node import Node, Part, Skin
from fpsgl.scene.scene import Model, Scene
from fpsgl.scene.table import SceneBuffers

__all__ = [
    "Camera",
    "Channel",
    "Clip",
    "Environment",
    "Fog",
    "Light",
    "Material",
    "Mesh",
    "Model",
    "Node",
    "NodeGroup",
    "Part",
    "Scene",
    "SceneBuffers",
    "Shader",
    "Skin",
    "Texture",
]
