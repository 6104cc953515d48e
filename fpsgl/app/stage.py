"""A simulation's picture: the level, the player's body and the camera, between two ticks."""

from pathlib import Path

from fpsgl.app.simulation import ASSETS, Simulation
from fpsgl.control import Settings
from fpsgl.control.animator import Avatar
from fpsgl.formats import load_scene
from fpsgl.scene import Camera, Scene


def load_avatar(path: Path | None, settings: Settings, root: Path | None = None) -> Avatar:
    """It waits in a scene of its own, until `move_to` puts it in a level."""
    path = path or ASSETS / "character.glb"
    return Avatar(load_scene(path), Scene(), settings, name=path.name)


def pose(simulation: Simulation, avatar: Avatar, alpha: float, seconds: float) -> Camera:
    """Puts the platforms, props, body and camera at one and the same moment, so that none judders against another."""
    simulation.level.pose(alpha)
    camera = simulation.player.camera(alpha)
    avatar.update(simulation.player, camera, alpha, seconds)
    return camera
