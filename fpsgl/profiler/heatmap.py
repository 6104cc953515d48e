"""The level from above, coloured by what a move costs there."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from fpsgl._core import World
from fpsgl.profiler.measure import Profile

SIDE, CELLS, MARGIN, FOOTER = 880, 80, 64, 84  # pixels, but for the number of cells along a side
PAPER, INK, FAINT_INK = (20, 22, 28), (232, 234, 240), (140, 146, 160)
RAMP = np.array([(38, 70, 140), (36, 150, 160), (140, 200, 100), (250, 205, 70), (240, 110, 50), (215, 30, 70)])
HEAT_OPACITY = 0.8
HEAD_HEIGHT = 1.7  # the plan is cut this far above the route, so that roofs do not hide it
CLIFF_PIXELS = 3  # a change of height of this many pixels' width is drawn as an edge


@dataclass(frozen=True)
class Sheet:
    """The square of the level that is drawn, with -z at the top."""

    corner: NDArray[np.float64]
    metres: float

    @classmethod
    def round(cls, feet: NDArray[np.float64]) -> "Sheet":
        low, high = feet[:, ::2].min(axis=0), feet[:, ::2].max(axis=0)
        metres = float((high - low).max()) * 1.06 + 2
        return cls((low + high - metres) / 2, metres)

    def fractions(self, points: Any) -> NDArray[np.float64]:
        return np.asarray((np.asarray(points)[..., ::2] - self.corner) / self.metres)


def ramp(fractions: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.stack([np.interp(fractions, np.linspace(0, 1, len(RAMP)), channel) for channel in RAMP.T], axis=-1)


def draw_plan(world: World, sheet: Sheet, height: float) -> NDArray[np.float64]:
    """Grey relief, lit from the top left, with light edges at walls and drops."""
    x, z = np.meshgrid(*(start + (np.arange(SIDE) + 0.5) * sheet.metres / SIDE for start in sheet.corner))
    hits = world.raycast_batch(np.stack([x, np.full_like(x, height), z], axis=-1).reshape(-1, 3), (0, -1, 0))
    depth = np.minimum(hits.distance, sheet.metres).reshape(SIDE, SIDE)
    shade = 45 + 40 * (hits.normal @ (-0.5, 0.7, -0.5)).reshape(SIDE, SIDE)
    jumps = np.maximum(*(np.abs(np.diff(depth, axis=axis, prepend=depth.take([0], axis))) for axis in (0, 1)))
    plan = np.where(np.isfinite(hits.distance).reshape(SIDE, SIDE, 1), shade[..., None], PAPER)
    return np.where(jumps[..., None] > CLIFF_PIXELS * sheet.metres / SIDE, 235.0, plan)


def mean_costs(profile: Profile, sheet: Sheet) -> NDArray[np.float64]:
    """NaN where the route did not go."""
    x, z = sheet.fractions(profile.route.feet).T
    total, moves = (
        np.histogram2d(z, x, CELLS, [(0, 1), (0, 1)], weights=weights)[0] for weights in (profile.microseconds, None)
    )
    return np.asarray(total / np.where(moves, moves, np.nan))


def label_axes(pen: ImageDraw.ImageDraw, sheet: Sheet, font: Any) -> None:
    power = 10 ** np.floor(np.log10(sheet.metres / 4))
    spacing = power * next(step for step in (1, 2, 5, 10) if sheet.metres / (power * step) <= 10)
    for axis, start in enumerate(sheet.corner):
        for tick in np.arange(np.ceil(start / spacing), (start + sheet.metres) / spacing) * spacing:
            at = MARGIN + (tick - start) / sheet.metres * SIDE
            place, anchor = ((MARGIN - 8, at), "rm") if axis else ((at, MARGIN + SIDE + 8), "mt")
            pen.text(place, f"{tick + 0.0:.7g}", FAINT_INK, font, anchor)
    pen.text((MARGIN + SIDE, MARGIN - 14), "x across, z down, in metres", FAINT_INK, font, "rs")


def draw_heatmap(world: World, profile: Profile, summary: dict[str, Any]) -> Image.Image:
    sheet = Sheet.round(profile.route.feet)
    costs = np.maximum(mean_costs(profile, sheet), 0.01)
    cheap = float(np.nanpercentile(costs, 2))
    dear = max(float(np.nanmax(costs)), 2 * cheap)
    heat = (np.log(costs / cheap) / np.log(dear / cheap)).repeat(SIDE // CELLS, 0).repeat(SIDE // CELLS, 1)
    plan = draw_plan(world, sheet, float(np.percentile(profile.route.feet[:, 1], 90)) + HEAD_HEIGHT)
    opacity = np.where(np.isnan(heat), 0, HEAT_OPACITY)[..., None]
    pixels = plan * (1 - opacity) + ramp(np.nan_to_num(heat)) * opacity

    picture = Image.new("RGB", (SIDE + 2 * MARGIN, SIDE + MARGIN + FOOTER + 20), PAPER)
    picture.paste(Image.fromarray(pixels.astype(np.uint8)), (MARGIN, MARGIN))
    pen, small, large = ImageDraw.Draw(picture), ImageFont.load_default(14), ImageFont.load_default(22)
    pen.text((MARGIN, MARGIN - 14), f"{summary['level']}: mean microseconds a move", INK, large, "ls")
    label_axes(pen, sheet, small)
    for rank, spot in enumerate(summary["costliest_spots"], 1):
        x, y = MARGIN + sheet.fractions(spot["position"]) * SIDE
        pen.circle((x, y), 15, outline=INK, width=2)
        pen.text((x + 18, y - 18), str(rank), INK, large, "mm", stroke_width=3, stroke_fill=PAPER)
    legend_top = MARGIN + SIDE + 44
    picture.paste(
        Image.fromarray(ramp(np.linspace(0, 1, SIDE))[None].repeat(14, 0).astype(np.uint8)), (MARGIN, legend_top)
    )
    for fraction in np.linspace(0, 1, 6):
        pen.text(
            (MARGIN + fraction * SIDE, legend_top + 22), f"{cheap * (dear / cheap) ** fraction:.2f}", INK, small, "mt"
        )
    return picture
