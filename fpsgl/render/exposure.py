"""Automatic exposure, or eye adaptation: a light meter, and a factor that follows it."""

import math
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from fpsgl._core import mean_lightness
from fpsgl.render.device import Device
from fpsgl.render.render_scene import RenderScene
from fpsgl.render.resources import Owner
from fpsgl.render.targets import Targets, read_floats

SPOTS = 48, 27
DIM, GLARING = 0.2, 0.42  # a view whose mean luminance is between these is left as it is
COMPLETENESS = 0.8  # of the stops beyond them that are made up for, so that a dark place still looks darker
TO_DARK, TO_LIGHT = 0.9, 0.35  # seconds to go most of the way: the time constants
LONGEST_GAP = 2.0  # seconds between two frames, beyond which the later starts afresh

_CENTRE_WEIGHTS = np.outer(*(1.2 - np.linspace(-1, 1, count) ** 2 for count in SPOTS[::-1]))


class AutoExposure(Owner):
    """A picture is measured after it is drawn, and read before the next, so that nothing waits for the GPU."""

    def __init__(self, device: Device) -> None:
        self._device, self._stops = device, 0.0
        self._measured_exposure = 1.0
        self._time: float | None = None

    @cached_property
    def _readings(self) -> Any:
        return self.own(self._device.ctx.framebuffer([self.own(self._device.ctx.texture(SPOTS, 4, dtype="f4"))]))

    def follows(self, now: float | None) -> bool:
        """Whether a frame at this time carries on from the last."""
        return now is not None and self._time is not None and 0 <= now - self._time <= LONGEST_GAP

    def measure(self, targets: Targets, exposure: float) -> None:
        self._readings.use()
        self._device.ctx.enable_only(moderngl.NOTHING)
        self._device.fullscreen_pass("meter", light=targets.light, depth=targets.depth)
        self._measured_exposure = exposure

    def adapt(self, scene: RenderScene, now: float | None) -> float:
        """The factor for the next picture."""
        limit = scene.environment.adaptation
        wanted = min(max(self._wanted_stops(scene), -limit), limit)
        if now is not None and self._time is not None and self.follows(now):
            seconds = TO_DARK if wanted > self._stops else TO_LIGHT
            wanted += (self._stops - wanted) * math.exp((self._time - now) / seconds)
        self._stops, self._time = wanted, now
        return float(2**wanted)

    def _wanted_stops(self, scene: RenderScene) -> float:
        readings, exposure = read_floats(self._readings.color_attachments[0]), max(self._measured_exposure, 1e-9)
        sky = scene.sky.luminance, scene.environment.background is None
        total, weight = mean_lightness(readings, _CENTRE_WEIGHTS, exposure, *sky)
        if weight < 1:
            return 0
        # A mean of cube roots, as lightness is, so that neither a window nor a black corner takes over.
        mean = max((total / weight) ** 3, 1e-9)
        return COMPLETENESS * math.log2(min(max(mean, DIM), GLARING) / mean)
