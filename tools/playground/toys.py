"""The turntable, the crates and the balls."""

import numpy as np

from tools.playground import palette
from tools.playground.model import Model, Motion, Part, turn
from tools.playground.palette import Finish
from tools.playground.shapes import Shape, dome, face, inset, lathe, loft, painted, placed, polar

TURNTABLE_RADIUS, TURNTABLE_LEVEL, TURN_SECONDS = 3.4, 0.2, 12
CRATE = 0.8
CRATES_AT = np.array([-5.6, 0, 6.6])


def build(model: Model) -> None:
    _turntable(model)
    crate = _crate(CRATE)
    for row in range(3):
        for column in range(3 - row):
            along = polar((column + row / 2 - 1) * (CRATE + 0.08), 110, (row + 0.5) * CRATE)
            name, yaw = f"Crate {row + 1}.{column + 1}", 20 + 3 * (-1) ** (row + column)
            model.parts.append(Part(name, crate, CRATES_AT + along, yaw, extras={"mass": 10}))
    model.parts.append(Part("Crate", crate, (-7.4, CRATE / 2, 8.8), -18, extras={"mass": 10}))
    balls = [(0.5, 3.0, 7.4, palette.CORAL), (0.35, 4.1, 8.8, palette.NAVY), (0.28, 2.2, 9.2, palette.AQUA)]
    for i, (radius, x, z, finish) in enumerate(balls):
        extras = {"mass": round(16 * radius**3, 1) + 0.5, "shape": "sphere", "restitution": 0.6}
        model.parts.append(Part(f"Ball {i + 1}", _ball(radius, finish), (x, radius, z), 50 * i, extras=extras))


def _turntable(model: Model) -> None:
    """A compass rose."""
    radius, y = TURNTABLE_RADIUS, TURNTABLE_LEVEL
    rose = radius - 0.35
    shape = lathe([(radius, 0.02), (radius, y - 0.03), (radius - 0.03, y), (rose, y)], palette.SAFFRON, sides=32)
    for bearing in range(0, 360, 45):
        hub, tip = polar(0, 0, y), polar(rose, bearing, y)
        left, right, next_tip = polar(1.2, bearing - 22.5, y), polar(1.2, bearing + 22.5, y), bearing + 45
        dark, light = (palette.CORAL, palette.SAFFRON) if bearing % 90 else (palette.NAVY, palette.AQUA)
        rim = [polar(rose, each, y) for each in np.linspace(bearing, next_tip, 5)]
        shape += [face([hub, left, tip], dark), face([hub, tip, right], light), face([right, *rim], palette.IVORY)]
    yaws = np.linspace(0, 360, 5)
    motion = Motion("Turntable", "rotation", yaws / 360 * TURN_SECONDS, [turn(yaw) for yaw in yaws])
    model.parts.append(Part("Turntable", shape, (0, 0, 0), motion=motion))
    model.solid += lathe([(radius + 0.45, 0), (radius + 0.4, 0.08), (radius - 0.1, 0.08)], palette.WHITEWASH, sides=32)


def _crate(size: float) -> Shape:
    """Six sunken panels, each with a brace, in a frame."""
    half, sunk = size / 2, size / 2 - 0.03
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half
    opening = inset(outline, 0.1)
    rings = [np.insert(ring, 2, z, axis=1) for ring, z in ((outline, half), (opening, half), (opening, sunk))]
    side = [*loft(rings, palette.TIMBER), face(rings[-1], palette.PINE_BOARD)]
    end, width = half - 0.1, 0.07
    brace = [(-end, -end), (width - end, -end), (end, end - width), (end, end), (end - width, end), (-end, width - end)]
    side.append(face(np.insert(brace, 2, half - 0.01, axis=1), palette.TIMBER))
    poses = [(0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, -90)]
    return [each for yaw, tilt in poses for each in placed(side, yaw=yaw, tilt=tilt)]


def _ball(radius: float, finish: Finish) -> Shape:
    """A beach ball, striped so that it is seen to roll."""
    gores = lathe(dome(radius, 8, start=-90), palette.IVORY, sides=16)
    return placed([painted(each, finish) if i // 2 % 2 else each for i, each in enumerate(gores)], tilt=55)
