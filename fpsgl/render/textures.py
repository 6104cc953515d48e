"""Images and samplers on the GPU."""

from functools import cached_property
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from fpsgl.render.resources import Owner, WeakCache
from fpsgl.render.software import opengl as gl
from fpsgl.scene import Texture
from fpsgl.scene.sky import CLOUD_MAP_SIZE, cloud_map
from fpsgl.scene.values import Array

GL_SRGB8_ALPHA8 = 0x8C43
OPAQUE_ALPHA = 0.98  # as in shaders/mesh.frag.glsl; compression leaves opaque texels a little under 1
ALPHA_CELLS = 256  # along each side of the map of where an image is translucent
_FILTERS = {
    ("nearest", None): moderngl.NEAREST,
    ("linear", None): moderngl.LINEAR,
    ("nearest", "nearest"): moderngl.NEAREST_MIPMAP_NEAREST,
    ("linear", "nearest"): moderngl.LINEAR_MIPMAP_NEAREST,
    ("nearest", "linear"): moderngl.NEAREST_MIPMAP_LINEAR,
    ("linear", "linear"): moderngl.LINEAR_MIPMAP_LINEAR,
}


class Textures(Owner):
    def __init__(self, ctx: moderngl.Context, max_size: int) -> None:
        self._ctx, self._max_size = ctx, max_size
        self._images = {is_color: self.own(WeakCache[moderngl.Texture]()) for is_color in (False, True)}
        # Textures that were updated or drawn to have images of their own. These are the revisions that those hold.
        self._own_revisions = {is_color: WeakKeyDictionary[Texture, int]() for is_color in (False, True)}
        self._samplers: dict[tuple[object, ...], moderngl.Sampler] = {}
        self.anisotropy = 1

    @cached_property
    def clouds(self) -> moderngl.Texture:
        return self.own(self._ctx.texture((CLOUD_MAP_SIZE, CLOUD_MAP_SIZE), 1, cloud_map()))

    @cached_property
    def can_skip_decode(self) -> bool:
        return "GL_EXT_texture_sRGB_decode" in self._ctx.extensions

    def bind(self, texture: Texture, unit: int, is_color: bool, skip_decode: bool = False) -> None:
        """A colour is decoded from sRGB as it is sampled. Anything else is taken as plain numbers.

        `skip_decode` leaves that to the shader, which does it once where llvmpipe would for each of eight texels.
        """
        image, sampler = self.sampled(texture, is_color, skip_decode)
        image.use(unit)
        sampler.use(unit)

    def sampled(
        self, texture: Texture, is_color: bool, skip_decode: bool = False
    ) -> tuple[moderngl.Texture, moderngl.Sampler]:
        key = *texture.wrap, texture.min_filter, texture.mipmaps, texture.mag_filter, self.anisotropy, skip_decode
        if (sampler := self._samplers.get(key)) is None:
            sampler = self._samplers[key] = self.own(self._sampler(texture))
            if skip_decode:
                gl.OpenGL(self._ctx).skip_srgb_decode(sampler)
        return self._image(texture, is_color), sampler

    def translucent_cells(self, texture: Texture) -> Array:
        """A coarse map of a colour texture, true wherever a texel is not opaque."""
        return np.asarray(self._image(texture, is_color=True).extra)

    def _image(self, texture: Texture, is_color: bool) -> moderngl.Texture:
        images, revisions = self._images[is_color], self._own_revisions[is_color]
        if not texture.revision and not (revisions and texture in revisions):
            return images.get(texture.image, lambda: self._upload(texture, is_color))
        image = images.get(texture, lambda: self._upload(texture, is_color))
        is_outdated = revisions.get(texture, texture.revision) != texture.revision
        if is_outdated and (new := self._upload(texture, is_color, image)) is not image:
            images.drop(texture)
            image = images.get(texture, lambda: new)
        revisions[texture] = texture.revision
        return image

    def target(self, texture: Texture) -> moderngl.Texture:
        """The colour image of this texture alone, to draw into."""
        self._own_revisions[True].setdefault(texture, texture.revision)
        return self._image(texture, is_color=True)

    def collect(self) -> None:
        for images in self._images.values():
            images.collect()

    def _upload(self, texture: Texture, is_color: bool, image: moderngl.Texture | None = None) -> moderngl.Texture:
        """Into the image given, if that has the right size."""
        pixels = texture.pixels()
        stride = -(-max(pixels.shape[:2]) // self._max_size)
        pixels = pixels[::stride, ::stride]
        height, width, channels = pixels.shape
        if channels != 4:
            rgba = np.full((height, width, 4), 255, np.uint8)
            rgba[..., :3] = pixels if channels == 3 else pixels[..., :1]
            if channels == 2:
                rgba[..., 3] = pixels[..., 1]
            pixels = rgba
        storage = GL_SRGB8_ALPHA8 if is_color else 0
        if image is not None and image.size == (width, height):
            image.write(np.ascontiguousarray(pixels))
        else:
            image = self._ctx.texture((width, height), 4, np.ascontiguousarray(pixels), internal_format=storage)
        image.build_mipmaps()
        may_split = is_color and channels % 2 == 0 and not texture.revision
        image.extra = _coarse(pixels[..., 3] < OPAQUE_ALPHA * 255) if may_split else [[False]]
        return image

    def _sampler(self, texture: Texture) -> moderngl.Sampler:
        # moderngl has no mirrored repeat: the shader folds the coordinate, and the sampler clamps it.
        smooth = texture.min_filter == texture.mag_filter == "linear" and texture.mipmaps
        return self._ctx.sampler(
            repeat_x=texture.wrap[0] == "repeat",
            repeat_y=texture.wrap[1] == "repeat",
            filter=(_FILTERS[texture.min_filter, texture.mipmaps], _FILTERS[texture.mag_filter, None]),
            anisotropy=self.anisotropy if smooth else 1,
        )


def _coarse(texels: Array) -> Array:
    """A cell is true if any texel that it overlaps is."""
    for _ in range(2):
        if (size := len(texels)) > ALPHA_CELLS:
            spans = ((cell * size // ALPHA_CELLS, -(-(cell + 1) * size // ALPHA_CELLS)) for cell in range(ALPHA_CELLS))
            texels = np.array([texels[start:end].any(axis=0) for start, end in spans])
        texels = texels.T
    return texels
