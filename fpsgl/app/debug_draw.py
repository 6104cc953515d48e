"""Debug drawing of the character controller: its capsule, its contacts, the ground's normal and step probes."""

import math
from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from fpsgl.control import Player
from fpsgl.render import Renderer

if TYPE_CHECKING:
    from fpsgl._core import Probe

CAPSULE, CONTACT, GROUND = (1.0, 1.0, 1.0), (1.0, 0.55, 0.0), (0.1, 0.4, 1.0)
CLEAR_PROBE, BLOCKED_PROBE = (0.0, 0.8, 0.2), (1.0, 0.1, 0.1)
KEPT_PROBES = 48  # each lasts one tick, which is too short to see


class ControllerDebugDraw:
    def __init__(self) -> None:
        self.shown = False
        self._probes: deque[Probe] = deque(maxlen=KEPT_PROBES)

    def sample(self, player: Player) -> None:
        """Call it after each tick."""
        body = player.character
        if body.tracing:
            self._probes.extend(probe for probe in body.probes if probe not in self._probes)
        else:
            self._probes.clear()
        body.tracing = self.shown

    def draw(self, renderer: Renderer, player: Player, alpha: float) -> None:
        if not self.shown:
            return
        debug, body = renderer.debug, player.character
        foot = np.array(player.animation(alpha).position)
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
