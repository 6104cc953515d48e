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
from PIL import Image

from fpsgl.formats.images import EncodedImage, read_image
from fpsgl.formats.limits import MAGNITUDE
from fpsgl.formats.paths import fold
from fpsgl.formats.source import NOT_TEXT, Source, UnreadableError
from fpsgl.scene import Material, Texture, transforms
from fpsgl.scene.values import Array
from fpsgl.text import decode_text

MAP_OPTION = re.compile(
    r"-(?:(o|s|t|mm)((?:\s+[-+]?[\d.,]+(?:e[-+]?\d+)?(?=\s)){1,3})"
    r"|(blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+))\s+",
    re.IGNORECASE,
)
GREY_TOLERANCE = 8  # levels by which the channels of a height map may differ, after JPEG
BUMP_SLOPE = 4 / 255  # for a step of one level between neighbouring pixels


@dataclass
class _Definition:
    folder: Path
    statements: dict[str, str] = field(default_factory=dict)

    def number(self, keyword: str, default: float) -> float:
        return next(iter(_numbers(self.statements.get(keyword, ""))), default)

    def color(self, keyword: str, default: float) -> Array:
        numbers = _numbers(self.statements.get(keyword, "")) or [default]
        return np.maximum(numbers[:3] if len(numbers) >= 3 else numbers[:1] * 3, 0)


class Materials:
    def __init__(self, source: Source, libraries: list[str], needed: bool) -> None:
        """`libraries` are the arguments of the mtllib lines. With none, the OBJ's namesake serves if `needed`."""
        self._source = source
        self._definitions: dict[str, _Definition] = {}
        self._materials: dict[tuple[str, bool], Material] = {}
        self._images: dict[Path | str, EncodedImage | None] = {}
        self._libraries = {source.path}  # those already read
        self._complete = bool(libraries)
        for line in dict.fromkeys(libraries):
            self._read_libraries(line)
        if needed and not libraries:
            with suppress(UnreadableError):
                self._read_library(f"{source.path.stem}.mtl")
        self._folded = {fold(name): definition for name, definition in self._definitions.items()}

    def get(self, name: str, colored: bool) -> Material:
        """`colored` says that the mesh has vertex colours, which then stand in for a missing material's grey."""
        definition = self._definitions.get(name) or self._folded.get(fold(name))
        key = name, colored and not definition
        if key not in self._materials:
            material = self._convert(definition) if definition else Material((1, 1, 1)) if colored else Material()
            material.name, material.double_sided = name, True  # OBJ has no notion of sides
            self._materials[key] = material
            if not definition and self._complete and name.strip("()").lower() not in ("", "null", "none", "default"):
                self._source.warn(f"material {name!r} is in no MTL file, so it is left plain")
        return self._materials[key]

    def _read_libraries(self, line: str) -> None:
        """A line may name several files, and a name may hold spaces."""
        for name in filter(None, re.split(r"(?<=\.mtl)[\"']?\s+(?:#.*)?", line, flags=re.IGNORECASE)):
            name = name.strip("\"'")
            try:
                self._read_library(name)
            except UnreadableError as error:
                try:
                    self._read_library(f"{self._source.path.stem}.mtl")  # both files were renamed
                except UnreadableError:
                    self._source.warn(f"material library {name[:200]!r} {error}, so its materials are left plain")
                    self._complete = False

    def _read_library(self, name: str) -> None:
        path = self._source.find([name, unquote(name)], self._source.path.parent)
        if path in self._libraries:
            return
        text = decode_text(self._source.read(path))
        if "\0" in text.rstrip("\0"):
            raise UnreadableError(NOT_TEXT)
        self._libraries.add(path)
        definition = _Definition(path.parent)
        for line in re.split("[\r\n]+", text.rstrip("\0")):
            keyword, value = [*line.split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                definition = self._definitions[" ".join(value.split())] = _Definition(path.parent)
            else:
                definition.statements[keyword.lower()] = value.strip()

    def _convert(self, definition: _Definition) -> Material:
        image, options = self._map(definition, "map_kd")
        opacity, opacity_options = self._map(definition, "map_d")
        glow, glow_options = self._map(definition, "map_ke")
        bumps, bump_options = self._map(definition, "norm", "map_bump", "bump")
        color = definition.color("kd", 1 if image else 0.8).clip(max=1)
        emissive = definition.color("ke", 0)
        emissive = np.ones(3) if glow and not emissive.any() else emissive
        transparency = definition.number("tr", 0)
        alpha = min(max(definition.number("d", 1 - transparency if transparency < 1 else 1), 0), 1)
        # A Phong exponent n matches a GGX lobe whose squared roughness is sqrt(2 / (n + 2)).
        shine = max(definition.number("ns", 0), 0) if definition.color("ks", 1).any() else 0
        material = Material(
            (1, 1, 1) if image and not color.any() else color,  # some exporters write black beside a map
            alpha=alpha,
            metallic=min(max(definition.number("pm", 0), 0), 1),
            roughness=min(max(definition.number("pr", (2 / (shine + 2)) ** 0.25), 0), 1),
            emissive=emissive / max(*emissive, 1),
            emissive_strength=max(*emissive, 1),
            color_map=_texture(image, options) if image else None,
            emissive_map=_texture(glow, glow_options) if glow else None,
            normal_map=_texture(partial(_as_normals, bumps), bump_options) if bumps else None,
            normal_scale=next(iter(_numbers(bump_options.get("bm", ""))), 1),
        )
        if opacity and (opacity is not image or not opacity.has_alpha):
            material.color_map = _texture(partial(_with_opacity, image, opacity), options if image else opacity_options)
        if alpha == 1 and (opacity or (image and image.has_alpha)):
            material.alpha_mode = "mask"
        return material

    def _map(self, definition: _Definition, *keywords: str) -> tuple[EncodedImage | None, dict[str, str]]:
        text = next(filter(None, map(definition.statements.get, keywords)), "")
        options, start = {}, 0
        while option := MAP_OPTION.match(text, start):
            options[(option[1] or option[3]).lower()] = option[2] or option[4]
            start = option.end()
        name = re.split(r"(?<=\.\w{3})\s+[-#]|(?<=\.\w{4})\s+[-#]", text[start:])[0].strip("\"'")
        if not name:
            return None, options
        source = self._source
        find = partial(source.find, [name, unquote(name)], definition.folder, source.path.parent)
        key: Path | str = name
        with suppress(UnreadableError):
            key = find()

        def fetch() -> bytes:
            return source.read(key if isinstance(key, Path) else find())

        if key not in self._images:
            self._images[key] = read_image(source, f"texture {name[:200]!r}", fetch, "norm" in keywords)
        return self._images[key], options


def _numbers(text: str) -> list[float]:
    numbers = []
    for word in text.partition("#")[0].split():
        with suppress(ValueError):
            numbers.append(float(word.replace(",", ".")))
    return [number for number in numbers if math.fabs(number) <= MAGNITUDE]


def _texture(image: Callable[[], Array], options: dict[str, str]) -> Texture:
    offset, scale = [*_numbers(options.get("o", "")), 0, 0], [*_numbers(options.get("s", "")), 1, 1]
    clamped = options.get("clamp", "").lower() == "on"
    return Texture(
        image,
        wrap=("clamp", "clamp") if clamped else ("repeat", "repeat"),
        offset=(offset[0], 1 - scale[1] - offset[1]),  # OBJ's v runs up, and ours down
        scale=(scale[0], scale[1]),
    )


def _with_opacity(image: EncodedImage | None, opacity: EncodedImage) -> Array:
    mask = opacity()
    pixels = np.array(image()) if image else np.full_like(mask, 255)
    alpha = Image.fromarray(np.ascontiguousarray(mask[..., 3 if mask[..., 3].min() < 255 else 0]))
    pixels[..., 3] = alpha.resize((pixels.shape[1], pixels.shape[0]))
    return pixels


def _as_normals(image: EncodedImage) -> Array:
    """`bump` holds heights by the specification, and normals when Blender writes it. Heights are grey."""
    pixels = image()
    height = pixels[..., 0].astype(np.float32)
    if np.abs(height - pixels[..., 2]).mean() > GREY_TOLERANCE:
        return pixels
    right, down = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) * BUMP_SLOPE / 2 for axis in (1, 0))
    normals = transforms.normalized(np.stack([-right, down, np.ones_like(height)], axis=-1))
    return np.dstack([np.rint(normals * 127.5 + 127.5).astype(np.uint8), pixels[..., 3]])
