"""An environment map on the GPU, prefiltered for image-based lighting (IBL)."""

import moderngl
import numpy as np

from fpsgl.render.resources import Owner
from fpsgl.scene.environment_map import EnvironmentMap, panorama_directions
from fpsgl.scene.values import Array

HEIGHTS = 128, 2048  # the least and the most that it is resized to
ROUGHNESS = {64: 0.2, 32: 0.35, 16: 0.6}  # that the mipmap of each height stands for, as in shaders/lib/panorama.glsl
BRIGHTEST = 6e4  # a half float goes no higher


class Panorama(Owner):
    def __init__(self, ctx: moderngl.Context, source: EnvironmentMap) -> None:
        height = min(max(1 << (len(source.pixels) - 1).bit_length(), HEIGHTS[0]), HEIGHTS[1])
        self.levels = (height // min(ROUGHNESS)).bit_length() - 1
        self.texture = self.own(ctx.texture((2 * height, height), 3, _halves(source.resized(height)), dtype="f2"))
        self.texture.repeat_y = False
        self.texture.build_mipmaps(0, self.levels)
        for rows, roughness in ROUGHNESS.items():
            level = (height // rows).bit_length() - 1
            self.texture.write(_halves(_blurred(source.resized(rows), roughness)), level=level)


def _halves(pixels: Array) -> Array:
    return np.ascontiguousarray(pixels.clip(0, BRIGHTEST), "f2")


def _blurred(pixels: Array, roughness: float) -> Array:
    """By the GGX lobe, seen head on (Karis, 2013). Between two rows that is a circular convolution, done by FFT."""
    directions, solid_angles = panorama_directions(len(pixels))
    cosines = np.einsum("ai,bci->abc", directions[:, 0], directions)
    kernel = cosines.clip(0) * solid_angles / (1 + (1 + cosines) / 2 * (roughness**4 - 1)) ** 2
    kernel /= kernel.sum(axis=(1, 2), keepdims=True)
    spectrum = np.einsum("abf,bfc->afc", np.fft.rfft(kernel), np.fft.rfft(pixels, axis=1))
    return np.fft.irfft(spectrum, axis=1)
