"""Walk any glTF or OBJ level from Python. Importing this loads no GL, window or audio library."""

from fpsgl._core import (
    ALL_LAYERS,
    SIMD,
    Character,
    Collider,
    Collision,
    Crowd,
    Hit,
    Platform,
    Prop,
    RayHits,
    StaticMesh,
    Trigger,
    World,
)
from fpsgl.control import Event, Input, Player, Settings, State, load_settings, save_settings
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.formats import load_scene
from fpsgl.level import Level, load_level
from fpsgl.scene import Camera, Environment, Light, Material, Mesh, Node, NodeGroup, Scene, Shader, Texture

__all__ = [
    "ALL_LAYERS",
    "SIMD",
    "Camera",
    "Character",
    "Collider",
    "Collision",
    "Crowd",
    "Environment",
    "Event",
    "Hit",
    "Input",
    "Level",
    "Light",
    "LoadError",
    "LoadWarning",
    "Material",
    "Mesh",
    "Node",
    "NodeGroup",
    "Platform",
    "Player",
    "Prop",
    "RayHits",
    "Scene",
    "Settings",
    "Shader",
    "State",
    "StaticMesh",
    "Texture",
    "Trigger",
    "World",
    "load_level",
    "load_scene",
    "load_settings",
    "save_settings",
]
