"""What MTL statements mean to the program that wrote them, which the comments at the top of its files name."""

import re
from typing import NamedTuple

HEADER_LENGTH = 1000  # characters
BLENDER = re.compile(r"# ?Blender (?:v?(\d{1,4})\.(\d{1,4})|MTL File)")
MAPS_REPLACE_COLORS = re.compile("SketchUp|3ds ?Max|Max2Mtl", re.IGNORECASE)  # Kd is then an average, or a leftover
PIXEL_ART = re.compile("Blockbench|MagicaVoxel|Mineways", re.IGNORECASE)
MAYA = "units for non-parametric coordinates"


class Exporter(NamedTuple):
    linear: bool = False  # its colours; others' are sRGB
    maps_replace_colors: bool = False  # by the specification, they multiply
    mirror_exponent: float | None = None  # it writes Ns = this x (1 - roughness)^2, from a principled shader
    sharp_texels: bool = False
    tf_is_opacity: bool = False


def header(text: str) -> str:
    lines = (" ".join(line.split()) for line in text[:HEADER_LENGTH].splitlines())
    return "\n".join(line for line in lines if line.startswith("#"))


def identify(mtl_header: str, obj_header: str) -> Exporter:
    """An MTL with no comments is taken to come from its OBJ's exporter."""
    comments = mtl_header or obj_header
    if blender := BLENDER.search(comments):
        dated = blender if blender[1] else BLENDER.search(obj_header)
        version = (int(dated[1]), int(dated[2])) if dated and dated[1] else (2, 80)
        exponent = 1000 if version >= (3, 0) else 900 if version >= (2, 80) else None
        return Exporter(linear=True, maps_replace_colors=True, mirror_exponent=exponent)
    return Exporter(
        maps_replace_colors=bool(MAPS_REPLACE_COLORS.search(comments)),
        sharp_texels=bool(PIXEL_ART.search(comments)),
        tf_is_opacity=MAYA in comments,
    )
