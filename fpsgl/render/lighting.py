"""Fills the uniform block of shaders/lib/frame.glsl: the camera, the sun, the sky and the lights."""

import math

import numpy as np

from fpsgl.render.programs import block_dtype
from fpsgl.render.render_scene import RenderScene
from fpsgl.scene import Camera, Environment, Light
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

FRAME_BLOCK = block_dtype("lib/frame.glsl")
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
SKY_SATURATION = 0.38  # of its light: the eye adapts to blue shade, but a screen does not
AMBIENT_SLANT = np.array([0.32, 0.26, 0.17])  # shade is brighter and warmer on the sun's side, so walls differ
BLOB_RADIUS = 0.36  # of a character's longest side
DAYLIGHT = 1.5  # the sun's intensity from which its disc is drawn in full
FAINTEST_LIGHT = 0.002  # where a light with no range is taken to end, when culling
FADE_BAND = 0.5  # lights less than this much more important than the first one left out are dimmed, and never pop


def frame_uniforms(scene: RenderScene, camera: Camera, aspect: float, planes: Array, max_lights: int) -> Array:
    """All but the fields of the shadow maps."""
    block, eye = np.zeros((), FRAME_BLOCK), np.array(camera.position)
    reach = math.tan(math.radians(camera.fov) / 2)
    axes = np.array([camera.right, camera.up, camera.forward]) * [[reach * aspect], [reach], [1]]
    block["right"][:3], block["up"][:3], block["forward"][:3] = axes
    block["sun_direction"][:3] = scene.to_sun
    block["sun_color"] = *srgb_to_linear(scene.sun_color) * scene.sun_intensity / math.pi, scene.environment.exposure
    block["sky_sun"] = *scene.sun_color, min(scene.sun_intensity / DAYLIGHT, 1)
    block["blob_shadow"] = _blob_shadow(scene, eye)
    _set_sky(block, scene.environment, scene.to_sun)
    if scene.lights:
        lights = _cull_lights(scene.lights, eye, planes, max_lights)
        block["light_count"] = count = len(lights)
        for column, name in enumerate(("light_positions", "light_colors", "light_cones")):
            block[name][:count] = lights[:, column]
    return block


def _set_sky(block: Array, environment: Environment, to_sun: Array) -> None:
    srgb = np.array([environment.sky_color, environment.horizon_color, environment.ground_color])
    zenith, horizon, ground = srgb_to_linear(srgb) * environment.ambient
    block["zenith"][:3], block["horizon"][:3], block["ground"][:3] = zenith, horizon, ground
    above = 0.45 * zenith + 0.55 * horizon
    above += (1 - SKY_SATURATION) * (above @ LUMINANCE - above)
    mean = (above + ground) / 2
    slant = np.outer(normalized(to_sun * (1, 0, 1)), mean * AMBIENT_SLANT)
    block["ambient"][:, :3] = mean, slant[0], (above - ground) / 2, slant[2]
    block["sky_zenith"][:3], block["sky_ground"][:3] = srgb[0], (srgb[1] + srgb[2]) / 2
    block["sky_horizon"][:3] = environment.background or srgb[1]
    block["fog_density"], block["clouds"] = 1 / environment.fog_distance, environment.clouds


def _blob_shadow(scene: RenderScene, eye: Array) -> tuple[float, ...]:
    """Under the nearest skinned thing, taking together parts that overlap it."""
    if not len(items := np.flatnonzero(scene.skinned & scene.dynamic_casters)):
        return 0, 0, 0, 1e-12
    centres, halves = scene.centres[items], scene.halves[items]
    nearest = np.linalg.norm(centres - eye, axis=1).argmin()
    low, high = scene.bounds_of(items[(np.abs(centres - centres[nearest]) <= halves + halves[nearest]).all(axis=1)])
    under = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    return *(under - eye), (BLOB_RADIUS * (high - low).max()) ** 2 + 1e-12


def _cull_lights(lights: list[tuple[Light, Array]], eye: Array, planes: Array, limit: int) -> Array:
    """[N, 3, 4]: those whose light can be in view, and of them the brightest as seen from the eye."""
    rows = np.array([_light_rows(light, matrix) for light, matrix in lights])
    rows[:, 1, :3] = srgb_to_linear(np.array([light.color for light, _ in lights]))
    rows[:, 1, :3] *= [[light.intensity / math.pi] for light, _ in lights]
    power, local = rows[:, 1, :3].max(axis=1), rows[:, 0, 3] > 0
    reach = np.minimum([light.range for light, _ in lights], np.sqrt(power / FAINTEST_LIGHT))
    in_view = (rows[:, 0] @ planes.T / np.linalg.norm(planes[:, :3], axis=1) > -reach[:, None]).all(axis=1)
    rows[local, 0, :3] -= eye
    importance = np.where(local, in_view * power / (1 + (rows[:, 0, :3] ** 2).sum(axis=1)), power * 1e6)
    order = np.argsort(-importance, kind="stable")[: np.count_nonzero(importance)]
    chosen = rows[order[:limit]]
    if len(order) > limit:
        margins = (importance[order[:limit]] / importance[order[limit]] - 1) / FADE_BAND
        margins[: (limit + 1) // 2] = 1  # or a ring of equal lights would all go dark together
        chosen[:, 1, :3] *= np.minimum(margins, 1)[:, None]
    return chosen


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
