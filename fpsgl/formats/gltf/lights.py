"""The lights of KHR_lights_punctual."""

import math
import re

from fpsgl.formats.gltf import schema
from fpsgl.formats.gltf.container import Container
from fpsgl.scene import Light
from fpsgl.scene.color import linear_to_srgb

BLENDER = re.compile(r"Blender I/O(?: v(\d{1,4})\.(\d{1,4}))?")
BLENDER_WITH_CANDELAS = 3, 4
LUMENS_PER_WATT = 683
BRIGHTEST = {"point": 500, "spot": 500, "directional": 50}  # beyond these, a light would burn the picture white


class LightReader:
    def __init__(self, container: Container) -> None:
        self._container, self._lights = container, container.document.extensions.punctual.lights
        self._units = _units(str(container.document.asset.generator), self._lights)

    def __getitem__(self, index: int) -> Light | None:
        light = self._container.item(self._lights, index, "light")
        if light.type not in BRIGHTEST:
            return None
        outer = min(max(math.degrees(light.spot.outer_cone_angle), 0), 90)
        return Light(
            "point" if light.type == "point" else "spot" if light.type == "spot" else "directional",
            color=linear_to_srgb(light.color),
            intensity=max(light.intensity, 0) * self._units[light.type],
            range=light.range if light.range > 1e-30 else math.inf,
            inner_angle=min(max(math.degrees(light.spot.inner_cone_angle), 0), outer),
            outer_angle=outer,
        )


def _units(generator: str, lights: list[schema.Light]) -> dict[str, float]:
    """What an intensity of 1 stands for. Candelas and lux need a camera's exposure, and ours are meant for none."""
    if blender := BLENDER.search(generator):
        if blender[1] and (int(blender[1]), int(blender[2])) < BLENDER_WITH_CANDELAS:  # watts, spread over a sphere
            return {"point": 1 / (4 * math.pi), "spot": 1 / (4 * math.pi), "directional": 1}
        photometric = True
    elif generator.startswith("THREE."):
        photometric = False
    else:  # optimisers write their own name over the author's
        photometric = any(light.intensity > BRIGHTEST.get(light.type, math.inf) for light in lights)
    return dict.fromkeys(BRIGHTEST, 1 / LUMENS_PER_WATT if photometric else 1)
