"""Fills the uniform block of shaders/lib/frame.glsl: the camera, the sun, the sky and the lights."""

import math
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fpsgl._core import sample_probes
from fpsgl.render.programs import block_dtype
from fpsgl.render.quality import Quality
from fpsgl.render.render_scene import RenderScene
from fpsgl.scene import Camera, Environment, Light
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.sky import DAYLIGHT
from fpsgl.scene.transforms import dot, quat_axes, saturate
from fpsgl.scene.values import Array, Numbers, Vector

Plane = tuple[float, float, float, float]  # its product with (x, y, z, 1) is positive inside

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
    position: Vector
    reach: float
    cone: tuple[Vector, float] | None  # a spot's axis, and its outer angle in radians


class _Shining(NamedTuple):
    """A light that can be in view, with its rows of the uniform block."""

    importance: float
    position: Numbers
    color: Numbers
    cone: Numbers
    lamp: Lamp | None


def frame_uniforms(scene: RenderScene, camera: Camera, aspect: float, exposure: float, adaptation: float) -> Array:
    """All but the fields of the lights and the shadow maps."""
    environment, (right, up, back), (across, high) = scene.environment, quat_axes(camera.rotation), camera.reach(aspect)
    colors = environment.sky_color, environment.horizon_color, environment.ground_color
    sky = _sky_uniforms(*map(tuple, (*colors, scene.to_sun, scene.sun_color)), environment.ambient, scene.sun_intensity)
    block = np.ndarray((), FRAME_BLOCK, bytearray(sky))
    block["right"] = right[0] * across, right[1] * across, right[2] * across, 0
    block["up"] = up[0] * high, up[1] * high, up[2] * high, 0
    block["forward"] = 0 - back[0], 0 - back[1], 0 - back[2], camera.ortho_height is not None
    block["blob_shadow"] = _blob_shadow(scene, camera.position)
    # The sky shows its own colours, until eyes that have adapted to the dark are dazzled by it.
    block["exposure"], block["sky_exposure"] = exposure * adaptation, max(adaptation, 1)
    block["sky_as_is"], block["fill"], block["clouds"] = saturate(2 - adaptation), environment.fill, environment.clouds
    block["ambient"][:, :3] = scene.sky.harmonics
    if scene.probes is not None and environment.fill:
        light = sample_probes(scene.probes, np.array([camera.position] * len(SIDES)), SIDES).tolist()
        around = sum(red + green + blue for red, green, blue, _ in light) / SIDES.size
        block["lantern"] = environment.fill / (1 + around / environment.fill) ** 3
    _set_fog(block, environment, camera)
    return block


@lru_cache(maxsize=8)
def _sky_uniforms(
    sky: Vector, horizon: Vector, ground: Vector, to_sun: Vector, sun_color: Vector, ambient: float, intensity: float
) -> bytes:
    block, srgb = np.zeros((), FRAME_BLOCK), np.array([sky, horizon, ground])
    block["sun_direction"][:3], block["sun_color"][:3] = to_sun, srgb_to_linear(sun_color) * intensity / math.pi
    block["sky_sun"], block["map_strength"] = (*sun_color, min(intensity / DAYLIGHT, 1)), ambient
    block["zenith"][:3], block["horizon"][:3], block["ground"][:3] = srgb_to_linear(srgb) * ambient
    block["sky_zenith"][:3], block["sky_horizon"][:3], block["sky_ground"][:3] = sky, horizon, srgb[1:].mean(axis=0)
    return block.tobytes()


@lru_cache(maxsize=1024)
def _linear(*color: float) -> Vector:
    return tuple(srgb_to_linear(color).tolist())


def _set_fog(block: Array, environment: Environment, camera: Camera) -> None:
    if fog := camera.fog:
        block["fog_color"], block["fog_curve"] = (*_linear(*fog.color), 1), DENSE
        block["fog_density"], block["fog_top"] = 1 / fog.distance, min(max(fog.top - camera.position[1], 1e-9), 1e20)
        return
    block["fog_density"], block["fog_top"], block["fog_curve"] = 1 / environment.fog_distance, 1e20, AIR
    if environment.background is not None:
        block["fog_color"] = *_linear(*environment.background), 1
    elif environment.map is not None:
        horizon = environment.map.coarse[len(environment.map.coarse) // 2 - 1]
        block["fog_color"][:3] = np.median(horizon, axis=0) * block["exposure"]
    else:
        exposure = block["sky_exposure"].item()
        block["fog_color"] = (
            *(part * exposure for part in _linear(*environment.horizon_color)),
            block["sky_as_is"].item(),
        )


def _blob_shadow(scene: RenderScene, eye: Vector) -> tuple[float, ...]:
    if (box := scene.table.nearest_character(eye)) is None:
        return 0, 0, 0, 1e-12
    (left, bottom, near), (right, top, far) = box
    radius = BLOB_RADIUS * max(right - left, top - bottom, far - near)
    return (left + right) / 2 - eye[0], bottom - eye[1], (near + far) / 2 - eye[2], radius * radius + 1e-12


def set_lights(block: Array, scene: RenderScene, eye: Vector, planes: list[Plane], quality: Quality) -> list[Lamp]:
    """Chooses the brightest lights, as seen from the eye. Those that cast shadows go first, and are returned."""
    if not scene.lights:
        return []
    planes = [(x / size, y / size, z / size, w / size) for x, y, z, w in planes if (size := math.hypot(x, y, z))]
    in_view = filter(None, (_shining(*light, eye, planes) for light in scene.lights))
    lights, limit = sorted(in_view, key=attrgetter("importance"), reverse=True), quality.lamps
    # The brighter half is never dimmed, or a ring of equal lights would all go dark together.
    for index in range((limit + 1) // 2, limit) if len(lights) > limit else ():
        light = lights[index]
        share = min((light.importance / lights[limit].importance - 1) / FADE_BAND, 1)
        lights[index] = light._replace(color=(*(part * share for part in light.color[:3]), light.color[3]))
    casting: list[_Shining] = []
    others: list[_Shining] = []
    for light in lights[:limit]:
        (casting if light.lamp and len(casting) < quality.lamp_shadows else others).append(light)
    block["light_count"], block["shadowed_count"] = (count := len(casting + others)), len(casting)
    if count:
        _, positions, colors, cones, _ = zip(*casting, *others, strict=True)
        block["light_positions"][:count], block["light_colors"][:count] = positions, colors
        block["light_cones"][:count] = cones
    return [light.lamp for light in casting if light.lamp]


def _shining(light: Light, matrix: Array, node_id: int, eye: Vector, planes: list[Plane]) -> _Shining | None:
    _, _, (a, b, c, _), (x, y, z, _) = matrix.tolist()
    length, color = math.hypot(a, b, c) or 1, [part * (light.intensity / math.pi) for part in _linear(*light.color)]
    back, power, cone, spot = (a / length, b / length, c / length), max(color), [0.0, 0.0, 0.0, 1.0], None
    if light.kind == "directional":
        return _Shining(power * 1e6, (*back, 0), (*color, 0), cone, None) if power else None
    reach, offset = min(light.range, math.sqrt(power / FAINTEST_LIGHT)), (x - eye[0], y - eye[1], z - eye[2])
    importance = power / (1 + dot(offset, offset))
    if not (importance > 0 and all(x * i + y * j + z * k + w > -reach for i, j, k, w in planes)):
        return None
    if light.kind == "spot":
        inner, outer = math.cos(math.radians(light.inner_angle)), math.cos(math.radians(light.outer_angle))
        cone = [part / max(inner - outer, 1e-3) for part in (*back, -outer)]
        spot = (-back[0], -back[1], -back[2]), math.radians(light.outer_angle)
    lamp = Lamp(node_id, (x, y, z), reach, spot) if light.casts_shadow else None
    return _Shining(importance, (*offset, 1), (*color, min(light.range**-2, 1e12)), cone, lamp)
