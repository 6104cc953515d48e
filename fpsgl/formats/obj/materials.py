"""MTL files, as materials."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from fpsgl.formats.context import NOT_TEXT, LoadContext, UnreadableError
from fpsgl.formats.images import EncodedImage, read_image
from fpsgl.formats.obj import exporters, maps
from fpsgl.formats.obj.maps import TextureMap, numbers
from fpsgl.scene import Material
from fpsgl.scene.color import linear_to_srgb
from fpsgl.scene.transforms import saturate
from fpsgl.scene.values import BRIGHTEST_FRACTION, Array
from fpsgl.text import decode_text, fold

MAP_KEYWORD = re.compile("map_|bump|norm")
REFLECTIVE = 3, 6  # the `illum` with which Blender writes metalness as Ka


@dataclass
class _MtlMaterial:
    folder: Path
    exporter: exporters.Exporter
    statements: dict[str, str] = field(default_factory=dict)

    def number(self, keyword: str, default: float) -> float:
        return next(iter(numbers(self.statements.get(keyword, ""))), default)

    def color(self, keyword: str, default: float) -> Array:
        given = numbers(self.statements.get(keyword, "")) or [default]
        return np.maximum(given[:3] if len(given) >= 3 else given[:1] * 3, 0)

    def srgb(self, color: Array) -> Array:
        return linear_to_srgb(color) if self.exporter.linear else color.clip(max=1)

    def diffuse(self, mapped: bool) -> Array:
        color = self.color("kd", 1 if mapped else 0.8)
        if mapped and (self.exporter.maps_replace_colors or not color.any()):  # some write black beside a map
            return np.ones(3)
        return self.srgb(color / 255 if color.max() > BRIGHTEST_FRACTION and not self.exporter.linear else color)

    def alpha(self) -> float:
        transparency = self.number("tr", 0)
        if self.exporter.tf_is_opacity:
            return saturate(self.number("d", self.color("tf", 1).mean()))
        return saturate(self.number("d", 1 - transparency if transparency < 1 else 1))

    def metallic(self) -> float:
        principled = self.exporter.mirror_exponent and self.number("illum", 0) in REFLECTIVE
        return saturate(self.number("pm", self.number("ka", 0) if principled else 0))

    def roughness(self) -> float:
        exponent = max(self.number("ns", 0), 0)
        if self.exporter.mirror_exponent:
            roughness = 1 - math.sqrt(exponent / self.exporter.mirror_exponent)
        else:  # a Phong exponent n matches a GGX lobe whose squared roughness is sqrt(2 / (n + 2))
            roughness = (2 / (exponent + 2)) ** 0.25 if self.color("ks", 1).any() else 1
        return saturate(self.number("pr", roughness))


class MaterialLibrary:
    def __init__(self, context: LoadContext, libraries: list[str], needed: bool, obj_header: str) -> None:
        """`libraries` are the arguments of the mtllib lines. With none, the OBJ's namesake serves if `needed`."""
        self._context, self._obj_header = context, obj_header
        self._definitions: dict[str, _MtlMaterial] = {}
        self._materials: dict[tuple[str, bool], Material] = {}
        self._images: dict[Path | str, EncodedImage | None] = {}
        self._made_images: dict[object, Callable[[], Array]] = {}
        self._libraries = {context.path}  # those already read
        self._complete = bool(libraries)
        for line in dict.fromkeys(libraries):
            self._read_libraries(line)
        if needed and not libraries:
            with suppress(UnreadableError):
                self._read_library(f"{context.path.stem}.mtl")
        self._folded = {fold(name): definition for name, definition in self._definitions.items()}

    def get(self, name: str, colored: bool) -> Material:
        """`colored` says that the mesh has vertex colours, which then stand in for a missing material's grey."""
        definition = self._definition(name)
        key = name, colored and not definition
        if key not in self._materials:
            material = self._convert(definition) if definition else Material((1, 1, 1)) if colored else Material()
            material.name, material.double_sided = name, True  # OBJ has no notion of sides
            self._materials[key] = material
            if not definition and self._complete and name.strip("()").lower() not in ("", "null", "none", "default"):
                self._context.warn(f"material {name!r} is in no MTL file, so it is left plain")
        return self._materials[key]

    def is_plain(self, name: str) -> bool:
        """Whether it is opaque and has no maps."""
        definition = self._definition(name)
        return not definition or (definition.alpha() == 1 and not any(map(MAP_KEYWORD.match, definition.statements)))

    def _definition(self, name: str) -> _MtlMaterial | None:
        return self._definitions.get(name) or self._folded.get(fold(name))

    def _read_libraries(self, line: str) -> None:
        """A line may name several files, and a name may hold spaces."""
        for name in filter(None, re.split(r"(?<=\.mtl)[\"']?\s+(?:#.*)?", line, flags=re.IGNORECASE)):
            name = name.strip("\"'")
            try:
                self._read_library(name)
            except UnreadableError as error:
                try:
                    self._read_library(f"{self._context.path.stem}.mtl")  # both files were renamed
                except UnreadableError:
                    self._context.warn(f"material library {name[:200]!r} {error}, so its materials are left plain")
                    self._complete = False

    def _read_library(self, name: str) -> None:
        path = self._context.find([name, unquote(name)], self._context.path.parent)
        if path in self._libraries:
            return
        text = decode_text(self._context.read(path))
        if "\0" in text.rstrip("\0"):
            raise UnreadableError(NOT_TEXT)
        self._libraries.add(path)
        exporter = exporters.identify(exporters.header(text), self._obj_header)
        definition = _MtlMaterial(path.parent, exporter)
        for line in re.split("[\r\n]+", text.rstrip("\0")):
            keyword, value = [*line.split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                definition = self._definitions[" ".join(value.split())] = _MtlMaterial(path.parent, exporter)
            else:
                definition.statements[keyword.lower()] = value.strip()

    def _convert(self, definition: _MtlMaterial) -> Material:
        principled = definition.exporter.mirror_exponent is not None
        color = self._map(definition, "map_kd")
        opacity = self._map(definition, "map_d", "map_opacity")
        glow = self._map(definition, "map_ke", "map_emissive")
        bumps = self._map(definition, "norm", "map_kn", "map_normal", "map_tangentspacenormal", "map_bump", "bump")
        metal = self._map(definition, "map_pm", "map_metallic", *(("map_refl", "refl") if principled else ()))
        rough = self._map(definition, "map_pr", "map_roughness", *(("map_ns",) if principled else ()))
        occlusion = self._map(definition, "map_ao")
        emissive = definition.color("ke", 0)
        emissive = np.ones(3) if glow and not emissive.any() else emissive
        material = Material(
            definition.diffuse(mapped=color is not None),
            alpha=definition.alpha(),
            metallic=1 if metal else definition.metallic(),
            roughness=1 if rough else definition.roughness(),
            emissive=definition.srgb(emissive / max(*emissive, 1)),
            emissive_strength=max(*emissive, 1),
            color_map=color.texture() if color else None,
            emissive_map=glow.texture() if glow else None,
            occlusion_map=occlusion.texture() if occlusion else None,
        )
        if bumps:
            material.normal_map = bumps.texture(self._made(maps.as_normals, bumps))
            material.normal_scale = next(iter(numbers(bumps.options.get("bm", ""))), 1)
        if either := rough or metal:
            material.metallic_roughness_map = either.texture(self._made(maps.as_metallic_roughness, metal, rough))
        if opacity and not (color and color.image is opacity.image and color.image.has_alpha):
            material.color_map = (color or opacity).texture(self._made(maps.with_opacity, color, opacity))
        if material.alpha == 1 and (opacity or (color and color.image.has_alpha)):
            material.alpha_mode = "mask"
        return material

    def _made(self, make: Callable[..., Array], *given: TextureMap | None) -> Callable[[], Array]:
        """MaterialLibrary that make the same image share it."""
        key = make, *(each and (each.image, each.channel) for each in given)
        return self._made_images.setdefault(key, partial(make, *given))

    def _map(self, definition: _MtlMaterial, *keywords: str) -> TextureMap | None:
        name, options = maps.parse_map(next(filter(None, map(definition.statements.get, keywords)), ""))
        if not name:
            return None
        context = self._context
        find = partial(context.find, [name, unquote(name)], definition.folder, context.path.parent)
        key: Path | str = name
        with suppress(UnreadableError):
            key = find()

        def fetch() -> bytes:
            return context.read(key if isinstance(key, Path) else find())

        if key not in self._images:
            self._images[key] = read_image(context, f"texture {name[:200]!r}", fetch, "norm" in keywords)
        image, mode = self._images[key], definition.statements.get("interpolatemode", "").upper()
        sharp = mode.startswith("NEAREST") if mode else definition.exporter.sharp_texels
        return TextureMap(image, options, sharp) if image else None
