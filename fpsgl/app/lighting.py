"""Bounced light with no work: baked in the background for a window, and at once for a picture."""

import math
import os
from functools import partial
from pathlib import Path

from fpsgl._core import Platform, Prop, Trigger
from fpsgl.app.simulation import Simulation
from fpsgl.level import Level
from fpsgl.lighting import BackgroundBake, bake_lighting
from fpsgl.scene import Node
from fpsgl.scene.values import Numbers

FULL_PICTURE, LEAST_DETAIL = 1280 * 720, 0.2  # a smaller picture shows less, and gets a quicker bake


def is_wanted(bake: bool | None = None) -> bool:
    return os.environ.get("FPSGL_BAKE") != "0" if bake is None else bake


def moving_nodes(level: Level, *others: Node) -> list[Node]:
    bodies = (collider for collider in level.world.colliders if isinstance(collider, Platform | Prop | Trigger))
    return [*filter(None, map(level.node, bodies)), *others]


def bake_for_picture(level: Level, eye: Numbers, size: tuple[int, int], *moving: Node) -> None:
    if is_wanted():
        detail = min(max(math.sqrt(size[0] * size[1] / FULL_PICTURE), LEAST_DETAIL), 1)
        bake_lighting(level.scene, focus=eye, exclude=moving_nodes(level, *moving), detail=detail)


class WindowLighting:
    def __init__(self, bake: bool | None) -> None:
        self._bake, self._is_wanted = BackgroundBake(), is_wanted(bake)
        self._file: tuple[Path, ...] = ()
        self.close = self._bake.close

    def update(self, simulation: Simulation) -> None:
        if self._is_wanted:
            level, last = simulation.level, self._file
            self._file, avatars = level.files[:1], [simulation.avatar.node] if simulation.avatar else []
            moving = partial(moving_nodes, level, *avatars)
            self._bake.update(level.scene, simulation.player.position, moving, same_place=() != last == self._file)
