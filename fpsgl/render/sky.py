"""The backdrop."""

from functools import cache

import numpy as np

from fpsgl.render.device import Device
from fpsgl.render.resources import Owner
from fpsgl.scene import Environment
from fpsgl.scene.values import Array

CLOUD_MAP_SIZE = 256


class Sky(Owner):
    def __init__(self, device: Device) -> None:
        super().__init__()
        self._device = device
        self._clouds = self.own(device.ctx.texture((CLOUD_MAP_SIZE, CLOUD_MAP_SIZE), 1, _cloud_map()))

    def draw(self, environment: Environment) -> None:
        if environment.background is None:
            self._device.cover("sky", cloud_map=self._clouds)
        else:
            self._device.cover("background", color=environment.background)


@cache
def _cloud_map() -> Array:
    """Noise that tiles: waves with scrambled phases, weaker as they get shorter. Its values are spread evenly."""
    across, down = np.meshgrid(np.arange(CLOUD_MAP_SIZE // 2 + 1), np.fft.fftfreq(CLOUD_MAP_SIZE, 1 / CLOUD_MAP_SIZE))
    phases = np.sin(across * 12.9898 + down * 78.233) * 43758.5453
    noise = np.fft.irfft2(np.exp(1j * phases) / (12 + 1.8 * across**2 + down**2) ** 0.9)
    return np.asarray(127.5 + 127.5 * np.tanh(0.8 * (noise - noise.mean()) / noise.std()), np.uint8)
