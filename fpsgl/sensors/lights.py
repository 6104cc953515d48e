"""The sky, the sun and lamps, as the structs of core/sensors/."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fpsgl._core import SensorScene
from fpsgl.scene import Environment, Light, Node, Scene
from fpsgl.scene.color import SRGB_BYTES, srgb_to_linear
from fpsgl.scene.environment_map import EnvironmentMap
from fpsgl.scene.sky import DAYLIGHT, Sun, cloud_quads
from fpsgl.scene.sky_light import SkyLight
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

SKY_DAYLIGHT, SKY_PLAIN, SKY_PANORAMA = range(3)
PANORAMA_SIZE = 512
FAINTEST_LIGHT = 0.002  # where a light with no range is taken to end


class SensorLighting:
    def __init__(self) -> None:
        self._key: object = None
        self._sky_light = SkyLight()
        self._panorama: tuple[EnvironmentMap, Array] | None = None

    def update(
        self, core: SensorScene, scene: Scene, nodes: list[Node], lamps: int, bulbs: Callable[[Array], Array]
    ) -> None:
        """`nodes` have lights that shine. `bulbs` gives the radius of what is fitted round lamps at [N, 3] points."""
        environment, world = scene.environment, scene.buffers().world
        lights = [(node.light, world[node.row]) for node in nodes if node.light]
        placed = [(light, light.revision, matrix.tobytes()) for light, matrix in lights]
        if (key := (environment, environment.revision, scene.probes, lamps, placed, bulbs)) == self._key:
            return
        sun: Sun = environment.sun_direction, environment.sun_color, environment.sun_intensity
        for index, (light, matrix) in enumerate(lights):
            if light.kind == "directional" and matrix[2, :3].any():  # the first takes the sun's place
                sun = tuple(normalized(matrix[2, :3])), light.color, light.intensity
                del lights[index]
                break
        towards = np.eye(4)
        towards[2, :3] = sun[0]
        records = [_light(Light("directional", color=sun[1], intensity=sun[2]), towards, 0) | {"casts_shadow": True}]
        radii = bulbs(np.array([matrix[3, :3] for _, matrix in lights])) if lights else ()
        records += [_light(light, matrix, radius) for (light, matrix), radius in zip(lights, radii, strict=True)]
        sky, panorama = self._sky(environment, sun), None
        if sky["kind"] == SKY_PANORAMA:
            if not self._panorama or self._panorama[0] is not environment.map:
                self._panorama = environment.map, _octahedral(environment.map)
            panorama = self._panorama[1]
        core.set_lighting(
            sky, cloud_quads(), panorama, SRGB_BYTES, scene.probes, records, lamps + (sun[2] * max(sun[1]) > 0)
        )
        self._key = key

    def _sky(self, environment: Environment, sun: Sun) -> dict[str, Any]:
        self._sky_light.update(environment, sun)
        shown = np.array([environment.sky_color, environment.horizon_color, environment.ground_color])
        mirrored, daylight = srgb_to_linear(shown), min(sun[2] / DAYLIGHT, 1)
        kind, fog = SKY_DAYLIGHT, [*mirrored[1], 1]
        if environment.map is not None:
            coarse = environment.map.coarse
            mirrored = np.array([band.mean(axis=(0, 1)) for band in np.array_split(coarse, 3)])
            kind, fog = SKY_PANORAMA, [*np.median(coarse[len(coarse) // 2 - 1], axis=0) * environment.exposure, 0]
        if environment.background is not None:
            kind, fog = SKY_PLAIN, [*srgb_to_linear(environment.background), 1]
        return {
            "kind": kind,
            "harmonics": self._sky_light.harmonics.tolist(),
            "mirrored": (mirrored * environment.ambient).tolist(),
            "shown": [shown[0], shown[1], shown[1:].mean(axis=0)],
            "to_sun": sun[0],
            "sun_color": sun[1],
            "daylight": daylight,
            "clouds": environment.clouds,
            "cloud_color": srgb_to_linear(shown[1] * 0.75 + np.multiply(sun[1], daylight * 0.36)),
            "fog_color": fog,
            "fog_density": 1 / environment.fog_distance,
            "exposure": environment.exposure,
            "fill": environment.fill,
        }


def _light(light: Light, matrix: Array, bulb: float) -> dict[str, Any]:
    color, back = srgb_to_linear(light.color) * light.intensity / math.pi, normalized(matrix[2, :3])
    is_local, cone = light.kind != "directional", np.array([0.0, 0, 0, 1])
    if light.kind == "spot":
        inner, outer = math.cos(math.radians(light.inner_angle)), math.cos(math.radians(light.outer_angle))
        cone = np.append(back, -outer) / max(inner - outer, 1e-3)
    return {
        "color": color,
        "is_local": is_local,
        "position": matrix[3, :3] if is_local else back,
        "cone": cone,
        "falloff": min(light.range**-2, 1e12),
        "reach": min(light.range, math.sqrt(color.max() / FAINTEST_LIGHT)),
        "bulb": bulb,
        "casts_shadow": is_local and light.casts_shadow,
    }


def _octahedral(source: EnvironmentMap) -> Array:
    x, z = np.meshgrid(*[(np.arange(PANORAMA_SIZE) + 0.5) * 2 / PANORAMA_SIZE - 1] * 2)
    y = 1 - np.abs(x) - np.abs(z)
    x, z = (across - np.sign(across) * np.maximum(-y, 0) for across in (x, z))
    pixels = source.resized(height := PANORAMA_SIZE * 3 // 4)
    rows = (np.arctan2(np.hypot(x, z), y) / math.pi * height).astype(int).clip(0, height - 1)
    columns = ((np.arctan2(x, -z) / math.pi + 1) * height).astype(int) % (2 * height)
    return np.pad(pixels[rows, columns], ((0, 0), (0, 0), (0, 1)))
