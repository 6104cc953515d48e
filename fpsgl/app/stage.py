"""A simulation's picture: the level between two ticks, the player's body, and the mover's workings."""

from pathlib import Path

import numpy as np

from fpsgl.app.simulation import ASSETS, Simulation
from fpsgl.control import Player, Settings
from fpsgl.control.animator import Avatar
from fpsgl.formats import load_scene
from fpsgl.render import Renderer
from fpsgl.scene import Camera, Scene

CAPSULE, CONTACT, GROUND = (1.0, 1.0, 1.0), (1.0, 0.75, 0.2), (0.2, 0.55, 1.0)
CLEAR_PROBE, BLOCKED_PROBE = (0.2, 0.95, 0.4), (1.0, 0.2, 0.2)


def load_avatar(path: Path | None, settings: Settings) -> Avatar:
    """It waits in a scene of its own, until `move_to` puts it in a level."""
    path = path or ASSETS / "character.glb"
    return Avatar(load_scene(path), Scene(), settings, name=path.name)


def pose(simulation: Simulation, avatar: Avatar, alpha: float, seconds: float) -> Camera:
    """Puts the platforms, props, body and camera at one and the same moment, so that none judders against another."""
    simulation.level.pose(alpha)
    camera = simulation.player.camera(alpha)
    avatar.update(simulation.player, camera, alpha, seconds)
    return camera


def draw_workings(renderer: Renderer, player: Player, alpha: float) -> None:
    """The capsule, each contact with its normal, the ground's normal, and the rays that judged steps."""
    debug, body = renderer.debug, player.character
    foot = np.array(player.animation(alpha).position)
    debug.capsule(foot, body.radius, body.height, CAPSULE)
    for hit in body.hits:
        debug.sphere(hit.point, 0.04, CONTACT)
        debug.line(hit.point, np.add(hit.point, np.multiply(hit.normal, 0.3)), CONTACT)
    if body.grounded:
        debug.line(foot, foot + body.ground_normal, GROUND)
        slope = np.degrees(np.arccos(min(body.ground_normal[1], 1)))
        debug.text(np.add(foot, (0, body.height + 0.2, 0)), f"slope {slope:.0f}", CAPSULE)
    for probe in body.probes:
        debug.line(probe.start, probe.end, BLOCKED_PROBE if probe.blocked else CLEAR_PROBE)
