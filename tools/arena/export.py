"""The arena's materials and colours, and shapes written with them. Colour comes from the vertices."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from tools.glb import Glb, Primitive
from tools.playground.materials import flagstones, grit
from tools.playground.palette import Finish
from tools.playground.shapes import Shape, triangulated


class Material(NamedTuple):
    options: dict[str, Any]
    texture: Callable[[], Image.Image] | None = None
    repeat: float = 1.0  # metres


# Footsteps are chosen by the words in these names.
MATERIALS = {
    "stone": Material({}, flagstones, 4.4),
    "stone paving": Material({}, flagstones, 8),
    "rock": Material({}, grit, 3),
    "cloth": Material({}),
    "painted metal": Material({"roughness": 0.42}),
    "bare metal": Material({"roughness": 0.38, "metallic": 0.7}),
    "cyan light": Material({"emissive": (0.15, 0.85, 1.0), "emissive_strength": 2}),
    "amber light": Material({"emissive": (1.0, 0.42, 0.06), "emissive_strength": 2.6}),
    "green light": Material({"emissive": (0.3, 1.0, 0.45), "emissive_strength": 3}),
    "crystal": Material({"emissive": (0.05, 0.62, 0.85), "roughness": 0.2}),
    "embers": Material({"emissive": (1.0, 0.55, 0.15), "emissive_strength": 2}),
}

ASHLAR, DARK_ASHLAR = Finish("stone", "#dcc09a"), Finish("stone", "#a8866c")
PAVING, PALE_PAVING = Finish("stone paving", "#a59a94"), Finish("stone paving", "#d8c8b0")
COPING, TILE, SLATE = Finish("rock", "#efe0c4"), Finish("rock", "#2c7f8c"), Finish("rock", "#262a3a")
ROOF, CRIMSON, SAFFRON = Finish("rock", "#b8503a"), Finish("cloth", "#b02c34"), Finish("cloth", "#f0b838")
GLOVE, SLEEVE, CUFF = Finish("cloth", "#6b4630"), Finish("cloth", "#fab829"), Finish("cloth", "#d88a1e")
IVORY, RED, TEAL = (Finish("painted metal", color) for color in ("#e9e6df", "#c8362a", "#1f7f90"))
GRAPHITE, STEEL = Finish("painted metal", "#343843"), Finish("bare metal", "#9aa2ae")
BRASS = Finish("bare metal", "#d9a64e")
CYAN_LIGHT, AMBER_LIGHT, GREEN_LIGHT = (Finish(f"{name} light", "#202020") for name in ("cyan", "amber", "green"))
CRYSTAL = Finish("crystal", "#58d8f0")
EMBERS = Finish("embers", "#301808")


class Writer(Glb):
    def __init__(self) -> None:
        super().__init__()
        self._named: dict[str, int] = {}
        self._painted: dict[object, int] = {}

    def named_material(self, name: str) -> int:
        if name not in self._named:
            options, paint, _ = MATERIALS[name]
            if paint and paint not in self._painted:
                self._painted[paint] = self.texture(paint())
            self._named[name] = self.material(name, texture=self._painted.get(paint), extras={"grid": False}, **options)
        return self._named[name]

    def shape(self, name: str, shape: Shape, **node: Any) -> int:
        """A node that draws it."""
        primitives = []
        for material in dict.fromkeys(face.material for face in shape):
            faces, (_, texture, repeat) = [face for face in shape if face.material == material], MATERIALS[material]
            uv_scale = bool(texture) / repeat
            corners = [np.hstack([f.points, f.normals, f.colors, f.points @ f.axes().T * uv_scale]) for f in faces]
            vertices, welded = np.unique(np.vstack(corners).round(5) + 0.0, axis=0, return_inverse=True)
            positions, normals, colors, uvs = np.split(vertices, [3, 6, 9], axis=1)
            triangles, index = welded[triangulated(faces)], self.named_material(material)
            primitives.append(Primitive(positions, triangles, index, normals, uvs if texture else None, colors))
        return self.node(name, mesh=self.mesh(name, primitives), **node)
