"""A simulation's picture: the level, the player's body and the camera, between two ticks."""

from pathlib import Path

from fpsgl.app.simulation import ASSETS, LevelFile, Simulation
from fpsgl.control import Settings
from fpsgl.control.animator import Avatar
from fpsgl.scene import Camera, Scene


def character_file(path: Path | None, root: Path | None) -> LevelFile:
    return LevelFile(path or ASSETS / "character.glb", root=root)


def load_avatar(path: Path | None, settings: Settings, root: Path | None = None) -> Avatar:
    """It waits in a scene of its own, until `move_to` puts it in a level."""
    file = character_file(path, root)
    return Avatar(file.load_scene()[0], Scene(), settings, name=file.name)


def pose(simulation: Simulation, avatar: Avatar, alpha: float, seconds: float) -> Camera:
    """Puts the platforms, props, body and camera at one and the same moment, so that none judders against another."""
    simulation.level.pose(alpha)
    camera = simulation.player.camera(alpha)
    avatar.update(simulation.player, camera, alpha, seconds)
    return camera
