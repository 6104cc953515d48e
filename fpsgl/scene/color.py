"""The sRGB transfer function (IEC 61966-2-1). Every colour in the API is sRGB; light is added up in linear."""

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene.values import Array


def srgb_to_linear(color: ArrayLike) -> Array:
    encoded = np.minimum(np.maximum(color, 0.0), 1.0)
    return np.asarray(np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4))


def linear_to_srgb(color: ArrayLike) -> Array:
    linear = np.minimum(np.maximum(color, 0.0), 1.0)
    return np.asarray(np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055))


SRGB_BYTES = (255 * linear_to_srgb(np.linspace(0, 1, 4097))).round().astype(np.uint8)  # for even steps of light
