"""What a camera keeps from frame to frame, and which camera a frame belongs to."""

import math
from collections import deque

from fpsgl.render.device import Device
from fpsgl.render.exposure import AutoExposure
from fpsgl.render.quality import Quality
from fpsgl.render.resources import Owner
from fpsgl.render.shadows import CascadedShadowMap
from fpsgl.render.targets import Targets
from fpsgl.scene.values import Vector

MAX_VIEWS = 6  # enough for four players' split screen, an inset and a capture
IDLE_DRAWS = 600  # after so many pictures by other views, a view is freed

Viewpoint = tuple[int, Vector]  # the `id` of a scene, and the eye


class View(Owner):
    """One camera's render targets, shadow cascades and exposure."""

    def __init__(self, device: Device, quality: Quality, size: tuple[int, int], viewpoint: Viewpoint) -> None:
        self.quality, self.size, self.viewpoint, self.last_draw = quality, size, viewpoint, 0
        self.targets = self.own(Targets(device, size, quality.samples))
        self.shadows = self.own(CascadedShadowMap(device, quality, size))
        self.exposure = self.own(AutoExposure(device))


class ViewCache:
    """A `Camera` is a new value each frame, so a view is known by its size and by where it last stood.

    A jump may be a cut or a fast flight, and takes the nearest view along. A jump back is a second camera.
    """

    def __init__(self, device: Device) -> None:
        self._device, self._draws = device, 0
        self._views: list[View] = []  # the least recently used first
        self._jumped_from: deque[Viewpoint] = deque(maxlen=MAX_VIEWS)

    def get(self, quality: Quality, size: tuple[int, int], viewpoint: Viewpoint) -> View:
        views, self._draws = self._views, self._draws + 1
        while views and (views[0].quality != quality or views[0].last_draw < self._draws - IDLE_DRAWS):
            views.pop(0).release()
        alike = [view for view in views if view.size == size]
        view = min(reversed(alike), key=lambda view: _distance(view.viewpoint, viewpoint), default=None)
        if view and _distance(view.viewpoint, viewpoint) > view.shadows.slack:
            is_back = any(_distance(left, viewpoint) <= view.shadows.slack for left in self._jumped_from)
            self._jumped_from.append(view.viewpoint)
            if is_back:
                view = alike[0] if len(alike) == MAX_VIEWS else None
        if view:
            views.remove(view)
        elif len(views) == MAX_VIEWS:
            views.pop(0).release()
        views.append(view := view or View(self._device, quality, size, viewpoint))
        view.viewpoint, view.last_draw = viewpoint, self._draws
        return view

    def release(self) -> None:
        while self._views:
            self._views.pop().release()


def _distance(first: Viewpoint, second: Viewpoint) -> float:
    return math.dist(first[1], second[1]) if first[0] == second[0] else math.inf
