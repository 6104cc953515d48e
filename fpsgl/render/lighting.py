"""Fills the uniform block of shaders/lib/frame.glsl: the camera, the sun, the sky and the lights."""

import math
from itertools import compress
from typing import NamedTuple

import numpy as np

from fpsgl.render.programs import block_dtype
from fpsgl.render.quality import Quality
from fpsgl.render.render_scene import RenderScene
from fpsgl.scene import Camera, Environment, Light
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.sky import DAYLIGHT
from fpsgl.scene.transforms import normalized, saturate
from fpsgl.scene.values import Array

FRAME_BLOCK = block_dtype("lib/frame.glsl")
SIDES = np.vstack([np.eye(3), -np.eye(3)])
BLOB_RADIUS = 0.36  # of a character's longest side
FAINTEST_LIGHT = 0.002  # where a light with no range is taken to end, when culling
FADE_BAND = 0.5  # lights less than this much more important than the first one left out are dimmed, and never pop
# Fog leaves 1 / (1 + h (a + h (b + h c))) of a surface at h times its distance. The last number is for what is unlit.
AIR, DENSE = (0.1, 0.9, 0, 0), (0.69, 0.2, 0.11, 1)


class Lamp(NamedTuple):
    """A light that is to cast a shadow."""

    node_id: int
    position: Array
    reach: float
    cone: tuple[Array, float] | None  # a spot's axis, and its outer angle in radians


def frame_uniforms(scene: RenderScene, camera: Camera, aspect: float, exposure: float, adaptation: float) -> Array:
    """All but the fields of the lights and the shadow maps."""
    block, environment = np.zeros((), FRAME_BLOCK), scene.environment
    axes = np.array([camera.right, camera.up]) * np.array(camera.reach(aspect))[:, None]
    block["right"][:3], block["up"][:3] = axes
    block["forward"] = *camera.forward, camera.ortho_height is not None
    block["sun_direction"][:3] = scene.to_sun
    block["sun_color"][:3] = srgb_to_linear(scene.sun_color) * scene.sun_intensity / math.pi
    block["sky_sun"] = *scene.sun_color, min(scene.sun_intensity / DAYLIGHT, 1)
    block["blob_shadow"] = _blob_shadow(scene, np.array(camera.position))
    # The sky shows its own colours, until eyes that have adapted to the dark are dazzled by it.
    block["exposure"], block["sky_exposure"] = exposure * adaptation, max(adaptation, 1)
    block["sky_as_is"], block["fill"] = saturate(2 - adaptation), environment.fill
    block["ambient"][:, :3], block["map_strength"] = scene.sky.harmonics, environment.ambient
    srgb = np.array([environment.sky_color, environment.horizon_color, environment.ground_color])
    block["zenith"][:3], block["horizon"][:3], block["ground"][:3] = srgb_to_linear(srgb) * environment.ambient
    block["sky_zenith"][:3], block["sky_horizon"][:3], block["sky_ground"][:3] = srgb[0], srgb[1], srgb[1:].mean(axis=0)
    block["clouds"] = environment.clouds
    if scene.probes is not None and environment.fill:
        around = scene.probes.irradiance([camera.position] * len(SIDES), SIDES).mean() / math.pi
        block["lantern"] = environment.fill / (1 + around / environment.fill) ** 3
    _set_fog(block, environment, camera)
    return block


def _set_fog(block: Array, environment: Environment, camera: Camera) -> None:
    if fog := camera.fog:
        block["fog_color"], block["fog_curve"] = (*srgb_to_linear(fog.color), 1), DENSE
        block["fog_density"], block["fog_top"] = 1 / fog.distance, np.clip(fog.top - camera.position[1], 1e-9, 1e20)
        return
    block["fog_density"], block["fog_top"], block["fog_curve"] = 1 / environment.fog_distance, 1e20, AIR
    if environment.background is not None:
        block["fog_color"] = *srgb_to_linear(environment.background), 1
    elif environment.map is not None:
        horizon = environment.map.coarse[len(environment.map.coarse) // 2 - 1]
        block["fog_color"][:3] = np.median(horizon, axis=0) * block["exposure"]
    else:
        block["fog_color"] = *srgb_to_linear(environment.horizon_color) * block["sky_exposure"], block["sky_as_is"]


def set_lights(block: Array, scene: RenderScene, eye: Array, planes: Array, quality: Quality) -> list[Lamp]:
    """Chooses the lights that shine. Those that cast shadows go first, and are returned."""
    if not scene.lights:
        return []
    rows, order, reaches = _cull_lights(scene.lights, eye, planes, quality.lamps)
    chosen = [scene.lights[index] for index in order.tolist()]
    casts = np.array([light.casts_shadow and light.kind != "directional" for light, _, _ in chosen], bool)
    casts &= casts.cumsum() <= quality.lamp_shadows
    block["light_count"], block["shadowed_count"] = len(rows), casts.sum()
    for column, name in enumerate(("light_positions", "light_colors", "light_cones")):
        block[name][: len(rows)] = rows[np.argsort(~casts, kind="stable"), column]
    lamps = []
    for (light, matrix, node_id), reach in compress(zip(chosen, reaches.tolist(), strict=True), casts):
        cone = (-normalized(matrix[2, :3]), math.radians(light.outer_angle)) if light.kind == "spot" else None
        lamps.append(Lamp(node_id, matrix[3, :3].copy(), reach, cone))
    return lamps


def _blob_shadow(scene: RenderScene, eye: Array) -> tuple[float, ...]:
    """Under the nearest skinned thing, taking together parts that overlap it."""
    if not len(items := np.flatnonzero(scene.skinned & scene.dynamic_casters)):
        return 0, 0, 0, 1e-12
    centres, halves = scene.centres[items], scene.halves[items]
    nearest = np.linalg.norm(centres - eye, axis=1).argmin()
    low, high = scene.bounds_of(items[(np.abs(centres - centres[nearest]) <= halves + halves[nearest]).all(axis=1)])
    under = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    return *(under - eye), (BLOB_RADIUS * (high - low).max()) ** 2 + 1e-12


def _cull_lights(
    lights: list[tuple[Light, Array, int]], eye: Array, planes: Array, limit: int
) -> tuple[Array, Array, Array]:
    """Of those whose light can be in view, the brightest as seen from the eye: [N, 3, 4] rows, indices and reaches."""
    rows = np.array([_light_rows(light, matrix) for light, matrix, _ in lights])
    rows[:, 1, :3] = srgb_to_linear(np.array([light.color for light, _, _ in lights]))
    rows[:, 1, :3] *= [[light.intensity / math.pi] for light, _, _ in lights]
    power, local = rows[:, 1, :3].max(axis=1), rows[:, 0, 3] > 0
    reach = np.minimum([light.range for light, _, _ in lights], np.sqrt(power / FAINTEST_LIGHT))
    in_view = (rows[:, 0] @ planes.T / np.linalg.norm(planes[:, :3], axis=1) > -reach[:, None]).all(axis=1)
    rows[local, 0, :3] -= eye
    importance = np.where(local, in_view * power / (1 + (rows[:, 0, :3] ** 2).sum(axis=1)), power * 1e6)
    order = np.argsort(-importance, kind="stable")[: np.count_nonzero(importance)]
    chosen = rows[order[:limit]]
    if len(order) > limit:
        margins = (importance[order[:limit]] / importance[order[limit]] - 1) / FADE_BAND
        margins[: (limit + 1) // 2] = 1  # or a ring of equal lights would all go dark together
        chosen[:, 1, :3] *= np.minimum(margins, 1)[:, None]
    return chosen, order[:limit], reach[order[:limit]]


def _light_rows(light: Light, matrix: Array) -> Array:
    """Position, range and cone, in world space."""
    rows, back = np.zeros((3, 4)), normalized(matrix[2, :3])
    rows[0], rows[2, 3] = (*back, 0) if light.kind == "directional" else matrix[3], 1
    if light.kind != "directional":
        rows[1, 3] = min(light.range**-2, 1e12)
    if light.kind == "spot":
        inner, outer = math.cos(math.radians(light.inner_angle)), math.cos(math.radians(light.outer_angle))
        rows[2] = np.append(back, -outer) / max(inner - outer, 1e-3)
    return rows
