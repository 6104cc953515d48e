"""The numbers of shaders/lib/frame.glsl: the camera, the sky and the lights."""

import math

import numpy as np

from fpsgl.render.quality import MAX_CASCADES, MAX_LAMPS
from fpsgl.render.stage import Stage
from fpsgl.scene import Camera, Environment, Light, Scene
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.table import VISIBLE
from fpsgl.scene.transforms import normalized
from fpsgl.scene.values import Array

CAMERA, SUN, AMBIENT, REFLECTED, SHOWN, SCALARS = slice(3), slice(3, 5), slice(5, 9), slice(9, 12), slice(12, 16), 16
FOOTING, SHADOWS = 17, slice(18, 23 + MAX_CASCADES)
LAMPS = slice(SHADOWS.stop, SHADOWS.stop + 3 * MAX_LAMPS)

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
SKY_SATURATION = 0.38  # of its light: the eye adapts to blue shade, but a screen does not
AMBIENT_SLANT = np.array([0.32, 0.26, 0.17])  # shade is brighter and warmer on the sun's side, so walls differ
FOOTING_RADIUS = 0.36  # of a character's longest side
DAYLIGHT = 1.5  # the sun's intensity from which its disc is drawn in full
FAINTEST_LIGHT = 0.002  # where a lamp with no range is taken to end, when culling
FADE_BAND = 0.5  # lamps less than this much more important than the first one left out are dimmed, and never pop


class FrameBlock:
    def __init__(self, scene: Scene, lamp_ids: list[int], camera: Camera, aspect: float) -> None:
        self.rows = np.zeros((LAMPS.stop, 4))
        self._eye = np.array(camera.position)
        reach = math.tan(math.radians(camera.fov) / 2)
        self.rows[CAMERA, :3] = np.array([camera.right, camera.up, camera.forward]) * [[reach * aspect], [reach], [1]]
        looks = scene._table.world_looks
        nodes = [node for node in map(scene.node, lamp_ids) if node and looks[node._row, VISIBLE]]
        self._lamps = [(node.light, node.world_matrix) for node in nodes if node.light]
        environment = scene.environment
        self.to_sun = np.array(environment.sun_direction)
        sun_color, sun_intensity = environment.sun_color, environment.sun_intensity
        for index, (light, matrix) in enumerate(self._lamps):
            if light.kind == "directional" and matrix[2, :3].any():
                self.to_sun, sun_color, sun_intensity = normalized(matrix[2, :3]), light.color, light.intensity
                del self._lamps[index]
                break
        self.has_sun, self.has_lamps = sun_intensity > 0, bool(self._lamps)
        self.rows[SUN] = (*self.to_sun, 0), (*srgb_to_linear(sun_color) * sun_intensity / math.pi, environment.exposure)
        self.rows[SHOWN][3] = *sun_color, min(sun_intensity / DAYLIGHT, 1)
        self._fill_sky(environment)

    def _fill_sky(self, environment: Environment) -> None:
        shown = np.array([environment.sky_color, environment.horizon_color, environment.ground_color])
        zenith, horizon, ground = self.rows[REFLECTED, :3] = srgb_to_linear(shown) * environment.ambient
        above = 0.45 * zenith + 0.55 * horizon
        above += (1 - SKY_SATURATION) * (above @ LUMINANCE - above)
        mean = (above + ground) / 2
        slant = np.outer(normalized(self.to_sun * (1, 0, 1)), mean * AMBIENT_SLANT)
        self.rows[AMBIENT, :3] = mean, slant[0], (above - ground) / 2, slant[2]
        shown[2] = (shown[1] + shown[2]) / 2
        if environment.background is not None:
            shown[1] = environment.background
        self.rows[SHOWN][:3, :3] = shown
        self.rows[SCALARS, :2] = 1 / environment.fog_distance, environment.clouds

    def set_footing(self, stage: Stage) -> None:
        """Finds the nearest skinned thing, taking together parts that overlap it."""
        self.rows[FOOTING] = 0, 0, 0, 1e-12
        if len(items := np.flatnonzero(stage.skinned & stage.moving_casters)):
            centres, halves = stage.centres[items], stage.halves[items]
            nearest = np.linalg.norm(centres - self._eye, axis=1).argmin()
            low, high = stage.bounds_of(
                items[(np.abs(centres - centres[nearest]) <= halves + halves[nearest]).all(axis=1)]
            )
            under = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
            self.rows[FOOTING] = *(under - self._eye), (FOOTING_RADIUS * (high - low).max()) ** 2 + 1e-12

    def set_shadows(self, rows: Array, size: int) -> None:
        self.rows[SHADOWS], self.rows[SCALARS, 3] = rows, 1 / size

    def choose_lamps(self, planes: Array, limit: int) -> None:
        """Keeps those whose light can be in view, and of them the brightest as seen from the eye."""
        if not self._lamps:
            return
        lamps = np.array([_lamp(light, matrix) for light, matrix in self._lamps])
        lamps[:, 1, :3] = srgb_to_linear(np.array([light.color for light, _ in self._lamps]))
        lamps[:, 1, :3] *= [[light.intensity / math.pi] for light, _ in self._lamps]
        power, local = lamps[:, 1, :3].max(axis=1), lamps[:, 0, 3] > 0
        reach = np.minimum([light.range for light, _ in self._lamps], np.sqrt(power / FAINTEST_LIGHT))
        in_view = (lamps[:, 0] @ planes.T / np.linalg.norm(planes[:, :3], axis=1) > -reach[:, None]).all(axis=1)
        lamps[local, 0, :3] -= self._eye
        importance = np.where(local, in_view * power / (1 + (lamps[:, 0, :3] ** 2).sum(axis=1)), power * 1e6)
        order = np.argsort(-importance, kind="stable")[: np.count_nonzero(importance)]
        chosen = lamps[order[:limit]]
        if len(order) > limit:
            margins = (importance[order[:limit]] / importance[order[limit]] - 1) / FADE_BAND
            # The leading half always shines, or a ring of equal lamps would all go dark together.
            margins[: (limit + 1) // 2] = 1
            chosen[:, 1, :3] *= np.minimum(margins, 1)[:, None]
        self.rows[LAMPS][: 3 * len(chosen)], self.rows[SCALARS, 2] = chosen.reshape(-1, 4), len(chosen)


def _lamp(light: Light, matrix: Array) -> Array:
    """A lamp's three rows, in world space and without its colour."""
    rows, back = np.zeros((3, 4)), normalized(matrix[2, :3])
    rows[0], rows[2, 3] = (*back, 0) if light.kind == "directional" else matrix[3], 1
    if light.kind != "directional":
        rows[1, 3] = min(light.range**-2, 1e12)
    if light.kind == "spot":
        inner, outer = math.cos(math.radians(light.inner_angle)), math.cos(math.radians(light.outer_angle))
        rows[2] = np.append(back, -outer) / max(inner - outer, 1e-3)
    return rows
