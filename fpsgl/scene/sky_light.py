"""The open sky's light on a surface, as spherical harmonics (Ramamoorthi and Hanrahan, 2001)."""

import math
from functools import cache

import numpy as np

from fpsgl.scene.environment_map import COARSE_HEIGHT, panorama_directions
from fpsgl.scene.lighting import Environment
from fpsgl.scene.sky import DAYLIGHT, Sun, sky_key, sky_radiance
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
GRADIENT_HEIGHT = 12  # rows of directions, which are enough for a sky with no map
COSINE_LOBE = np.array([1, *[2 / 3] * 3, *[1 / 4] * 5])  # how much of each band a matte surface keeps
SUNNY_SIDE = np.array([0.26, 0.2, 0.12])  # stands for the sun's first bounce, so that walls differ before any bake


class SkyLight:
    def __init__(self) -> None:
        self._key: object = None
        self.harmonics = np.zeros((9, 3))  # as `ambient_towards` takes them, in shaders/lib/lighting.glsl
        self.luminance = 0.0  # of the backdrop, on average

    def update(self, environment: Environment, sun: Sun) -> None:
        if (key := (sky_key(environment), sun)) == self._key:
            return
        directions, projection = _projection(COARSE_HEIGHT if environment.map else GRADIENT_HEIGHT)
        self.harmonics = np.einsum("kn,nc->kc", projection, sky_radiance(environment, directions, sun))
        self.luminance = float(self.harmonics[0] @ LUMINANCE) / (environment.ambient or 1)
        if environment.map is None:
            side = normalized(np.multiply(sun[0], (1, 0, 1))) * min(sun[2] / DAYLIGHT, 1)
            self.harmonics[1:4] += np.outer(side, self.harmonics[0] * SUNNY_SIDE)
        self._key = key


@cache
def _projection(height: int) -> tuple[Array, Array]:
    """[N, 3] directions, and the [9, N] matrix from the radiance there to irradiance over pi."""
    directions, solid_angles = panorama_directions(height)
    (x, y, z), weights = directions.reshape(-1, 3).T, solid_angles.ravel() / (4 * math.pi)
    basis = np.array([x**0, x, y, z, x * y, y * z, z * x, 3 * y * y - 1, x * x - z * z])
    return directions.reshape(-1, 3), basis * weights * (COSINE_LOBE / (basis**2 * weights).sum(axis=1))[:, None]
