"""The tower: a stair that winds round its base, a lift, and a gallery with the view."""

from itertools import pairwise

import numpy as np

from tools.playground import palette, site
from tools.playground.masonry import PARAPET_HEIGHT, panel
from tools.playground.model import Model, Motion, Part
from tools.playground.palette import WHITEWASH, Finish
from tools.playground.shapes import Array, Shape, Span, box, dome, face, lathe, placed, polar, rod, topped, tube
from tools.playground.signs import sign

BASE = np.array([11.5, site.TERRACE_LEVEL, -24.5])
GALLERY = 7.2  # above the base
DRUM, STAIR = 3.2, 4.7  # radii
STEPS, FIRST_STEP, LAST_STEP, LANDING = 36, -50, 220, 244  # bearings
COPING = 0.16
LIFT_X, LIFT_HALF = -4.52, 1.1  # from the tower's axis
LIFT_WAIT, LIFT_RIDE = 2.75, 3.0  # seconds


def build(model: Model) -> None:
    drum = topped(lathe([(DRUM, 0), (DRUM, GALLERY), (0, GALLERY)], WHITEWASH, sides=24), palette.PAVING)
    rail = _curved_wall(
        (DRUM - 0.25, DRUM + 0.12),
        np.linspace(-68, LAST_STEP - 4, 25),
        GALLERY - 0.3,
        GALLERY + PARAPET_HEIGHT,
        WHITEWASH,
    )
    model.solid += placed(drum + rail + _stair() + placed(_beacon(), (0, GALLERY, 0)), BASE)
    for bearing, y in ((0, 4.2), (60, 5), (-45, 3.4)):
        model.trim += placed(panel(0.45, (y, y + 1.1), palette.NIGHT), BASE + polar(DRUM - 0.02, bearing), bearing)
    _lift(model)


def _curved_wall(radii: Span, bearings: Array, foot: float, tops: float | Array, finish: Finish) -> Shape:
    """Under a blue coping."""
    inner, outer = radii
    tops = np.broadcast_to(tops, len(bearings))

    def swept(inner: float, outer: float, feet: Array, tops: Array) -> list[list[Array]]:
        return [
            [
                polar(inner, bearing, low),
                polar(inner, bearing, high),
                polar(outer, bearing, high),
                polar(outer, bearing, low),
            ]
            for bearing, low, high in zip(bearings, feet, tops, strict=True)
        ]

    body = tube(swept(inner, outer, np.full_like(tops, foot), tops - COPING), finish)
    return body + tube(swept(inner - 0.04, outer + 0.04, tops - COPING, tops), palette.COBALT)


def _stair() -> Shape:
    bearings = [*np.linspace(FIRST_STEP, LAST_STEP, STEPS), LANDING]
    heights = np.linspace(0, GALLERY, STEPS + 1)
    shape = []
    for (start, end), (below, y) in zip(pairwise(bearings), pairwise(heights), strict=True):
        inner, outer = DRUM - 0.1, STAIR
        y = y - 0.01 * (y == GALLERY)  # the landing tucks under the gallery's floor
        nose = [polar(inner, start, y), polar(outer, start, y)]
        shape.append(face([*nose, polar(outer, end, y), polar(inner, end, y)], palette.TREAD))
        shape.append(face([*nose[::-1], polar(inner, start, below), polar(outer, start, below)], palette.SKY))
    tops = np.minimum(heights + 0.2, GALLERY) + PARAPET_HEIGHT
    shape += _curved_wall((STAIR, STAIR + 0.3), np.array(bearings), 0, tops, palette.PEACH)
    end_wall = box((0, 0.3), (0, GALLERY + PARAPET_HEIGHT - COPING), (DRUM - 0.2, STAIR + 0.3), palette.PEACH, bevel=0)
    coping = (GALLERY + PARAPET_HEIGHT - COPING, GALLERY + PARAPET_HEIGHT)
    end_wall += box((0, 0.34), coping, (DRUM - 0.24, STAIR + 0.34), palette.COBALT, bevel=0)
    return shape + placed(end_wall, yaw=LANDING)


def _beacon() -> Shape:
    """The striped shaft and its lantern."""
    rings = list(zip(np.linspace(1.55, 1.15, 6), np.linspace(0, 7, 6), strict=True))
    shape = []
    for i, band in enumerate(pairwise(rings)):
        shape += lathe(band, WHITEWASH if i % 2 else palette.TERRACOTTA, sides=20)
    shape += lathe([(1.15, 7), (1.7, 7.45), (1.7, 7.65), (0, 7.65)], WHITEWASH, sides=20)
    shape += lathe([(0.85, 7.65), (0.85, 9.2)], palette.LANTERN, sides=8)
    for bearing in range(0, 360, 45):
        shape += rod([polar(0.87, bearing, 7.65), polar(0.87, bearing, 9.2)], 0.06, palette.NAVY, sides=4)
    cap = lathe([(0, 0), (1.25, 0), (1.25, 0.12), *[(r, y + 0.12) for r, y in dome(1.05, 4)]], palette.COBALT, sides=16)
    finial = lathe([(0.1, 1.1), (0.05, 1.35), (0.17, 1.52), (0, 2.1)], palette.SAFFRON, sides=6)
    return shape + placed(cap + finial, (0, 9.2, 0))


def _lift(model: Model) -> None:
    """A pillar that rises out of the terrace, so that nobody can be caught beneath it."""
    half, wall_x = (-LIFT_HALF, LIFT_HALF), LIFT_X + LIFT_HALF + 0.02
    frame = topped(box((wall_x, -DRUM + 0.3), (0, GALLERY + 0.01), half, palette.SKY, bevel=0), palette.TREAD)
    top = GALLERY + 2.7
    for z in (-LIFT_HALF - 0.09, LIFT_HALF + 0.09):
        frame += box((wall_x - 0.04, wall_x + 0.2), (0, top), (z - 0.1, z + 0.1), palette.NAVY, bevel=0)
    frame += box((wall_x - 0.1, wall_x + 0.26), (top, top + 0.24), (-1.45, 1.45), palette.NAVY)
    model.solid += placed(frame, BASE)
    plaque = placed(sign("LIFT", 0.6), (LIFT_X, 0, LIFT_HALF + 0.6), tilt=-90)
    plaque += placed(sign("LIFT", 0.5), (wall_x - 0.1, top + 0.12, 0), yaw=-90)
    model.trim += placed(plaque, BASE)

    pillar = box(half, (-0.3, 0), half, palette.SAFFRON)
    core = (-LIFT_HALF + 0.03, LIFT_HALF - 0.03)
    for i, y in enumerate(pairwise(np.linspace(-GALLERY - 0.1, -0.3, 9))):
        pillar += box(core, y, core, palette.IVORY if i % 2 else palette.SAFFRON, bevel=0)[1:-1]
    ride = np.linspace(0, 1, 13)
    eased = 0.1 + (GALLERY - 0.09) * ride**2 * (3 - 2 * ride)
    up, down = LIFT_WAIT + ride * LIFT_RIDE, 2 * LIFT_WAIT + (1 + ride) * LIFT_RIDE
    stops = [BASE + np.array([LIFT_X, y, 0]) for y in (eased[0], *eased, *eased[::-1])]
    model.parts.append(Part("Lift", pillar, stops[0], motion=Motion("Lift", "translation", [0, *up, *down], stops)))
