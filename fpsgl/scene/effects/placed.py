"""What all lasting effects share: a place, and an end."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

from fpsgl.scene import values
from fpsgl.scene.node import Node
from fpsgl.scene.values import Check, Checked, Numbers, Vector

FADE_SHARE, LONGEST_FADE = 0.4, 1.5  # an effect fades over the last of its life, for at most so many seconds


def place(at: Any, name: str) -> Node | Vector:
    return at if isinstance(at, Node) else values.vector(at, name)


@dataclass(eq=False, kw_only=True)
class Lasting(Checked):
    seconds: float = math.inf  # of its whole life
    born: float = field(default=0.0, repr=False)

    checks: ClassVar[dict[str, Check]] = {"seconds": values.between(0, math.inf)}

    def remove(self) -> None:
        """A second call does nothing."""
        self.seconds = 0

    def is_over(self, now: float) -> bool:
        return max(now - self.born, 0) >= self.seconds

    def strength(self, now: float) -> float:
        """From 1 down to 0, as it fades at its end."""
        if self.is_over(now):
            return 0.0
        return min((self.born + self.seconds - now) / min(self.seconds * FADE_SHARE, LONGEST_FADE), 1.0)


@dataclass(eq=False, kw_only=True)
class Placed(Lasting):
    """At a point, or following a node, with which it hides and goes. `offset` is along the world's axes."""

    at: Any
    offset: Numbers = (0, 0, 0)
    visible: bool = True

    checks: ClassVar[dict[str, Check]] = Lasting.checks | {"at": place, "offset": values.vector}

    @property
    def position(self) -> Vector:
        (x, y, z), (right, up, back) = self.at.world_position if isinstance(self.at, Node) else self.at, self.offset
        return x + right, y + up, z + back

    def is_over(self, now: float) -> bool:
        return super().is_over(now) or (isinstance(self.at, Node) and self.at.scene is None)

    def shows(self, now: float) -> bool:
        if not self.visible or self.is_over(now):
            return False
        return not isinstance(self.at, Node) or bool(self.at.scene.buffers().visible[self.at.row])
