"""Many pinhole cameras with one lens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from fpsgl.scene import Camera, Node, Scene
from fpsgl.sensors.sensor import FORMATS, MAX_BYTES, MAX_SIDE, HasScene, Sensor, whole_number

MAX_LAMPS = 64


@dataclass(frozen=True, eq=False)
class Views:
    """Arrays with a row for each camera, and each picture's top row first. What was not asked for is None."""

    color: Any = None  # uint8 sRGB, [N, h, w, 3]
    depth: Any = None  # float32 metres along the view axis, [N, h, w]; inf for sky
    ids: Any = None  # int32 `Node.id`, [N, h, w]; 0 for sky
    normals: Any = None  # float32 unit vectors in the world, on the side seen, [N, h, w, 3]; 0 for sky
    parts: Any = None  # int32 index in the node's `parts`; -1 for sky
    instances: Any = None  # int32 index in the node's `instances`, or 0 if it has none; -1 for sky


class CameraSensor(Sensor):
    """Draws a `Level` or a `Scene` from many places at once. `size` is (width, height), and `fov` is vertical.

    `outputs` names fields of `Views`. Nodes in `exclude`, and their descendants, are not there for this sensor.
    `lamps` is the most lights, besides the sun, that shine in one view.
    """

    output_names: ClassVar = {name: name for name in FORMATS}

    def __init__(
        self,
        level: HasScene | Scene,
        size: tuple[int, int] = (64, 64),
        fov: float = 90,
        threads: int = 1,
        *,
        outputs: Iterable[str] = ("color", "depth", "ids"),
        near: float = 0.05,
        far: float = 10_000,
        exclude: Iterable[Node] = (),
        lamps: int = 8,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        super().__init__(level, outputs, near, far, threads, exclude, max_bytes)
        if not hasattr(size, "__len__") or len(size) != 2:
            raise ValueError(f"size must be (width, height), not {size!r}")
        self._size = whole_number(size[0], "size", 1, MAX_SIDE), whole_number(size[1], "size", 1, MAX_SIDE)
        self._lens, self._lamps = Camera(fov=fov), whole_number(lamps, "lamps", 0, MAX_LAMPS)

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    @property
    def fov(self) -> float:
        return self._lens.fov

    def capture(
        self,
        positions: ArrayLike,
        rotations: ArrayLike,
        *,
        bodies: Sequence[Node | None] | None = None,
        outputs: Iterable[str] | None = None,
    ) -> Views:
        """From [N, 3] positions and [N, 4] rotations, as a `Camera`'s. It sees the level as it was last posed.

        Each camera does not see its own node in `bodies`, nor that node's descendants.
        """
        pixel = 2 * self._lens.reach(1)[1] / self._size[1]
        return Views(**self._look(self._size, positions, rotations, bodies, outputs, pixel=pixel, lamps=self._lamps))
