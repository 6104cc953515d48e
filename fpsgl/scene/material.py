"""What surfaces look like: glTF's metallic-roughness model."""

import math
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np

from fpsgl.scene import values
from fpsgl.scene.values import Array, Check, Checked, Numbers

if TYPE_CHECKING:
    from PIL.Image import Image

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
Filter: TypeAlias = Literal["linear", "nearest"]

MAPS = (
    "color_map", "metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map",
    "transmission_map", "thickness_map", "clearcoat_map", "clearcoat_roughness_map", "clearcoat_normal_map",
)  # fmt: skip
GLASS_CLARITY = 0.9  # the share of light that clear glass lets through, as in shaders/mesh.frag.glsl


@dataclass(frozen=True, eq=False)
class Texture:
    """An image, and how it is laid on a mesh. UV (0, 0) is the image's top left corner.

    `image` is uint8, [h, w] or [h, w, 1 to 4], top row first, or a Pillow image, or a function that returns one
    when it is first needed. It is not copied: textures with the same `image` share GPU memory, filled when first drawn.
    """

    image: "Array | Image | Callable[[], Array]" = field(repr=False)
    _: KW_ONLY
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    mag_filter: Filter = "linear"
    min_filter: Filter = "linear"
    mipmaps: Filter | None = "linear"
    uv_set: int = 0
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0  # degrees; offset, rotation and scale are those of KHR_texture_transform
    scale: tuple[float, float] = (1, 1)
    revision: int = field(default=0, init=False, repr=False)  # counts the calls to `update`

    def __post_init__(self) -> None:
        if not callable(self.image):
            self.pixels()
        if len(self.wrap) != 2:
            raise ValueError(f"wrap must be a pair, for u and v, not {self.wrap!r}")
        for wrap in self.wrap:
            values.one_of("repeat", "clamp", "mirror")(wrap, "wrap")
        values.one_of("linear", "nearest")(self.mag_filter, "mag_filter")
        values.one_of("linear", "nearest")(self.min_filter, "min_filter")
        values.one_of("linear", "nearest", None)(self.mipmaps, "mipmaps")
        values.one_of(0, 1)(self.uv_set, "uv_set")
        values.array([*self.offset, self.rotation, *self.scale], "offset, rotation and scale", (5,))

    def update(self, image: "Array | Image") -> None:
        """Shows a copy of another image, of any size, wherever this texture is used."""
        vars(self).update(image=Texture(image).pixels().copy(), revision=self.revision + 1)

    def pixels(self) -> Array:
        """uint8 [h, w, channels]: grey, grey and alpha, RGB or RGBA."""
        source: Any = self.image() if callable(self.image) else self.image
        pixels = np.asarray(source.convert("RGBA") if hasattr(source, "convert") else source)
        if pixels.dtype != np.uint8 or pixels.ndim not in (2, 3) or not 0 < pixels[:1, :1].size <= 4:
            raise ValueError(f"image must be uint8, [h, w] or [h, w, 1 to 4], not {pixels.dtype} {list(pixels.shape)}")
        return pixels.reshape(*pixels.shape[:2], -1)


def uv_transform(texture: Texture | None) -> tuple[float, ...]:
    """The columns of a mat3x2. With v pointing down, a positive rotation turns the coordinates anticlockwise."""
    if texture is None:
        return 1, 0, 0, 1, 0, 0
    angle, (width, height) = math.radians(texture.rotation), texture.scale
    sine, cosine = math.sin(angle), math.cos(angle)
    return cosine * width, -sine * width, sine * height, cosine * height, *texture.offset


@dataclass(frozen=True)
class Shader:
    """A material's own GLSL: a file, which is reloaded when saved, or `source` text."""

    path: str | os.PathLike[str] | None = None
    _: KW_ONLY
    source: str | None = None

    def __post_init__(self) -> None:
        if (self.path is None) == (self.source is None):
            raise ValueError("a Shader takes either a path or source")
        if self.path is not None:
            object.__setattr__(self, "path", Path(self.path).absolute())


@dataclass(eq=False)
class Material(Checked):
    """Fields may be changed at any time. Each map multiplies the factor of the same name."""

    color: Numbers = (0.8, 0.8, 0.8)
    _: KW_ONLY
    alpha: float = 1.0
    metallic: float = 0.0
    roughness: float = 0.8
    emissive: Numbers = (0.0, 0.0, 0.0)
    emissive_strength: float = 1.0
    unlit: bool = False
    alpha_mode: Literal["opaque", "mask", "blend", "add"] | None = None  # None blends when alpha is under 1
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    color_map: Texture | None = None
    metallic_roughness_map: Texture | None = None  # roughness in green, metallic in blue
    normal_map: Texture | None = None
    normal_scale: float = 1.0
    occlusion_map: Texture | None = None
    occlusion_strength: float = 1.0
    emissive_map: Texture | None = None
    transmission: float = 0.0  # the share of light that passes through it, as through glass, tinted by `color`
    transmission_map: Texture | None = None  # in red
    ior: float = 1.5  # the index of refraction
    thickness: float = 0.0  # how far light travels inside it, in the mesh's units; at 0 it is a pane, and bends none
    thickness_map: Texture | None = None  # in green
    attenuation_color: Numbers = (1.0, 1.0, 1.0)  # what white light becomes after `attenuation_distance` metres inside
    attenuation_distance: float = math.inf
    clearcoat: float = 0.0
    clearcoat_map: Texture | None = None  # in red
    clearcoat_roughness: float = 0.0
    clearcoat_roughness_map: Texture | None = None  # in green
    clearcoat_normal_map: Texture | None = None
    clearcoat_normal_scale: float = 1.0
    point_size: float = 1.0  # pixels, for a mesh of points
    grid: bool | None = None  # the metre grid; None leaves it to the environment's `grid`
    shader: Shader | None = None
    uniforms: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    extras: dict[str, Any] = field(default_factory=dict)

    checks: ClassVar[dict[str, Check]] = {
        **dict.fromkeys(("color", "emissive", "attenuation_color"), values.color),
        **dict.fromkeys(("alpha", "metallic", "roughness", "occlusion_strength"), values.fraction),
        **dict.fromkeys(("emissive_strength", "alpha_cutoff"), values.between(0)),
        **dict.fromkeys(("unlit", "double_sided"), values.one_of(False, True)),
        **dict.fromkeys(MAPS, values.optional(values.instance_of(Texture))),
        **dict.fromkeys(("transmission", "clearcoat", "clearcoat_roughness"), values.fraction),
        "ior": values.between(1),
        "thickness": values.between(0),
        "point_size": values.positive,
        "attenuation_distance": values.between(1e-9, math.inf),
        **dict.fromkeys(("normal_scale", "clearcoat_normal_scale"), values.between(-1e30)),
        "alpha_mode": values.one_of("opaque", "mask", "blend", "add", None),
        "grid": values.one_of(False, True, None),
        "shader": values.optional(values.instance_of(Shader)),
        "uniforms": values.instance_of(dict),
    }

    @property
    def coverage(self) -> float:
        """The share of light that it stops, before its maps. From a half down, it casts no shadow."""
        if self.alpha_mode == "add":
            return 0.0
        clarity = GLASS_CLARITY * self.transmission * (1 - self.metallic * (not self.metallic_roughness_map))
        return (self.alpha if self.alpha_mode in ("blend", None) else 1) * (1 - clarity)
