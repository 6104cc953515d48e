"""The form in which everything flat goes to the renderer: a row of numbers each, as shaders/sprite.vert.glsl reads."""

import math
from typing import NamedTuple

from fpsgl.scene.material import Texture
from fpsgl.scene.values import Array, Vector

POSITION, SIZE, COLOR, OPACITY = slice(0, 3), 3, slice(4, 7), 7  # the size is its height; the colour is sRGB
AXIS, ANGLE, GLOW, BLEND, ASPECT, FACING, COLUMNS = slice(8, 11), 11, 12, 13, 14, 15, 16
# How it is turned. A streak is longer by its axis, a flat one lies across that, and an upright one turns about Y alone.
CAMERA, STREAK, FLAT, UPRIGHT = range(4)
# How it meets what is behind it. A soft one fades as it nears a surface, and one on top shows through walls.
SOFT, ADDITIVE, CRISP, ON_TOP = range(4)


class Quads(NamedTuple):
    image: Texture
    rows: Array  # float32 [N, COLUMNS], with positions relative to the eye


def axes_round(normal: Vector) -> tuple[Vector, Vector, Vector]:
    """Rows: right, up and the unit normal, as for a picture on a wall. On a floor, its top is towards -Z."""
    x, y, z = normal
    level = math.hypot(x, z)
    right_x, right_z = (z / level, -x / level) if level > 1e-6 else (1.0, 0.0)
    return (right_x, 0, right_z), (y * right_z, z * right_x - x * right_z, -y * right_x), normal
