"""How particles are thrown out and how they look."""

import operator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from fpsgl.scene import values
from fpsgl.scene.effects import images
from fpsgl.scene.values import Check, Checked, Numbers

MOST_PARTICLES = 200_000  # of bursts and emitters, alive in one scene; beyond it the oldest go
LARGEST = 1e6  # of any size, speed or time, which keeps their products within float32
amount = values.between(0, LARGEST)


def _count(value: int, name: str) -> int:
    return int(values.between(0, MOST_PARTICLES)(operator.index(value), name))


@dataclass(eq=False, kw_only=True)
class ParticleStyle(Checked):
    image: Any = "glow"
    count: int = 20  # in a burst, or in each second of an emitter
    seconds: float = 1.0
    speed: float = 2.0
    spread: float = 180.0  # degrees from the direction
    radius: float = 0.0  # of the ball that they start in
    gravity: float = 0.0  # downwards; smoke has less than 0
    drag: float = 0.0  # speed falls by a factor of e in 1 / drag seconds
    size: float = 0.2
    growth: float = 1.0  # the last size over the first
    color: Numbers = (1.0, 1.0, 1.0)
    end_color: Numbers | None = None
    opacity: float = 1.0
    glow: float = 1.0  # its own brightness, which blooms over 1; at 0 the level lights it
    additive: bool = False
    spin: float = 0.0  # the most degrees a second, either way
    streak: float = 0.0  # the seconds of its path along which it is stretched
    flat: bool = False  # lies across the direction, in place of facing the camera
    variety: float = 0.5  # the share by which each one's life, speed and size may be less

    checks: ClassVar[dict[str, Check]] = {
        "image": images.image,
        "count": _count,
        "seconds": values.between(1e-3, LARGEST),
        **dict.fromkeys(("speed", "radius", "drag", "size", "growth", "glow", "spin", "streak"), amount),
        "spread": values.between(0, 180),
        "gravity": values.between(-LARGEST, LARGEST),
        "color": values.color,
        "end_color": values.optional(values.color),
        **dict.fromkeys(("opacity", "variety"), values.fraction),
        **dict.fromkeys(("additive", "flat"), values.one_of(False, True)),
    }


_S, _YELLOW, _RED = ParticleStyle, (1.0, 0.82, 0.42), (0.9, 0.4, 0.05)
# fmt: off
STYLES: dict[str, tuple[ParticleStyle, ...]] = {
    "sparks": (_S(count=18, seconds=0.55, speed=8, spread=70, gravity=12, drag=2, size=0.05, growth=0.4, color=_YELLOW,
                  end_color=_RED, glow=9, additive=True, streak=0.035, variety=0.7),),
    "smoke": (_S(image="puff", count=10, seconds=2.4, speed=0.9, spread=40, radius=0.12, gravity=-0.7, drag=1, size=0.5,
                 growth=3.5, color=(0.5, 0.5, 0.52), opacity=0.55, glow=0, spin=35),),
    "dust": (_S(image="puff", count=8, seconds=0.8, speed=2.4, spread=85, drag=4, size=0.28, growth=3,
                color=(0.82, 0.77, 0.68), opacity=0.55, glow=0, spin=60),),
    "debris": (_S(image="chip", count=12, seconds=0.9, speed=5.5, spread=55, gravity=14, size=0.08,
                  color=(0.55, 0.52, 0.48), glow=0, spin=700, variety=0.6),),
    "fire": (_S(image="puff", count=45, seconds=0.8, speed=0.5, spread=40, radius=0.16, gravity=-3, drag=1, size=0.62,
                growth=0.25, color=(1.0, 0.82, 0.3), end_color=(0.8, 0.26, 0.0), opacity=0.7, glow=1.7, additive=True,
                spin=110, variety=0.4),),
    "sparkle": (_S(image="star", count=18, seconds=0.8, speed=3.6, radius=0.1, gravity=1.5, drag=3.5, size=0.3,
                   growth=0.1, color=(1.0, 0.85, 0.4), glow=4, additive=True, spin=180),),
    "splash": (_S(image="dot", count=40, seconds=0.8, speed=5, spread=30, radius=0.2, gravity=12, size=0.05,
                  color=(0.85, 0.94, 1.0), opacity=0.8, glow=0, streak=0.02, variety=0.6),),
    "shockwave": (_S(image="ring", count=1, seconds=0.4, speed=0.2, spread=0, size=0.4, growth=9, glow=0.9,
                     additive=True, flat=True, variety=0),),
    "flash": (_S(image="flash", count=1, seconds=0.08, speed=0, size=0.6, growth=1.3, color=_YELLOW, glow=8,
                 additive=True, spin=1, variety=0.2),),
}
STYLES["impact"] = (replace(*STYLES["flash"], size=0.4), replace(*STYLES["sparks"], count=10),
                    replace(*STYLES["dust"], count=4, spread=35), replace(*STYLES["debris"], count=5, size=0.05))
STYLES["explosion"] = (
    replace(*STYLES["smoke"], count=12, seconds=1.8, speed=4, spread=110, drag=3, size=0.9, growth=2.6, opacity=0.8,
            color=(0.3, 0.29, 0.28)),
    replace(*STYLES["fire"], count=22, seconds=0.7, speed=6.5, spread=180, drag=5, size=0.8, growth=1.9, glow=3),
    replace(*STYLES["sparks"], count=40, seconds=1, speed=13, spread=130, size=0.07),
    replace(*STYLES["flash"], size=3.2, seconds=0.12),
)
# fmt: on


def styles_of(style: str | ParticleStyle, changes: dict[str, Any]) -> tuple[ParticleStyle, ...]:
    """Copies, with the changes. A new `color` is also the end colour, unless that is given."""
    if not isinstance(style, ParticleStyle):
        values.one_of(*STYLES)(style, "style")
    if unknown := changes.keys() - ParticleStyle.checks.keys():
        raise TypeError(f"particles have no {', '.join(sorted(unknown))}: they have {', '.join(ParticleStyle.checks)}")
    if "color" in changes:
        changes = {"end_color": None} | changes
    return tuple(replace(one, **changes) for one in ((style,) if isinstance(style, ParticleStyle) else STYLES[style]))
