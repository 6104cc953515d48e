"""Lights, and the sun, sky and fog around a scene."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

from fpsgl.scene import values
from fpsgl.scene.environment_map import EnvironmentMap
from fpsgl.scene.values import Check, Checked, Numbers


@dataclass(eq=False)
class Light(Checked):
    """A light on a node, as in KHR_lights_punctual. Spot and directional lights shine along the node's -Z.

    A white surface that faces a directional light of intensity pi, or is 1 m from a point light of it, is fully lit.
    A scene's first directional light takes the sun's place.
    """

    kind: Literal["point", "spot", "directional"] = "point"
    _: KW_ONLY
    color: Numbers = (1.0, 1.0, 1.0)
    intensity: float = 10.0
    range: float = math.inf
    inner_angle: float = 0.0  # degrees from a spot's axis
    outer_angle: float = 45.0
    casts_shadow: bool = True  # of a point or spot light

    checks: ClassVar[dict[str, Check]] = {
        "kind": values.one_of("point", "spot", "directional"),
        "color": values.color,
        "intensity": values.between(0),
        "range": values.between(1e-30, math.inf),
        **dict.fromkeys(("inner_angle", "outer_angle"), values.between(0, 90)),
        "casts_shadow": values.one_of(False, True),
    }


@dataclass(eq=False, kw_only=True)
class Environment(Checked):
    """A clear afternoon, unless changed."""

    sun_direction: Numbers = (0.62, 0.73, 0.28)  # towards the sun
    sun_color: Numbers = (1.0, 0.92, 0.77)
    sun_intensity: float = 2.8
    sky_color: Numbers = (0.44, 0.61, 0.85)
    horizon_color: Numbers = (0.85, 0.88, 0.92)
    ground_color: Numbers = (0.60, 0.57, 0.53)
    clouds: float = 0.45  # the share of the sky that they cover; they cast no shadows
    ambient: float = 1.0  # scales the light that comes from the sky and the ground
    fill: float = 0.025  # the least light anywhere, as the radiance of a white surface
    map: Any = None  # takes the sky's place: set a .hdr file or a linear [h, w, 3] panorama; get an `EnvironmentMap`
    fog_distance: float = 600.0  # metres at which fog hides half of a surface; inf for none
    exposure: float = 1.0
    adaptation: float = 3.0  # the most stops by which automatic exposure brightens or darkens a view
    bloom: float = 0.25  # the share of the light beyond white that spreads as a glow
    background: Numbers | None = None  # a plain colour to show in place of the sky
    grid: bool | None = None  # the metre grid; None puts it on grey-box levels only

    checks: ClassVar[dict[str, Check]] = {
        "sun_direction": values.direction,
        **dict.fromkeys(("sun_color", "sky_color", "horizon_color", "ground_color"), values.color),
        **dict.fromkeys(("sun_intensity", "ambient", "fill", "exposure", "bloom"), values.between(0)),
        "adaptation": values.between(0, 16),
        "map": values.optional(lambda given, _: given if isinstance(given, EnvironmentMap) else EnvironmentMap(given)),
        "clouds": values.fraction,
        "fog_distance": values.between(1e-6, math.inf),
        "background": values.optional(values.color),
        "grid": values.one_of(False, True, None),
    }
