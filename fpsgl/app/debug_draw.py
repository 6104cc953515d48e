"""Debug drawing: the controller's capsule, contacts, ground normal and step probes; the navigation mesh and paths."""

import logging
import math
from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from fpsgl.control import Player
from fpsgl.level import Level
from fpsgl.render import Renderer
from fpsgl.render.debug import Debug
from fpsgl.scene.values import Array, Numbers

if TYPE_CHECKING:
    from fpsgl._core import Probe

CAPSULE, CONTACT, GROUND = (1.0, 1.0, 1.0), (1.0, 0.55, 0.0), (0.1, 0.4, 1.0)
CLEAR_PROBE, BLOCKED_PROBE = (0.0, 0.8, 0.2), (1.0, 0.1, 0.1)
OUTLINE, INNER_EDGE, LINK, PATH = (0.0, 0.95, 1.0), (0.1, 0.55, 0.65), (0.7, 0.4, 1.0), (1.0, 0.9, 0.1)
NAVMESH_LIFT, NAVMESH_RANGE = 0.03, 12.0  # metres
KEPT_PROBES = 48  # each lasts one tick, which is too short to see
log = logging.getLogger(__name__)


class ControllerDebugDraw:
    def __init__(self) -> None:
        self.shown = False
        self._has_no_navmesh: Level | None = None
        self._probes: deque[Probe] = deque(maxlen=KEPT_PROBES)

    def sample(self, player: Player) -> None:
        """Call it after each tick."""
        body = player.character
        if body.tracing:
            self._probes.extend(probe for probe in body.probes if probe not in self._probes)
        else:
            self._probes.clear()
        body.tracing = self.shown

    def draw(self, renderer: Renderer, level: Level, player: Player, alpha: float) -> None:
        if not self.shown:
            return
        debug, body = renderer.debug, player.character
        foot = np.array(player.animation(alpha).position)
        if level is not self._has_no_navmesh:
            try:
                draw_navigation(debug, level, foot)
            except ValueError as error:
                self._has_no_navmesh = level
                log.warning("the navigation mesh is not shown: %s", error)
        debug.capsule(foot, body.radius, body.height, CAPSULE)
        for hit in body.hits:
            debug.sphere(hit.point, 0.04, CONTACT)
            debug.line(hit.point, np.add(hit.point, np.multiply(hit.normal, 0.3)), CONTACT)
        if body.grounded:
            debug.line(foot, foot + body.ground_normal, GROUND)
            slope = math.degrees(math.acos(min(body.ground_normal[1], 1)))
            above = body.height + 0.2 if player.view == "third" else 0
            debug.text(np.add(foot, (0, above, 0)), f"slope {slope:.0f}", CAPSULE)
        for probe in self._probes:
            debug.line(probe.start, probe.end, BLOCKED_PROBE if probe.blocked else CLEAR_PROBE)


def draw_navigation(debug: Debug, level: Level, eye: Numbers) -> None:
    """The level's navigation mesh near the eye, its links, and where each agent is going."""
    navmesh, lift = level.navmesh, (0, NAVMESH_LIFT, 0)
    corners, neighbours = navmesh.vertices[navmesh.triangles] + lift, navmesh.neighbours
    sides = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2)
    near = _are_near(sides, eye)
    debug.lines(sides[near & (neighbours < 0)], OUTLINE)
    debug.lines(sides[near & (neighbours > np.arange(len(neighbours))[:, None])], INNER_EDGE)
    links = np.reshape([ends for _, *ends in navmesh.links], (-1, 2, 3)) + lift
    debug.lines(links[_are_near(links, eye)], LINK)
    for agent in level.agents:
        path = np.vstack([agent.position, agent.corners]) + np.multiply(lift, 3)
        debug.lines(np.stack([path[:-1], path[1:]], axis=1), PATH)
        if agent.goal is not None and not agent.arrived:
            debug.sphere(agent.goal, 0.15, BLOCKED_PROBE if agent.stuck else PATH)


def _are_near(segments: Array, eye: Numbers) -> Array:
    """Hidden lines show faintly, so a whole level's would be a tangle."""
    nearest = np.clip(eye, segments.min(axis=-2), segments.max(axis=-2))
    return np.asarray(np.linalg.norm((nearest - eye) * (1, 3, 1), axis=-1) < NAVMESH_RANGE)
