"""What cameras and lidars have in common."""

import math
import operator
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import Node, Scene, values
from fpsgl.scene.values import Array
from fpsgl.sensors.mirror import SceneMirror

MAX_BYTES = 4 << 30
MAX_SIDE, MAX_THREADS = 16384, 256
NEAREST, FARTHEST = 1e-4, 1e9  # metres
# Each output's type, and the shape of one pixel.
FORMATS: dict[str, tuple[type, tuple[int, ...]]] = {
    "color": (np.uint8, (3,)),
    "depth": (np.float32, ()),
    "normals": (np.float32, (3,)),
    **dict.fromkeys(("ids", "parts", "instances"), (np.int32, ())),
}


class HasScene(Protocol):
    @property
    def scene(self) -> Scene: ...


def whole_number(value: int, name: str, low: int, high: int) -> int:
    if not low <= operator.index(value) <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value!r}")
    return operator.index(value)


class Sensor:
    output_names: ClassVar[dict[str, str]]  # and the core's for each

    def __init__(
        self,
        level: HasScene | Scene,
        outputs: Iterable[str],
        near: float,
        far: float,
        threads: int,
        exclude: Iterable[Node],
        max_bytes: int,
    ) -> None:
        scene = level if isinstance(level, Scene) else getattr(level, "scene", None)
        if not isinstance(scene, Scene) or isinstance(level, Node):
            raise TypeError(f"level must be a Level or a Scene, not {type(level).__name__}")
        if not NEAREST <= near < far:
            raise ValueError(f"near must be at least {NEAREST:g} and less than far, not {near!r} and {far!r}")
        self._scene, self._near, self._far = scene, float(near), min(float(far), FARTHEST)
        self.outputs, self.threads = self._checked_outputs(outputs), whole_number(threads, "threads", 1, MAX_THREADS)
        self.exclude, self.max_bytes = list(exclude), max_bytes
        self._ids_of(self.exclude, "exclude")
        self._start()

    @property
    def scene(self) -> Scene:
        return self._scene

    def _start(self) -> None:
        self._mirror = SceneMirror()
        self._locks = {os.getpid(): threading.Lock()}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_mirror", "_locks")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def _checked_outputs(self, outputs: Iterable[str]) -> tuple[str, ...]:
        names = (outputs,) if isinstance(outputs, str) else tuple(dict.fromkeys(outputs))
        if not names or not self.output_names.keys() >= set(names):
            raise ValueError(f"outputs must be one or more of {', '.join(self.output_names)}, not {names!r}")
        return names

    def _ids_of(self, nodes: Iterable[Node | None], name: str) -> list[int]:
        """-1 for None."""
        ids = []
        for node in nodes:
            if node is not None and values.instance_of(Node)(node, f"each of {name}").scene not in (self._scene, None):
                raise ValueError(f"{node}, in {name}, is not in the sensor's scene")
            ids.append(-1 if node is None else node.id)
        return ids

    def _look(
        self,
        size: tuple[int, int],
        positions: ArrayLike,
        rotations: ArrayLike,
        bodies: Sequence[Node | None] | None,
        outputs: Iterable[str] | None,
        *,
        pixel: float = 1,
        beams: Array | None = None,
        lamps: int = 0,
    ) -> dict[str, Array]:
        names = self._checked_outputs(self.outputs if outputs is None else outputs)
        positions, (width, height) = np.asarray(positions), size
        if positions.shape != (0,) and positions.shape[1:] != (3,):
            raise ValueError(f"positions must have shape [N, 3], not {list(positions.shape)}")
        count, formats = len(positions), {name: FORMATS[self.output_names[name]] for name in names}
        if bodies is not None and len(bodies) != count:
            raise ValueError(f"bodies must have a node or None for each of the {count} positions, not {len(bodies)}")
        pixel_bytes = sum(np.dtype(kind).itemsize * math.prod(shape) for kind, shape in formats.values())
        if (needed := count * width * height * pixel_bytes) > self.max_bytes:
            raise MemoryError(
                f"{count:,} views of {width} x {height} need {needed / 2**20:,.0f} MiB of memory, and max_bytes allows "
                f"{self.max_bytes / 2**20:,.0f}: capture fewer at a time, or raise it"
            )
        arrays: dict[str, Array] = {
            name: np.empty((count, height, width, *shape), kind) for name, (kind, shape) in formats.items()
        }
        body_ids = None if bodies is None else self._ids_of(bodies, "bodies")
        lens = {"width": width, "height": height, "pixel": pixel, "near": self._near, "far": self._far}
        # A forked child has a lock of its own, since the thread that held its parent's is not there to let go.
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            hidden = set(self._ids_of(self.exclude, "exclude"))
            core = self._mirror.update(self._scene, hidden, set(body_ids or ()), lamps if "color" in names else None)
            named = {self.output_names[name]: array for name, array in arrays.items()}
            core.look(lens, beams, positions, rotations, body_ids, named, self.threads)
        return arrays
