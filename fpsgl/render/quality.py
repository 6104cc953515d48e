"""How much work a frame gets."""

import os
from dataclasses import dataclass

MAX_CASCADES = 4
MAX_LIGHTS = 64  # as in shaders/lib/frame.glsl
PIXELS_A_CORE = 115_000  # about what llvmpipe shades in a sixtieth of a second


@dataclass(frozen=True, kw_only=True)
class Quality:
    """The defaults are the level "high". Start from another with `dataclasses.replace(Quality.named("low"), ...)`."""

    samples: int = 4  # for MSAA; 0 for none
    cascades: int = 3  # shadow maps; 0 for no shadows
    shadow_size: int = 2048  # texels along each one's side
    shadow_distance: float = 128.0
    shadow_taps: int = 3  # along each side of the filter; at 3, cascades also blend into each other
    ambient_occlusion: bool = True
    anisotropy: int = 8
    lamps: int = MAX_LIGHTS  # the most point, spot and further directional lights in one frame
    lamp_shadows: int = 32  # how many of those cast shadows
    matte_highlights: bool = True  # False shades rough non-metals as purely diffuse
    mesh_error: float = 0.0  # pixels by which `draw` may move a surface, to use a simpler level of detail
    max_pixels: int | None = None  # `draw` fills a larger viewport by stretching a picture of this area

    def __post_init__(self) -> None:
        limits = {"samples": (0, 64), "cascades": (0, MAX_CASCADES), "shadow_size": (64, 16384)}
        limits |= {
            "shadow_taps": (1, 3),
            "anisotropy": (1, 16),
            **dict.fromkeys(("lamps", "lamp_shadows"), (0, MAX_LIGHTS)),
        }
        for name, (low, high) in limits.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not low <= value <= high:
                raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
        if not 0 < self.shadow_distance < 1e9:
            raise ValueError(f"shadow_distance must be a positive number of metres, not {self.shadow_distance!r}")
        if not 0 <= self.mesh_error < 1e9:
            raise ValueError(f"mesh_error must be a number of pixels, 0 or more, not {self.mesh_error!r}")
        if self.max_pixels is not None and not self.max_pixels >= 1:
            raise ValueError(f"max_pixels must be None or at least 1, not {self.max_pixels!r}")

    @staticmethod
    def named(name: str) -> "Quality":
        if name not in LEVELS:
            raise ValueError(f"quality must be one of {', '.join(LEVELS)}, not {name!r}")
        return LEVELS[name]


LEVELS = {
    "low": Quality(
        samples=0,
        cascades=2,
        shadow_size=1024,
        shadow_distance=56,
        shadow_taps=1,
        ambient_occlusion=False,
        anisotropy=1,
        lamps=8,
        lamp_shadows=8,
        matte_highlights=False,
        mesh_error=1.0,
        max_pixels=max(640 * 360, PIXELS_A_CORE * (os.cpu_count() or 1)),
    ),
    "medium": Quality(
        shadow_size=1024, shadow_distance=96, shadow_taps=2, ambient_occlusion=False, lamps=16, lamp_shadows=16
    ),
    "high": Quality(),
}
