"""Many spinning lidars with one pattern of beams."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import Node, Scene, values
from fpsgl.scene.values import Array
from fpsgl.sensors.sensor import FORMATS, MAX_BYTES, MAX_SIDE, HasScene, Sensor, whole_number

MAX_CHANNELS = 1024
SIXTEEN_CHANNELS = tuple(range(15, -16, -2))


@dataclass(frozen=True, eq=False)
class Scans:
    """[N, channels, samples] arrays. All but `ranges` are as in `Views`, and what was not asked for is None."""

    ranges: Any = None  # float32 metres along each beam; inf where it meets nothing
    ids: Any = None
    normals: Any = None
    parts: Any = None
    instances: Any = None


class LidarSensor(Sensor):
    """Measures what a `CameraSensor` would see. There is a channel at each of `elevations`, in degrees upwards.

    Each has `samples` beams, from left to right across `fov` degrees. Beam `samples // 2` points ahead, along -Z.
    """

    output_names: ClassVar = {"ranges": "depth"} | {name: name for name in FORMATS if name not in ("color", "depth")}

    def __init__(
        self,
        level: HasScene | Scene,
        samples: int = 360,
        elevations: ArrayLike = SIXTEEN_CHANNELS,
        fov: float = 360,
        threads: int = 1,
        *,
        outputs: Iterable[str] = ("ranges",),
        near: float = 0.05,
        far: float = 100,
        exclude: Iterable[Node] = (),
        max_bytes: int = MAX_BYTES,
    ) -> None:
        super().__init__(level, outputs, near, far, threads, exclude, max_bytes)
        samples, rises = whole_number(samples, "samples", 1, MAX_SIDE), values.array(elevations, "elevations", (None,))
        if not 0 < len(rises) <= MAX_CHANNELS or np.abs(rises).max() > 90:
            raise ValueError(f"elevations must be from 1 to {MAX_CHANNELS} angles, each from -90 to 90")
        turns = (np.arange(samples) - samples // 2) * values.between(0, 360)(fov, "fov") / samples
        turn, rise = np.meshgrid(np.radians(turns), np.radians(rises))
        self._directions = np.stack([np.sin(turn) * np.cos(rise), np.sin(rise), -np.cos(turn) * np.cos(rise)], axis=-1)
        self._directions.setflags(write=False)

    @property
    def directions(self) -> Array:
        """[channels, samples, 3] unit vectors in the lidar's own space. Times `ranges`, they are a point cloud."""
        return self._directions

    def capture(
        self,
        positions: ArrayLike,
        rotations: ArrayLike,
        *,
        bodies: Sequence[Node | None] | None = None,
        outputs: Iterable[str] | None = None,
    ) -> Scans:
        """As `CameraSensor.capture`."""
        channels, samples, _ = self._directions.shape
        return Scans(**self._look((samples, channels), positions, rotations, bodies, outputs, beams=self._directions))
