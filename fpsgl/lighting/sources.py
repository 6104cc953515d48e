"""The sun, sky and lamps of a scene, as the core takes them."""

import math
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from fpsgl._core import pack_probes
from fpsgl.scene import Environment, Light, Node, Scene
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.probes import LightProbes, ProbeGrid
from fpsgl.scene.sky import sky_key, sky_radiance
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array, Vector

SKY_SIZE = 128  # texels along the side of its octahedral map
GLARE, GLARE_LIGHTS = 3, 256  # times the sky's mean, and how many lights stand for what is brighter
SAME_SKY, SAME_LAMP, SAME_AIM = 0.08, 0.3, math.cos(math.radians(3))  # two shares of the light, and a cosine
CUBE_NORMALS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], float)
ONE_CELL = ProbeGrid((0, 0, 0), 1, (1, 1, 1), (0, 0, 0), (1, 1, 1))


class Lamp(NamedTuple):
    """A light's numbers at one moment."""

    position: Vector | None  # None for a directional light
    back: Vector  # against the way that it shines
    color: Vector
    intensity: float
    range: float = math.inf
    angles: tuple[float, float] | None = None  # a spot's
    casts_shadow: bool = True

    @classmethod
    def of(cls, light: Light, matrix: Array) -> Self:
        is_local, is_spot = light.kind != "directional", light.kind == "spot"
        return cls(
            tuple(matrix[3, :3].tolist()) if is_local else None,
            tuple(normalized(matrix[2, :3]).tolist()),
            (light.color[0], light.color[1], light.color[2]),
            light.intensity,
            light.range if is_local else math.inf,
            (light.inner_angle, light.outer_angle) if is_spot else None,
            light.casts_shadow or not is_local,
        )

    def resembles(self, other: "Lamp") -> bool:
        """Flicker, and a sun that has barely moved, make no difference."""
        own, others = (srgb_to_linear(lamp.color) * lamp.intensity for lamp in (self, other))
        is_aimed_alike = self.back == other.back or np.dot(self.back, other.back) >= SAME_AIM
        is_placed_alike = (self.position, self.range, self.angles) == (other.position, other.range, other.angles)
        return bool(is_aimed_alike and is_placed_alike and abs(own - others).max() <= SAME_LAMP * own.max())

    def row(self, grid: ProbeGrid) -> list[float]:
        """A `Lamp` of core/lighting/gather.pxd."""
        place, cone, color = [*self.back, 0], [0.0, 0.0, 0.0, 1.0], srgb_to_linear(self.color) * self.intensity
        if self.position is not None:
            place, color = [*np.subtract(self.position, grid.origin) / grid.spacing, 1], color / grid.spacing**2
        if self.angles:
            inner, outer = np.cos(np.radians(self.angles))
            cone = [*np.append(self.back, -outer) / max(inner - outer, 1e-3)]
        return [*place, *color.clip(0, 1e12), min(grid.spacing / self.range, 1e6) ** 2, *cone, self.casts_shadow]


class Sources:
    """A copy, which another thread can read while the scene changes."""

    def __init__(self, scene: Scene, nodes: Iterable[Node]) -> None:
        """Of the lights on `nodes`, the first directional one takes the sun's place."""
        buffers, sky = scene.buffers(), copy(scene.environment)
        lamps = [
            Lamp.of(node.light, buffers.world[node.row]) for node in nodes if node.light and buffers.visible[node.row]
        ]
        suns = [lamp for lamp in lamps if lamp.position is None and any(lamp.back)]
        if suns:
            sky.sun_direction, sky.sun_color, sky.sun_intensity = suns[0].back, suns[0].color, suns[0].intensity
        else:
            lamps.append(Lamp(None, tuple(sky.sun_direction), tuple(sky.sun_color), sky.sun_intensity))  # type: ignore[arg-type]
        self.environment: Environment = sky
        self.lamps = [lamp for lamp in lamps if lamp.intensity > 0]
        self.key = sky_key(sky), self.lamps  # equal where the light is

    def resembles(self, other: "Sources") -> bool:
        """Whether a bake of the one would pass for a bake of the other."""
        if self.key == other.key:
            return True
        skies = [one._sky_cube()[:, :3] for one in (self, other)]
        lamps_match = len(self.lamps) == len(other.lamps) and all(map(Lamp.resembles, self.lamps, other.lamps))
        return lamps_match and np.allclose(skies[0], skies[1], SAME_SKY, 1e-4)

    def sky(self, size: int = SKY_SIZE) -> Array:
        """An octahedral map of radiance."""
        return sky_radiance(self.environment, normalized(_octahedron(size))).clip(0, 1e12)

    def sky_and_glare(self) -> tuple[Array, Array]:
        """The sky without its brightest spots, such as a map's sun, which rays would seldom hit by chance.

        Those become [N, 6] directions and irradiances, of equal power.
        """
        sky, points = self.sky(), _octahedron(SKY_SIZE).reshape(-1, 3)
        dimmed = np.minimum(sky, GLARE * sky.mean())
        excess = (sky - dimmed).reshape(-1, 3) * (2 / SKY_SIZE) ** 2 / np.linalg.norm(points, axis=1)[:, None] ** 3
        powers = excess.sum(axis=1)
        if not powers.any():
            return sky, np.zeros((0, 6))
        picked = powers.cumsum().searchsorted((np.arange(GLARE_LIGHTS) + 0.5) / GLARE_LIGHTS * powers.sum())
        shares = powers.sum() / (GLARE_LIGHTS * powers[picked, None])
        return dimmed, np.column_stack([normalized(points[picked]), excess[picked] * shares])

    def open_air(self) -> LightProbes:
        """The sky's light with nothing in its way."""
        light = self._sky_cube()[None]
        return LightProbes(
            ONE_CELL, np.array([[0, 0, -1, -1]], "i4"), pack_probes(np.zeros((1, 8), "i4"), light, light, 0)
        )

    def _sky_cube(self) -> Array:
        size = 16 if self.environment.map is None else SKY_SIZE // 2
        points = _octahedron(size).reshape(-1, 3)
        weights = (CUBE_NORMALS @ points.T).clip(0) / (points**2).sum(axis=1) ** 2  # cosines times solid angles
        light = weights @ self.sky(size).reshape(-1, 3) / weights.sum(axis=1, keepdims=True)
        return np.column_stack([light, np.ones(6)]).astype("f4")


def _octahedron(size: int) -> Array:
    """[size, size, 3] points on one, with +Y in the middle."""
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    x, z = np.meshgrid(steps, steps)
    y = 1 - abs(x) - abs(z)
    x, z = np.where(y < 0, [np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z)], [x, z])
    return np.stack([x, y, z], axis=-1)
