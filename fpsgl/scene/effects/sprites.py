"""Images and words that face the camera, tracers, brief lights, and particles that a program moves itself."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from fpsgl.scene import values
from fpsgl.scene.effects import images, quads
from fpsgl.scene.effects.placed import Lasting, Placed
from fpsgl.scene.effects.styles import amount
from fpsgl.scene.lettering import lettering
from fpsgl.scene.lighting import Light
from fpsgl.scene.material import Texture
from fpsgl.scene.values import Array, Check, Numbers, Vector

LABEL_PIXELS = 64
_switch = values.one_of(False, True)
_aspects: WeakKeyDictionary[Texture, tuple[int, float]] = WeakKeyDictionary()


def aspect_of(image: Texture) -> float:
    """Width over height. A texture may decode its file each time that it is asked."""
    if (known := _aspects.get(image)) is None or known[0] != image.revision:
        height, width = image.pixels().shape[:2]
        known = _aspects[image] = image.revision, width / height
    return known[1]


@dataclass(eq=False, kw_only=True)
class Billboard(Placed):
    size: float = 1.0
    color: Numbers = (1.0, 1.0, 1.0)
    opacity: float = 1.0
    glow: float = 1.0  # its own brightness, which blooms over 1; at 0 the level lights it
    additive: bool = False
    angle: float = 0.0  # degrees anticlockwise
    upright: bool = False  # turns about the vertical alone, as a tree should
    occluded: bool = True  # False shows it through walls
    velocity: Numbers = (0, 0, 0)

    checks: ClassVar[dict[str, Check]] = Placed.checks | {
        **dict.fromkeys(("size", "glow"), amount),
        "color": values.color,
        "opacity": values.fraction,
        **dict.fromkeys(("additive", "upright", "occluded"), _switch),
        "angle": values.between(-1e30),
        "velocity": values.vector,
    }

    def _quad(self, image: Texture, height: float, now: float, eye: Array) -> quads.Quads:
        age, axes = max(now - self.born, 0), zip(self.position, eye.tolist(), self.velocity, strict=True)
        place = [at - seen_from + speed * age for at, seen_from, speed in axes]
        blend = quads.ON_TOP if not self.occluded else quads.ADDITIVE if self.additive else quads.CRISP
        look = *self.color, self.opacity * self.strength(now), 0, 0, 0, math.radians(self.angle % 360), self.glow
        facing = quads.UPRIGHT if self.upright else quads.CAMERA
        return quads.Quads(image, np.array([(*place, height, *look, blend, aspect_of(image), facing)], "f4"))


@dataclass(eq=False)
class Sprite(Billboard):
    """An image in the level, `size` metres high."""

    image: Any

    checks: ClassVar[dict[str, Check]] = Billboard.checks | {"image": images.image}

    def quads_at(self, now: float, eye: Array) -> quads.Quads:
        return self._quad(self.image, self.size, now, eye)


@dataclass(eq=False)
class Label(Billboard):
    """Words in the level, in a font of `size` metres. `text` is any value, or a function that returns one."""

    text: Any
    _: KW_ONLY
    size: float = 0.25

    def quads_at(self, now: float, eye: Array) -> quads.Quads:
        image = _lettered(str(self.text() if callable(self.text) else self.text))
        return self._quad(image, self.size * len(image.pixels()) / LABEL_PIXELS, now, eye)


@lru_cache(maxsize=512)
def _lettered(text: str) -> Texture:
    return images.clamped(lettering(text, LABEL_PIXELS, centred=True))


@dataclass(eq=False, kw_only=True)
class Tracer(Lasting):
    """A streak of light, whose tail runs from its start to its end."""

    start: Vector
    end: Vector
    color: Numbers
    width: float
    glow: float

    checks: ClassVar[dict[str, Check]] = Lasting.checks | {
        **dict.fromkeys(("start", "end"), values.vector),
        **dict.fromkeys(("width", "glow"), amount),
        "color": values.color,
    }

    def quads_at(self, now: float, eye: Array) -> quads.Quads:
        share = 1 - (max(now - self.born, 0) / self.seconds) ** 3
        left = [(end - start) * share for start, end in zip(self.start, self.end, strict=True)]
        middle = [end - seen_from - way / 2 for end, seen_from, way in zip(self.end, eye.tolist(), left, strict=True)]
        look = *self.color, self.strength(now), *left, 0, self.glow, quads.ADDITIVE, 1, quads.STREAK
        return quads.Quads(images.IMAGES["glow"], np.array([(*middle, self.width, *look)], "f4"))


@dataclass(eq=False, kw_only=True)
class Flash(Placed):
    """A point light that dies away."""

    light: Light

    def shining(self, now: float) -> tuple[Light, Array]:
        """With its world matrix."""
        matrix, left, full = np.eye(4), 1 - max(now - self.born, 0) / self.seconds, self.light
        matrix[3, :3] = self.position
        return Light(color=full.color, intensity=full.intensity * left**2, range=full.range, casts_shadow=False), matrix


def _positions(value: Any, name: str) -> Array:
    return _writable(values.array(value, name, (None, 3)))


def _sizes(value: Any, name: str) -> Array:
    return _writable(values.array(value, name, (None,) * min(np.ndim(value), 1), np.float32))


def _colors(value: Any, name: str) -> Array:
    rows = np.atleast_2d(value)
    return _writable(values.colors(rows, name, len(rows))).reshape(np.shape(value))


def _writable(copy: Array) -> Array:
    copy.setflags(write=True)
    return copy


@dataclass(eq=False)
class Particles(Lasting):
    """Particles from arrays, which may be replaced or changed in place. Colours and sizes are one for all, or each."""

    positions: Any  # [N, 3]
    colors: Any = (1.0, 1.0, 1.0)  # sRGB, with or without opacity
    sizes: Any = 0.1
    _: KW_ONLY
    image: Any = "dot"
    glow: float = 1.0
    additive: bool = False
    visible: bool = True

    checks: ClassVar[dict[str, Check]] = Lasting.checks | {
        "positions": _positions,
        "colors": _colors,
        "sizes": _sizes,
        "image": images.image,
        "glow": amount,
        "additive": _switch,
    }

    def __post_init__(self) -> None:
        self._check_lengths()

    def quads_at(self, now: float, eye: Array) -> quads.Quads:
        self._check_lengths()
        rows = np.zeros((quads.COLUMNS, len(self.positions)), "f4")
        colors = np.atleast_2d(self.colors).T
        with np.errstate(over="ignore"):
            rows[quads.POSITION], rows[quads.SIZE] = self.positions.T - eye[:, None], self.sizes
        rows[quads.COLOR], rows[quads.OPACITY] = colors[:3], (colors[3] if len(colors) == 4 else 1) * self.strength(now)
        rows[quads.GLOW], rows[quads.ASPECT] = self.glow, aspect_of(self.image)
        rows[quads.BLEND] = quads.ADDITIVE if self.additive else quads.SOFT
        return quads.Quads(self.image, rows.T)

    def _check_lengths(self) -> None:
        for name, given, axes in ("colors", self.colors, 2), ("sizes", self.sizes, 1):
            if given.ndim == axes and len(given) != len(self.positions):
                raise ValueError(f"the particles have {len(self.positions)} positions, but {len(given)} {name}")
