"""The map: a plan of each storey, with the findings marked and listed."""

import itertools
import math
import textwrap
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fpsgl._core import World
from fpsgl.check.findings import Finding
from fpsgl.check.plan import INK, PAPER, Frame, draw_plan
from fpsgl.check.reach import Reach, Report
from fpsgl.check.storeys import find_cuts
from fpsgl.check.summary import LISTED_A_KIND, printable
from fpsgl.scene.values import Array

Colour = tuple[int, int, int]

TEXT, BACKGROUND, FAINT = tuple(INK.tolist()), tuple(PAPER.tolist()), (140, 146, 160)
LEGEND: dict[str, tuple[Colour, str]] = {
    "on foot": ((74, 172, 140), "walked to"),
    "reached": ((150, 196, 110), "jumped, climbed or ridden to"),
    "detour": ((232, 200, 84), "doorway too tight"),
    "unreachable": ((232, 84, 92), "out of reach"),
    "pit": ((178, 116, 232), "no way out"),
    "fall": ((255, 148, 48), "falls out"),
}
WIDTH, MARGIN, HEADER, CAPTION, AXIS, LINE = 1280, 56, 104, 34, 30, 22  # pixels
TALLEST = 1000
SMOOTHING = 1.5  # plans are drawn this much larger, and shrunk
MARKER = 11
WIDE_RADII = 280  # a storey that is wider gets the map's whole width
OUTLIERS = 0.5  # per cent of the mesh's triangles that may lie outside the frame, as those of a vast ground plane do


def colour_of(kind: str) -> Colour:
    return LEGEND.get(kind, LEGEND["unreachable"])[0]


def extent(corners: Array, marked: Array) -> tuple[Array, Array]:
    whole = np.concatenate([corners.reshape(-1, 3), marked])[:, ::2]
    busy = np.concatenate([np.percentile(corners.mean(axis=1), [OUTLIERS, 100 - OUTLIERS], axis=0), marked])[:, ::2]
    points = busy if np.ptp(whole, axis=0).max() > 2 * np.ptp(busy, axis=0).max() and len(corners) > 200 else whole
    margin = 0.04 * np.ptp(points, axis=0).max() + 0.5
    return points.min(axis=0) - margin, points.max(axis=0) + margin


def framed(low: Array, high: Array, width: float, height: float) -> Frame:
    pixel = float(((high - low) / (width, height)).max())
    size = np.maximum((high - low) / pixel, (width / 3, height / 4)).round()
    return Frame((low + high - size * pixel) / 2, pixel, (int(size[0]), int(size[1])))


def island_colours(reach: Reach, findings: list[Finding]) -> Array:
    """NaN for those that are left grey."""
    colours = np.full((reach.floors.count, 3), np.nan)
    colours[list(reach.reached)] = colour_of("reached")
    colours[list(reach.reached & {reach.start.island})] = colour_of("on foot")
    for finding in findings:
        colours[list(finding.islands)] = colour_of(finding.kind)
    return colours


class Panel:
    """A plan with its axes and marks."""

    def __init__(self, plan: Array, frame: Frame, caption: str) -> None:
        self.frame, (width, height) = frame, frame.size
        self.picture = Image.new("RGB", (width + MARGIN + 1, height + CAPTION + AXIS), BACKGROUND)
        self.plan = Image.fromarray(plan).resize((2 * width, 2 * height), Image.Resampling.BICUBIC)
        self.pen = ImageDraw.Draw(self.plan)  # at twice the size, for smooth marks
        self._taken: list[Array] = []
        pen, font = ImageDraw.Draw(self.picture), ImageFont.load_default(13)
        pen.text((MARGIN, CAPTION - 10), caption, TEXT, ImageFont.load_default(16), "ls")
        pen.rectangle((MARGIN - 1, CAPTION - 1, MARGIN + width, CAPTION + height), outline=(48, 52, 62))
        least = 70 * frame.metres_a_pixel
        power = 10 ** math.floor(math.log10(least))
        spacing = next(power * step for step in (1, 2, 5, 10) if power * step >= least)
        for axis, (start, count) in enumerate(zip(frame.corner, frame.size, strict=True)):
            for tick in np.arange(np.ceil(start / spacing), (start + count * frame.metres_a_pixel) / spacing) * spacing:
                at = (tick - start) / frame.metres_a_pixel
                place, anchor = (
                    ((MARGIN - 7, CAPTION + at), "rm") if axis else ((MARGIN + at, CAPTION + height + 7), "mt")
                )
                pen.text(place, f"{tick + 0.0:.7g}", FAINT, font, anchor)

    def dot(self, point: Any, radius: float, colour: Colour) -> None:
        self.pen.circle(tuple(2 * self.frame.pixels(point)), 2 * radius, colour)

    def spawn(self, point: Any, yaw: float) -> None:
        middle, turn = 2 * self.frame.pixels(point), math.radians(yaw)
        ahead, right = np.array([-math.sin(turn), -math.cos(turn)]), np.array([math.cos(turn), -math.sin(turn)])
        arrow = [tuple(middle + ahead * a + right * b) for a, b in ((24, 0), (-16, 16), (-7, 0), (-16, -16))]
        self.pen.polygon(arrow, TEXT, BACKGROUND, 3)
        self._taken.append(middle)

    def mark(self, point: Any, number: int, colour: Colour) -> None:
        """The number stands aside, so that what it points at stays in view."""
        size = np.array(self.plan.size)
        tip = (2 * self.frame.pixels(point)).clip(0, size)
        angles = np.arange(8) * math.tau / 8 - math.pi / 4
        places = (tip + 5 * MARKER * np.column_stack([np.cos(angles), np.sin(angles)])).clip(
            3 * MARKER, size - 3 * MARKER
        )
        room = np.linalg.norm(places[:, None] - np.array([tip, *self._taken]), axis=2).min(axis=1)
        place = places[np.minimum(room, 4.6 * MARKER).argmax()]
        self._taken += [place, tip]
        for width, ink in (9, BACKGROUND), (4, TEXT):
            self.pen.line([tuple(tip), tuple(place)], ink, width)
            self.pen.circle(tuple(tip), width / 2 + 4, ink)
        badge(self.pen, tuple(place), number, colour, 2)

    def finished(self) -> Image.Image:
        self.picture.paste(self.plan.reduce(2), (MARGIN, CAPTION))
        return self.picture


def badge(pen: ImageDraw.ImageDraw, place: Any, number: int, colour: Colour, scale: int) -> None:
    pen.circle(place, (MARKER + 1) * scale, colour, BACKGROUND, 2 * scale)
    pen.text(place, str(number), BACKGROUND, ImageFont.load_default(13 * scale), "mm", stroke_width=0.3 * scale)


def listed(findings: list[Finding]) -> list[int]:
    kinds = [finding.kind for finding in findings]
    return [row for row, kind in enumerate(kinds) if row - kinds.index(kind) < LISTED_A_KIND]


def draw_panels(reach: Reach, findings: list[Finding], report: Report) -> list[Image.Image]:
    floors = reach.floors
    colours = island_colours(reach, findings)[floors.islands]
    shown = ~np.isnan(colours[:, 0]) & ~reach.is_afloat(floors.corners.mean(axis=1))
    corners, colours, surface = floors.corners[shown], colours[shown], World()
    surface.add_mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
    corners = corners if len(corners) else np.concatenate([floors.corners, [[reach.spawn] * 3]])
    marked = np.array([reach.spawn, *(finding.focus for finding in findings if finding.kind != "fall")])
    low, high = extent(corners, marked)
    bottom, top = corners[..., 1].min() - floors.height, corners[..., 1].max() + floors.height
    grid = framed(low, high, 300, 300)
    cuts = find_cuts(surface, grid.points(top).reshape(-1, 3), grid.metres_a_pixel**2, floors.radius, floors.height)
    panels = []
    for storey, (lower, upper) in enumerate(itertools.pairwise([bottom, *cuts, top])):
        report("Drawing", storey / (len(cuts) + 1))
        own = corners[(corners[..., 1].max(axis=1) >= lower) & (corners[..., 1].min(axis=1) <= upper)]
        near, far = extent(own, marked[np.searchsorted(cuts, marked[:, 1]) == storey])
        is_small = bool(cuts) and (far - near).max() < (high - low).max() / 2
        columns = 2 if is_small or (cuts and (high - low).max() < WIDE_RADII * floors.radius) else 1
        room = (WIDTH - MARGIN) // columns - MARGIN - 1, TALLEST / math.sqrt(columns)
        frame = framed(near, far, *room) if is_small else framed(low, high, *room)
        heights = own[..., 1].clip(lower, upper)
        span = "floors from {:.1f} to {:.1f} m".format(*np.round([heights.min(), heights.max()], 1) + 0.0)
        caption = f"Storey {storey + 1}: {span}" if cuts else span.capitalize()
        panel = Panel(draw_plan(reach, frame.finer(SMOOTHING), surface, colours, lower, upper), frame, caption)
        for fall in (fall for finding in findings for fall in finding.falls):
            if np.searchsorted(cuts, fall.start[1]) == storey:
                panel.dot(fall.start, 2.5, colour_of("fall"))
        if np.searchsorted(cuts, reach.start.foot[1] if reach.reached else reach.spawn[1]) == storey:
            panel.spawn(reach.spawn, reach.level.yaw)
        for row in listed(findings):
            if np.searchsorted(cuts, findings[row].focus[1]) == storey:
                panel.mark(findings[row].focus, row + 1, colour_of(findings[row].kind))
        panels.append(panel.finished())
    return panels


def draw_map(reach: Reach, findings: list[Finding], summary: dict[str, Any], report: Report) -> Image.Image:
    panels = draw_panels(reach, findings, report)
    notes = {row: textwrap.wrap(printable(summary["findings"][row]["message"]), 155) for row in listed(findings)}
    rows: list[list[Image.Image]] = []
    for panel in panels:
        if rows and sum(each.width for each in rows[-1]) + panel.width <= WIDTH - MARGIN:
            rows[-1].append(panel)
        else:
            rows.append([panel])
    heights = [max(panel.height for panel in row) for row in rows]
    listing = sum(len(lines) * LINE + 6 for lines in notes.values())
    picture, top = Image.new("RGB", (WIDTH, HEADER + sum(heights) + listing + 3 * LINE // 2), BACKGROUND), HEADER
    for beside, height in zip(rows, heights, strict=True):
        left = (WIDTH - MARGIN - sum(panel.width for panel in beside)) // 2
        for panel in beside:
            picture.paste(panel, (left, top))
            left += panel.width
        top += height
    top += LINE
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    pen.text(
        (MARGIN, 50),
        f"{printable(summary['level'])}: what the player can reach",
        TEXT,
        ImageFont.load_default(24),
        "ls",
    )
    pen.text((WIDTH - MARGIN, 50), "x across, z down, in metres. The arrow is the spawn", FAINT, font, "rs")
    left = MARGIN
    for colour, label in LEGEND.values():
        pen.rounded_rectangle((left, 72, left + 15, 87), 3, colour)
        pen.text((left + 23, 80), label, FAINT, font, "lm")
        left += round(font.getlength(label)) + 52
    for row, lines in notes.items():
        disc = Image.new("RGB", (6 * MARKER, 6 * MARKER), BACKGROUND)
        badge(ImageDraw.Draw(disc), (3 * MARKER, 3 * MARKER), row + 1, colour_of(findings[row].kind), 2)
        picture.paste(disc.crop((6, 6, 6 * MARKER - 6, 6 * MARKER - 6)).reduce(2), (MARGIN - 4, top - MARKER - 2))
        for line in lines:
            pen.text((MARGIN + 32, top), line, TEXT, font, "lm")
            top += LINE
        top += 6
    return picture
