"""A stage's materials, watched for changes."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from fpsgl.render.style import Style
from fpsgl.scene import Material
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.values import Array


class Palette:
    """Materials that differ only in colour share a group, and are drawn together.

    One whose other numbers change leaves for a group of its own, so that animating them regroups nothing again.
    """

    def __init__(self) -> None:
        self.styles: dict[Material, Style] = {}
        self.groups: dict[Material, object] = {}
        self._revisions: dict[Material, int] = {}

    def use(self, materials: Iterable[Material]) -> None:
        self._revisions = {material: self._revisions.get(material, material.revision) for material in materials}
        self.styles = {material: self.styles.get(material) or Style.of(material) for material in self._revisions}
        self.groups = {
            material: self.groups.get(material) or ((material, style.form) if style.shader else style)
            for material, style in self.styles.items()
        }

    def refresh(self) -> tuple[list[Material], bool]:
        """The materials that changed, and whether any changed its group."""
        if list(map(attrgetter("revision"), self._revisions)) == list(self._revisions.values()):
            return [], False
        changed = [material for material, revision in self._revisions.items() if material.revision != revision]
        regrouped = False
        for material in changed:
            old, new = self.styles[material], Style.of(material)
            self.styles[material], self._revisions[material] = new, material.revision
            if (new.form, new.uniforms) != (old.form, old.uniforms):
                regrouped |= self.groups[material] != (material, new.form)
                self.groups[material] = material, new.form
        return changed, regrouped

    def colors(self) -> Array:
        """Linear, in the order of `styles`."""
        return srgb_to_linear(np.reshape([material.color for material in self.styles], (-1, 3)))
