"""A stage's materials, watched for changes."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from fpsgl.render.style import Style
from fpsgl.scene import Material
from fpsgl.scene.color import srgb_to_linear


class Palette:
    """Materials that differ only in colour share a group, and are drawn together.

    One whose other numbers change leaves for a group of its own, so that animating them regroups nothing again.
    """

    def __init__(self) -> None:
        self.styles: dict[Material, Style] = {}
        self.groups: dict[Material, object] = {}
        self.places: dict[Material, int] = {}  # rows of `colors`
        self.colors = np.zeros((0, 3))  # linear
        self._revisions: dict[Material, int] = {}
        self.materials: dict[int, Material] = {}  # by place
        self._free: list[int] = []

    def add(self, materials: Iterable[Material]) -> None:
        new = [material for material in dict.fromkeys(materials) if material not in self.places]
        if len(new) > len(self._free):
            self._free += range(len(self.colors), 2 * len(self.colors) + len(new))
            self.colors = np.pad(self.colors, ((0, len(self.colors) + len(new)), (0, 0)))
        for material in new:
            style = self.styles[material] = Style.of(material)
            self.groups[material] = (material, style.form) if style.shader else style
            self.places[material] = place = self._free.pop()
            self.materials[place], self._revisions[material] = material, material.revision
        self._paint(new)

    def drop(self, places: list[int]) -> None:
        for material in map(self.materials.pop, places):
            del self.styles[material], self.groups[material], self.places[material], self._revisions[material]
        self._free += places

    def style_at(self, place: int) -> Style:
        return self.styles[self.materials[place]]

    def refresh(self) -> tuple[list[Material], list[int]]:
        """The materials that changed, and the places of those that changed their group."""
        if list(map(attrgetter("revision"), self._revisions)) == list(self._revisions.values()):
            return [], []
        changed = [material for material, revision in self._revisions.items() if material.revision != revision]
        regrouped = []
        for material in changed:
            old, new = self.styles[material], Style.of(material)
            self.styles[material], self._revisions[material] = new, material.revision
            if (new.form, new.uniforms) != (old.form, old.uniforms) and self.groups[material] != (material, new.form):
                regrouped.append(self.places[material])
                self.groups[material] = material, new.form
        self._paint(changed)
        return changed, regrouped

    def _paint(self, materials: list[Material]) -> None:
        colors = np.reshape([material.color for material in materials], (-1, 3))
        self.colors[[self.places[material] for material in materials]] = srgb_to_linear(colors)
