"""Walk any glTF or OBJ level from Python. Importing this loads no GL, window or audio library."""

from importlib import import_module
from typing import TYPE_CHECKING

from fpsgl._core import (
    ALL_LAYERS,
    SIMD,
    Character,
    Collider,
    Collision,
    Crowd,
    Hit,
    NavMesh,
    Platform,
    Prop,
    RayHits,
    StaticMesh,
    TriangleMesh,
    Trigger,
    World,
)
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.scene import Camera, Environment, Fog, Light, Material, Mesh, Node, NodeGroup, Scene, Shader, Texture

if TYPE_CHECKING:
    from fpsgl.animation import Animator
    from fpsgl.control import Event, Input, MovementMode, Player, Settings, State, load_settings, save_settings
    from fpsgl.formats import load_scene
    from fpsgl.level import Level, load_level
    from fpsgl.lighting import bake_lighting
    from fpsgl.scene.effects import ParticleStyle
    from fpsgl.sensors import CameraSensor, LidarSensor
else:
    # A program that only draws, or only collides, starts sooner without these.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'fpsgl' has no attribute {name!r}")
        packages = {
            "Animator": "animation",
            "bake_lighting": "lighting",
            "CameraSensor": "sensors",
            "LidarSensor": "sensors",
            "load_scene": "formats",
            "ParticleStyle": "scene.effects",
            "Level": "level",
            "load_level": "level",
        }
        globals()[name] = getattr(import_module(f"fpsgl.{packages.get(name, 'control')}"), name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "ALL_LAYERS",
    "SIMD",
    "Animator",
    "Camera",
    "CameraSensor",
    "Character",
    "Collider",
    "Collision",
    "Crowd",
    "Environment",
    "Event",
    "Fog",
    "Hit",
    "Input",
    "Level",
    "LidarSensor",
    "Light",
    "LoadError",
    "LoadWarning",
    "Material",
    "Mesh",
    "MovementMode",
    "NavMesh",
    "Node",
    "NodeGroup",
    "ParticleStyle",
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
    "TriangleMesh",
    "Trigger",
    "World",
    "bake_lighting",
    "load_level",
    "load_scene",
    "load_settings",
    "save_settings",
]
