"""The light that comes from each direction of the sky, for the renderer and for whatever traces rays."""

from functools import cache

import numpy as np

from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.lighting import Environment
from fpsgl.scene.values import Array, Numbers

DAYLIGHT = 1.5  # the sun's intensity from which its glow is drawn in full
CLOUD_MAP_SIZE = 256
CLOUD_EDGE, CLOUD_OPACITY = 0.4, 0.85  # as in shaders/sky.frag.glsl

Sun = tuple[Numbers, Numbers, float]  # the direction towards it, its colour and its intensity


def sky_radiance(environment: Environment, directions: Array, sun: Sun | None = None) -> Array:
    """Linear radiance from [..., 3] unit directions: the sky as it is drawn, times `ambient`.

    Clouds are spread evenly, and the sun's disc is left out. `sun` is for a light that takes the sun's place.
    """
    if environment.map is not None:
        return np.asarray(environment.map.radiance(directions) * environment.ambient)
    to_sun, sun_color, intensity = sun or (environment.sun_direction, environment.sun_color, environment.sun_intensity)
    height, horizon = directions[..., 1:2], np.array(environment.horizon_color)
    pole = np.where(height > 0, environment.sky_color, (horizon + environment.ground_color) / 2)
    color = pole + (horizon - pole) * (1 - np.abs(height)) ** 3
    # Below the horizon's haze, light comes from the ground itself.
    color += (environment.ground_color - color) * np.clip(-height * 8, 0, 1)
    risen, daylight = np.clip(height * 8, 0, 1), min(intensity / DAYLIGHT, 1)
    from_sun = np.maximum(1 - (directions * to_sun).sum(axis=-1, keepdims=True), 0)
    color += (sun_color - color) * (0.3 / (1 + 14 * from_sun) + 0.45 / (1 + 400 * from_sun)) * risen * daylight
    cloud = srgb_to_linear(horizon * 0.75 + np.multiply(sun_color, daylight * 0.36))
    # The mean of the shader's smoothstep, over noise that is spread evenly.
    edge = min(environment.clouds / CLOUD_EDGE, 1)
    cover = CLOUD_EDGE * (edge**3 - edge**4 / 2) + max(environment.clouds - CLOUD_EDGE, 0)
    clear = srgb_to_linear(color)
    return np.asarray((clear + (cloud - clear) * (cover * CLOUD_OPACITY * risen)) * environment.ambient)


def sky_key(environment: Environment) -> tuple[object, ...]:
    """All that `sky_radiance` reads of it."""
    sun = environment.sun_direction, environment.sun_color, environment.sun_intensity
    colors = environment.sky_color, environment.horizon_color, environment.ground_color
    return environment.ambient, environment.map or (sun, colors, environment.clouds)


@cache
def cloud_map() -> Array:
    """Noise that tiles: waves with scrambled phases, weaker as they get shorter. Its values are spread evenly."""
    across, down = np.meshgrid(np.arange(CLOUD_MAP_SIZE // 2 + 1), np.fft.fftfreq(CLOUD_MAP_SIZE, 1 / CLOUD_MAP_SIZE))
    phases = np.sin(across * 12.9898 + down * 78.233) * 43758.5453
    noise = np.fft.irfft2(np.exp(1j * phases) / (12 + 1.8 * across**2 + down**2) ** 0.9)
    return np.asarray(127.5 + 127.5 * np.tanh(0.8 * (noise - noise.mean()) / noise.std()), np.uint8)


@cache
def cloud_quads() -> Array:
    """For the core: each texel of `cloud_map`, the next across, the next down and the next both ways."""
    return np.stack([np.roll(cloud_map(), (-down, -across), (0, 1)) for down in (0, 1) for across in (0, 1)], axis=-1)
