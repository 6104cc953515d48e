"""Materials and their images, as the structs of core/sensors/."""

from typing import Any

import numpy as np

from fpsgl._core import SensorImage
from fpsgl.scene import Material, Texture
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.material import GLASS_CLARITY, uv_transform
from fpsgl.scene.values import Array

LARGEST_IMAGE = 2048  # texels along a side; a larger one is thinned out
MATTE_ROUGHNESS = 0.7  # from which a non-metal has no highlight, as at the renderer's "low" quality
ALPHA_MODES = "opaque", "mask", "blend", "add"
WRAPS = "repeat", "clamp", "mirror"
SLOTS = {"color_map": True, "emissive_map": True, "metallic_roughness_map": False, "occlusion_map": False}  # is sRGB
_LEVELS = np.arange(256) / 255
_ROOTS = {
    is_color: (255 * np.sqrt(srgb_to_linear(_LEVELS) if is_color else _LEVELS)).round().astype(np.uint8)
    for is_color in (False, True)
}


def alpha_mode(material: Material) -> str:
    return material.alpha_mode or ("blend" if material.alpha < 1 else "opaque")


def is_translucent(material: Material) -> bool:
    return alpha_mode(material) in ("blend", "add") or _transmission(material) > 0


def _transmission(material: Material) -> float:
    return 0 if material.unlit or material.alpha_mode == "add" else material.transmission


def _image(pixels: Array, is_color: bool) -> SensorImage:
    stride = -(-max(pixels.shape[:2]) // LARGEST_IMAGE)
    pixels, channels = pixels[::stride, ::stride], pixels.shape[2]
    texels = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    texels[..., :3] = _ROOTS[is_color][pixels[..., : 3 if channels > 2 else 1]]
    if channels % 2 == 0:
        texels[..., 3] = _ROOTS[False][pixels[..., -1]]
    return SensorImage(texels)


class MaterialRecords:
    """Until colour is wanted, only the images that cut holes are read."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.images: list[SensorImage] = []
        self._known: dict[Material, tuple[object, dict[str, Any]]] = {}
        self._images: dict[
            tuple[int, bool], tuple[object, SensorImage]
        ] = {}  # each keeps the source that it is named by
        self._watched: list[Material | Texture] = []
        self._revisions: list[int] = []

    def is_outdated(self) -> bool:
        return [one.revision for one in self._watched] != self._revisions

    def update(self, materials: list[Material], with_color: bool) -> None:
        known, images, numbers = {}, {}, dict[tuple[int, bool], int]()
        textures: dict[Texture, None] = {}
        self.records = []
        for material in materials:
            revision, record = self._known.get(material, (None, {}))
            known[material] = material.revision, record if revision == material.revision else _record(material)
            samplers = []
            for slot, is_color in SLOTS.items():
                texture = getattr(material, slot)
                has_holes = slot == "color_map" and alpha_mode(material) != "opaque"
                if texture is None or not (with_color or has_holes) or (material.unlit and slot != "color_map"):
                    samplers.append(_NO_SAMPLER)
                    continue
                if (key := (id(texture.image), is_color)) not in images:
                    images[key] = self._images.get(key) or (texture.image, _image(texture.pixels(), is_color))
                samplers.append(_sampler(texture, numbers.setdefault(key, len(numbers))))
                textures[texture] = None
            has_maps = any(sampler is not _NO_SAMPLER for sampler in samplers)
            self.records.append(known[material][1] | {"maps": samplers, "has_maps": has_maps})
        self._known, self._images, self.images = dict(known), images, [image for _, image in images.values()]
        self._watched = [*materials, *textures]
        self._revisions = [one.revision for one in self._watched]


def _record(material: Material) -> dict[str, Any]:
    mode, transmission = alpha_mode(material), _transmission(material)
    clarity = GLASS_CLARITY * transmission * (1 - material.metallic * (not material.metallic_roughness_map))
    is_rough = material.roughness >= MATTE_ROUGHNESS and not material.metallic
    color, emissive = srgb_to_linear(np.array([material.color, material.emissive]))
    return {
        "color": [*color, material.alpha],
        "emissive": emissive * material.emissive_strength,
        "roughness": material.roughness,
        "metallic": material.metallic,
        "transmission": transmission,
        "unlit": material.unlit,
        "occlusion_strength": material.occlusion_strength,
        "cutoff": material.alpha_cutoff,
        "stopping": 0 if mode == "add" else 1 - clarity,
        "alpha_mode": ALPHA_MODES.index(mode),
        "double_sided": material.double_sided,
        "glossy": not is_rough or bool(material.metallic_roughness_map or transmission),
    }


def _sampler(texture: Texture, image: int) -> dict[str, Any]:
    return {
        "image": image,
        "uv_set": texture.uv_set,
        "wrap": [WRAPS.index(wrap) for wrap in texture.wrap],
        "nearest_when_magnified": texture.mag_filter == "nearest",
        "nearest_when_minified": texture.min_filter == "nearest",
        "mipmaps": texture.mipmaps is not None,
        "transform": uv_transform(texture),
    }


_NO_SAMPLER = _sampler(Texture(np.zeros((1, 1), np.uint8)), -1)
