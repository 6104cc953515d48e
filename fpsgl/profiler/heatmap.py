"""The level from above, coloured by what a move costs there."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fpsgl._core import World
from fpsgl.profiler.measure import Profile
from fpsgl.scene.values import Array

SIDE, CELLS, MARGIN, FOOTER = 880, 80, 64, 84  # pixels, but for the number of cells along a side
BACKGROUND, TEXT, FAINT_TEXT = (20, 22, 28), (232, 234, 240), (140, 146, 160)
RAMP = np.array([(38, 70, 140), (36, 150, 160), (140, 200, 100), (250, 205, 70), (240, 110, 50), (215, 30, 70)])
HEAT_OPACITY = 0.8
HEAD_HEIGHT = 1.7  # the plan is cut this far above the route, so that roofs do not hide it
CLIFF_PIXELS = 3  # a change of height of this many pixels' width is drawn as an edge


class Extent:
    """The square round the feet that is drawn, with -z at the top."""

    def __init__(self, feet: Array) -> None:
        low, high = feet[:, ::2].min(axis=0), feet[:, ::2].max(axis=0)
        self.metres = float((high - low).max()) * 1.06 + 2
        self.corner = (low + high - self.metres) / 2

    def fractions(self, points: Any) -> Array:
        return np.asarray((np.asarray(points)[..., ::2] - self.corner) / self.metres)


def ramp(fractions: Array) -> Array:
    return np.stack([np.interp(fractions, np.linspace(0, 1, len(RAMP)), channel) for channel in RAMP.T], axis=-1)


def draw_plan(world: World, extent: Extent, height: float) -> Array:
    """Grey relief, lit from the top left, with light edges at walls and drops."""
    x, z = np.meshgrid(*(start + (np.arange(SIDE) + 0.5) * extent.metres / SIDE for start in extent.corner))
    hits = world.raycast_batch(np.stack([x, np.full_like(x, height), z], axis=-1).reshape(-1, 3), (0, -1, 0))
    depth = np.minimum(hits.distance, extent.metres).reshape(SIDE, SIDE)
    shade = 45 + 40 * (hits.normal @ (-0.5, 0.7, -0.5)).reshape(SIDE, SIDE)
    jumps = np.maximum(*(np.abs(np.diff(depth, axis=axis, prepend=depth.take([0], axis))) for axis in (0, 1)))
    plan = np.where(np.isfinite(hits.distance).reshape(SIDE, SIDE, 1), shade[..., None], BACKGROUND)
    return np.where(jumps[..., None] > CLIFF_PIXELS * extent.metres / SIDE, 235.0, plan)


def mean_costs(profile: Profile, extent: Extent) -> Array:
    """NaN where the route did not go."""
    x, z = extent.fractions(profile.route.feet).T
    total, moves = (
        np.histogram2d(z, x, CELLS, [(0, 1), (0, 1)], weights=weights)[0] for weights in (profile.microseconds, None)
    )
    return np.asarray(total / np.where(moves, moves, np.nan))


def label_axes(pen: ImageDraw.ImageDraw, extent: Extent, font: Any) -> None:
    power = 10 ** np.floor(np.log10(extent.metres / 4))
    spacing = power * next(step for step in (1, 2, 5, 10) if extent.metres / (power * step) <= 10)
    for axis, start in enumerate(extent.corner):
        for tick in np.arange(np.ceil(start / spacing), (start + extent.metres) / spacing) * spacing:
            at = MARGIN + (tick - start) / extent.metres * SIDE
            place, anchor = ((MARGIN - 8, at), "rm") if axis else ((at, MARGIN + SIDE + 8), "mt")
            pen.text(place, f"{tick + 0.0:.7g}", FAINT_TEXT, font, anchor)
    pen.text((MARGIN + SIDE, MARGIN - 14), "x across, z down, in metres", FAINT_TEXT, font, "rs")


def draw_heatmap(world: World, profile: Profile, summary: dict[str, Any]) -> Image.Image:
    extent = Extent(profile.route.feet)
    costs = np.maximum(mean_costs(profile, extent), 0.01)
    cheap = float(np.nanpercentile(costs, 2))
    costly = max(float(np.nanmax(costs)), 2 * cheap)
    heat = (np.log(costs / cheap) / np.log(costly / cheap)).repeat(SIDE // CELLS, 0).repeat(SIDE // CELLS, 1)
    plan = draw_plan(world, extent, float(np.percentile(profile.route.feet[:, 1], 90)) + HEAD_HEIGHT)
    opacity = np.where(np.isnan(heat), 0, HEAT_OPACITY)[..., None]
    pixels = plan * (1 - opacity) + ramp(np.nan_to_num(heat)) * opacity

    picture = Image.new("RGB", (SIDE + 2 * MARGIN, SIDE + MARGIN + FOOTER + 20), BACKGROUND)
    picture.paste(Image.fromarray(pixels.astype(np.uint8)), (MARGIN, MARGIN))
    pen, small, large = ImageDraw.Draw(picture), ImageFont.load_default(14), ImageFont.load_default(22)
    pen.text((MARGIN, MARGIN - 14), f"{summary['level']}: mean microseconds a move", TEXT, large, "ls")
    label_axes(pen, extent, small)
    for rank, spot in enumerate(summary["costliest_spots"], 1):
        x, y = MARGIN + extent.fractions(spot["position"]) * SIDE
        pen.circle((x, y), 15, outline=TEXT, width=2)
        pen.text((x + 18, y - 18), str(rank), TEXT, large, "mm", stroke_width=3, stroke_fill=BACKGROUND)
    top, legend = MARGIN + SIDE + 44, ramp(np.linspace(0, 1, SIDE))[None].repeat(14, 0)
    picture.paste(Image.fromarray(legend.astype(np.uint8)), (MARGIN, top))
    for fraction in np.linspace(0, 1, 6):
        pen.text((MARGIN + fraction * SIDE, top + 22), f"{cheap * (costly / cheap) ** fraction:.2f}", TEXT, small, "mt")
    return picture
