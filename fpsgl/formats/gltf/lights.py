"""The lamps of KHR_lights_punctual."""

import math

from fpsgl.formats.gltf.container import Container
from fpsgl.scene import Light
from fpsgl.scene.color import linear_to_srgb

LUMENS_PER_WATT = 683
BRIGHTEST = {"point": 500, "spot": 500, "directional": 50}  # beyond these, a light would burn the picture white


class Lights:
    def __init__(self, container: Container) -> None:
        self._container, self._lights = container, container.document.extensions.punctual.lights
        # Blender writes candelas and lux, which need a camera's exposure. Most other files are meant for none.
        photometric = any(light.intensity > BRIGHTEST.get(light.type, math.inf) for light in self._lights)
        self._unit = 1 / LUMENS_PER_WATT if photometric else 1

    def __getitem__(self, index: int) -> Light | None:
        light = self._container.item(self._lights, index, "light")
        if light.type not in BRIGHTEST:
            return None
        outer = min(max(math.degrees(light.spot.outer_cone_angle), 0), 90)
        return Light(
            "point" if light.type == "point" else "spot" if light.type == "spot" else "directional",
            color=linear_to_srgb(light.color),
            intensity=max(light.intensity, 0) * self._unit,
            range=light.range if light.range > 1e-30 else math.inf,
            inner_angle=min(max(math.degrees(light.spot.inner_cone_angle), 0), outer),
            outer_angle=outer,
        )
